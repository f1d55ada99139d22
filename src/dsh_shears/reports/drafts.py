"""What the browser keeps of work that is typed but not saved. It may be a copy from before a replacement."""

from dsh_shears.view.view import View

TEXT_FIELDS = ("text", "aside", "instruction", "when")


def shown(view: View, draft: object, *, is_text: bool = True) -> object:
    """With stand-ins in its texts, where that cannot change their meaning. Its ids and choices stay."""
    if isinstance(draft, str):
        return view.replacements.unmistakable.shown(draft) if is_text else draft
    if isinstance(draft, list):
        return [shown(view, each, is_text=False) for each in draft]
    if not isinstance(draft, dict):
        return draft
    return {
        name: {key: shown(view, text) for key, text in value.items()}
        if name == "texts" and isinstance(value, dict)
        else shown(view, value, is_text=name in TEXT_FIELDS)
        for name, value in draft.items()
    }
