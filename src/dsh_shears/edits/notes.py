"""Notes that the model writes ahead of a cut, and the checkpoint that autopilot makes of them.

Each paid call is an entry of the history, `Draft`, which changes no request. Drafts form a chain from the start of the
session. Each has a hash of all the talk through its last turn, so an edit there voids it and those after it.

`Notes` swaps some in; `swapped_notes` writes its text.
"""

import time
from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import takewhile
from typing import NamedTuple, Self

import msgspec
from msgspec.structs import replace

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import ModelCall, Usage
from dsh_shears.conversation.protection import standing
from dsh_shears.conversation.turns import TurnRange, name_turns
from dsh_shears.edits.cut import talk
from dsh_shears.edits.edit import Cautions, Change, Details, Edit, Fork, Request, Snapshot, Status, logged
from dsh_shears.edits.summarize import Summarize
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.view.cache import Cache
from dsh_shears.view.effects import Effects
from dsh_shears.view.plan import Plan
from dsh_shears.view.view import View

STRETCH = 10_000  # tokens of history for each call, unless the threshold is low
DENSITY = 1 / 8  # of a stretch, the size of its dated notes
STATE_TOKENS = 1_200  # the most that the model is told to spend on what now holds
ASKING_TOKENS = 700  # about what the instruction takes


class Draft(Edit, frozen=True, kw_only=True, tag="draft"):
    turns: TurnRange
    follows: str = ""  # the `link` of the notes before it
    reads: str = ""  # a hash of that, and of the talk in its turns
    amended: str = ""  # changes with each correction of what now holds, since later notes went on from that
    text: str = ""  # empty if the call failed
    error: str = ""
    route: tuple[str, str] | None = None  # None for a correction
    usage: Usage | None = None
    corrects: str = ""

    @property
    def link(self) -> str:
        return self.reads + self.amended

    def affect(self, effects: Effects) -> None:
        """It has none until it is swapped in."""

    def inherit(self, fork: Fork) -> Self | None:
        return self if self.turns[1] < fork.turn else None

    def status(self, now: Snapshot) -> Status:
        if not self.text:
            return Status("never-applied")
        for edit in now.live():
            if self.id in (
                edit.used if isinstance(edit, Notes) else [edit.corrects] if isinstance(edit, Draft) else ()
            ):
                return Status("superseded", edit.id)
        return Status("pending" if any(each.id == self.id for each in chain(now).waiting) else "stale")

    def again(self, now: Snapshot, then: View) -> Change:
        return Change(self.kind, self.subject(), self)

    def subject(self) -> Phrase:
        return name_turns([self.turns])

    def extent(self) -> TurnRange:
        return self.turns

    def recalled_turns(self, plan_of: Callable[[str], Plan]) -> None:
        return None

    def paid_call(self) -> ModelCall | None:
        paid = self.route
        return paid and ModelCall(self.id, self.time, *paid, self.usage, summary=True, inherited=self.inherited)

    def words(self, view: View) -> str:
        return view.text(self.text)

    def originals(self, view: View) -> list[Item]:
        return logged(view, turns=range(self.turns[0], self.turns[1] + 1))

    def details(self, view: View, status: Status) -> Details:
        route, error = self.route and "/".join(self.route), view.text(self.error) or None
        return replace(super().details(view, status), route=route, usage=self.usage, error=error)


class Notes(Summarize, frozen=True, kw_only=True, tag="notes"):
    through: int = 0  # the last turn of the last draft in it
    reads: str = ""  # that draft's `link`
    used: list[str] = []  # the drafts that it adds


class Chain(NamedTuple):
    """How far the notes of a session reach."""

    swapped: list[Item]  # the pieces of their checkpoint
    waiting: list[Draft]  # in order
    rest: list[Item]  # what has no notes yet
    reads: str


def hash_of(view: View, follows: str, items: Sequence[Item]) -> str:
    withheld = sorted(str(item.key) for top in items for item in top.covers if item.key in view.withheld)
    return sha256(msgspec.json.encode([follows, talk(view, items), withheld])).hexdigest()[:16]


def whole_turns(items: Sequence[Item], last: int) -> list[Item]:
    """Those through turn `last`. None if a checkpoint reaches across its end."""
    later = {item.group for item in items if item.last_turn > last}
    found = [item for item in items if item.turn <= last]
    return [] if any(item.group in later for item in found) else found


def chain(now: Snapshot) -> Chain:
    swapped = [item for item in now.view.items if isinstance(now.edits.get(item.edit), Notes)]
    head = now.edits[swapped[0].edit] if swapped else None
    reads, through = (head.reads, head.through) if isinstance(head, Notes) else ("", 0)
    rest = [item for item in now.view.items if item.turn > through and not standing(item)]
    drafts = [edit for edit in reversed(now.live()) if isinstance(edit, Draft) and edit.text]

    def holds(draft: Draft) -> bool:
        items = whole_turns(rest, draft.turns[1])
        return bool(items) and hash_of(now.view, reads, items) == draft.reads

    waiting = []
    while draft := next((each for each in drafts if each.follows == reads and holds(each)), None):
        waiting.append(draft)
        rest, reads = [item for item in rest if item.turn > draft.turns[1]], draft.link
    return Chain(swapped, waiting, rest, reads)


def latest_failures(now: Snapshot) -> list[Draft]:
    """The calls since the last one that gave notes, newest first."""
    calls = (edit for edit in reversed(list(now.edits.values())) if isinstance(edit, Draft) and edit.route)
    return list(takewhile(lambda draft: not draft.text, calls))


class CorrectRequest(Request, frozen=True, kw_only=True):
    id: str
    text: str

    def plan(self, now: Snapshot) -> Change:
        from dsh_shears.edits.swapped_notes import plan_correction  # late: reading a session has no need of summaries

        return plan_correction(now, self.id, self.text)


def budget(tokens: int, stretch: int) -> tuple[int, int]:
    """For the notes on so many tokens, and for what now holds. Most of a long turn is tool output."""
    return round(DENSITY * min(tokens, 2 * stretch)), min(STATE_TOKENS, round(DENSITY * stretch))


def price(now: Snapshot, stretch: int = STRETCH) -> Phrase:
    """Of one call, at the session's present size and this hour's prices, and of all that are due already."""
    cache = Cache(now.view, now.measure, time.time_ns() // 1_000_000)
    size, written = max(now.measure.total(now.view), stretch), sum(budget(stretch, stretch))
    usage = Usage(input_tokens=round(ASKING_TOKENS + size * cache.carrying), output_tokens=written)
    cost = cache.prices.cost(cache.route.provider, cache.route.model, usage, cache.time)
    due = now.measure.tokens(now.view.read(chain(now).rest)) // stretch
    if not cost:
        each = phrase("notes.price.unknown", stretch=stretch, written=written)
        return phrase("notes.price.due.unknown", each=each, calls=due) if due > 1 else each
    each = phrase("notes.price", stretch=stretch, cost=cost)
    return phrase("notes.price.due", each=each, calls=due, cost=cost * due) if due > 1 else each


def offer(now: Snapshot) -> Cautions:
    """For an edit whose digest keeps only part of a story."""
    return {} if now.notes_on else {"notes-keep-more": phrase("caution.notes-keep-more", price=price(now))}
