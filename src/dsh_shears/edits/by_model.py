"""What the model's own notes get when they stand for history: the session's opening beside them, and no pin."""

from collections.abc import Sequence

from dsh_shears.condense import model_notes
from dsh_shears.condense.digest.talk import OPENING_PROMPTS, card_section, opening_of, talk
from dsh_shears.conversation.entry import CHECKPOINT, USER_WORDS
from dsh_shears.conversation.item import Item
from dsh_shears.replacing.restoring import Tracer
from dsh_shears.view.view import View

_OPENS = (*USER_WORDS, CHECKPOINT)  # a hand-off opens with a checkpoint


def opening(view: View, items: Sequence[Item]) -> list[str]:
    """What the session began with, word for word, if the items take any of it. In a story, that is its card."""
    said = view.read(item for item in view.originals(view.items) if item.nature in _OPENS)[: OPENING_PROMPTS + 1]
    tracer = Tracer(view.replacements)
    card = opening_of(talk(view.entries(said, tracer), {}, view.language), story=True)
    if card and any(item.nature in _OPENS and item.turn <= card.turn for item in view.originals(items)):
        return [tracer.original(card_section(card.text, view.language))]
    return []


def to_store(view: View, written: str, read: Sequence[Item]) -> str:
    """The original wording of what the model wrote once it had `read` these, without what only a pin says."""
    pins = [pin.text for pin in view.pins.values()]
    said = "\n".join(each.text for each in view.messages(item for item in read if not item.is_added)) if pins else ""
    return view.replacements.as_original(model_notes.without_pins(written, pins, said))
