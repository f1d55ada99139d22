"""A session's pins, and the user's standing rules that could be pinned."""

from msgspec import Struct

from dsh_shears.condense.rules import standing_rules
from dsh_shears.edits.pin import MAX_CHARS, displaced_tokens
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.session.session import Session
from dsh_shears.view import pinning

SUGGESTIONS = 8


class PinRow(Struct):
    id: str
    text: str
    tokens: int
    turn: int | None  # where its text came from
    message_id: str | None
    version: str  # the id of the edit that gave it this text
    title: str  # that it had in a lorebook
    when: list[str]
    depth: int | None
    sent: bool  # with the next request, whatever its prompt says
    crowded: bool  # one of its words came up, but there is no room for it

    def rule(self) -> list[Phrase]:
        """When and where it is sent; nothing for a plain pin."""
        state = "pins.sent" if self.sent else "pins.crowded" if self.crowded else "pins.waiting"
        words = [phrase(state), phrase("pins.when", words=self.when)] if self.when else []
        return words + ([] if self.depth is None else [phrase("pins.depth", depth=self.depth)])


class PinIdea(Struct):
    text: str
    turn: int
    seq: int


class Pins(Struct):
    pins: list[PinRow]
    chars: int
    max_chars: int
    turn_cost: int  # tokens that each new prompt sends uncached, because of the pins that move and are now sent
    suggestions: list[PinIdea]  # the user's standing rules that are not pinned


def pins(session: Session) -> Pins:
    view, moving = session.view, session.view.moving
    rows = [
        PinRow(
            id=name,
            text=each.text,
            tokens=session.measure.text(pinning.pin_text(each)),
            turn=each.source and each.source[0],
            message_id=each.source and each.source[1],
            version=each.edit,
            title=each.title,
            when=list(each.when),
            depth=each.depth,
            sent=not each.moves or name in moving.sent,
            crowded=name in moving.crowded,
        )
        for name, each in view.pins.items()
    ]
    rules = standing_rules(view.entries(view.prompts))
    ideas = [PinIdea(rule.text, rule.turn, rule.seq) for rule in rules if not any(rule.text in r.text for r in rows)]
    return Pins(rows, sum(len(row.text) for row in rows), MAX_CHARS, _turn_cost(session), ideas[:SUGGESTIONS])


def _turn_cost(session: Session) -> int:
    view, measure = session.view, session.measure
    if not (sent := [view.pins[name] for name in view.moving.sent]):
        return 0
    return displaced_tokens(measure, view, sent) + sum(measure.text(pinning.pin_text(each)) for each in sent)
