"""What the model's own notes get when they stand for history: the session's opening beside them, and no pin."""

from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean

from dsh_shears.condense import model_notes
from dsh_shears.condense.digest.talk import (
    OPENING_PROMPTS,
    card_section,
    is_story,
    may_be_card,
    merged,
    opening_of,
    talk,
)
from dsh_shears.conversation.entry import CHECKPOINT, USER_WORDS
from dsh_shears.conversation.item import Item
from dsh_shears.replacing.restoring import Tracer
from dsh_shears.view.view import View

SAMPLED = 200  # of the first messages, which tell a story from work
_OPENS = (*USER_WORDS, CHECKPOINT)  # a hand-off opens with a checkpoint


def opening(view: View, items: Sequence[Item]) -> list[str]:
    """As much of what the session began with as the items take, word for word. In a story, that is its card."""
    firsts = list(islice(_opening_items(view, view.items), OPENING_PROMPTS + 1))
    taken = {item.turn for item in islice(_opening_items(view, items), len(firsts))}
    tracer = Tracer(view.replacements)
    said = talk(view.entries(firsts, tracer), {}, view.language)
    early = islice(view.originals(view.items), SAMPLED)
    story = is_story(said, fmean(item.role != "tool" for item in early))
    card = merged([each for each in opening_of(said, story=story) if each.turn in taken and may_be_card(each)])
    return [tracer.original(card_section(card.text, view.language))] if card else []


def _opening_items(view: View, items: Sequence[Item]) -> Iterator[Item]:
    return (read for item in view.originals(items) if item.nature in _OPENS for read in view.read([item]))


def to_store(view: View, written: str, read: Sequence[Item]) -> str:
    """The original wording of what the model wrote once it had `read` these, without what only a pin says."""
    pins = [pin.text for pin in view.pins.values()]
    said = "\n".join(each.text for each in view.messages(item for item in read if not item.is_added)) if pins else ""
    return view.replacements.as_original(model_notes.without_pins(written, pins, said))
