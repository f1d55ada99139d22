"""Find one answer or prompt, wherever it lies."""

from msgspec.structs import replace

from dsh_shears.conversation.item import Item
from dsh_shears.locale.errors import ShearsError
from dsh_shears.view import ranges
from dsh_shears.view.view import View

MAX_ID_CHARS = 512


def find_message(view: View, message_id: str) -> Item:
    if not message_id.strip() or len(message_id) > MAX_ID_CHARS:
        raise ShearsError("invalid-target", "id")
    node = next((node for node in view.log.nodes.values() if node.id == message_id), None)
    if node is None:
        raise ShearsError("target-not-found", "message", message=message_id)
    item = view.layout.item(node.seq)
    if item.empty or not (item.role == "assistant" or item.is_prompt):
        raise ShearsError("invalid-target", "kind")
    return item


def message_of_turn(view: View, turn: int, *, prompt: bool = False) -> Item:
    """A turn's first prompt, or its last answer that has text."""
    ranges.check_turns(view, turn, None)
    items = [view.layout.item(n.seq) for n in view.log.nodes.values() if n.turn == turn and not n.replaces]
    if prompt:
        found = [item for item in items if item.is_prompt][:1]
    else:
        answers = [item for item in items if item.role == "assistant" and not item.empty]
        found = [item for item, message in zip(answers, view.messages(answers), strict=True) if message.text.strip()]
    if not found:
        raise ShearsError("target-not-found", "prompt" if prompt else "answer", turn=turn)
    return found[-1]


def current(view: View, item: Item) -> Item:
    """The user's version if there is one, even while the settings keep it from the model."""
    rewrite = view.effects.rewrites.get(item.id)
    return replace(item, op="rewrite", blocks=(rewrite.text,)) if rewrite else item


def current_text(view: View, item: Item) -> str:
    return view.messages([current(view, item)])[0].text


def quoted(view: View, text: str) -> str:
    """The original wording of a new text that was taken from a prompt as it is shown, as a suggested pin is."""
    if not view.replacements:
        return text
    prompts, words = view.prompts, " ".join(text.split())
    for item, message in zip(prompts, view.messages(prompts), strict=True):
        if words in " ".join(message.text.split()):
            return view.to_store(text, item)
    return text
