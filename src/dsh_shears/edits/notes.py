"""Notes that the model writes ahead of a cut, and the checkpoint that autopilot makes of them.

Each paid call is an entry of the history, `Draft`, which changes no request. Drafts form a chain from the start of the
session. Each has a hash of all the talk through its last turn, so an edit there voids it and those after it.

`Notes` swaps some in. There is one such checkpoint, at the start of the history, and the next takes its place. Its
blocks are the opening, the dated notes on each stretch, what now holds, and the user's own notes.
"""

import time
from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import takewhile
from typing import NamedTuple, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.entry import CHECKPOINT, USER_WORDS
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import ModelCall, Usage
from dsh_shears.conversation.protection import extent, standing
from dsh_shears.conversation.turns import TurnRange, name_turns
from dsh_shears.edits.cut import talk
from dsh_shears.edits.edit import Change, Details, Edit, Fork, Request, Snapshot, Status, logged
from dsh_shears.edits.summarize import Summarize
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.locale.words import render
from dsh_shears.replacing.restoring import Tracer
from dsh_shears.view import ranges, sources
from dsh_shears.view.cache import Cache
from dsh_shears.view.effects import Effects
from dsh_shears.view.plan import Plan
from dsh_shears.view.view import View

STRETCH = 10_000  # tokens of history for each call, unless the threshold is low
DENSITY = 1 / 8  # of a stretch, the size of its dated notes
STATE_TOKENS = 1_200  # the most that the model is told to spend on what now holds
ASKING_TOKENS = 700  # about what the instruction takes
LEAST_SHARE = 0.5  # of the target: notes may take this much, even where that leaves the request above it
_OPENS = (*USER_WORDS, CHECKPOINT)  # a hand-off opens with a checkpoint


class Draft(Edit, frozen=True, kw_only=True, tag="draft"):
    turns: TurnRange
    follows: str = ""  # the `reads` of the notes before it
    reads: str = ""
    text: str = ""  # empty if the call failed
    error: str = ""
    route: tuple[str, str] | None = None  # None for a correction
    usage: Usage | None = None
    corrects: str = ""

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
    reads: str = ""  # that draft's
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
        rest, reads = [item for item in rest if item.turn > draft.turns[1]], draft.reads
    return Chain(swapped, waiting, rest, reads)


def latest_failures(now: Snapshot) -> list[Draft]:
    """The calls since the last one that gave notes, newest first."""
    calls = (edit for edit in reversed(list(now.edits.values())) if isinstance(edit, Draft) and edit.route)
    return list(takewhile(lambda draft: not draft.text, calls))


def _texts(view: View, swapped: Sequence[Item]) -> list[str]:
    """In the checkpoint, as original text: the dated notes on each stretch, and last what now holds."""
    from dsh_shears.condense.summary import unframed  # late: reading a session has no need of the summaries

    if item := next((piece for piece in swapped if not piece.empty), None):
        _, *dated, closing = view.original_blocks(item)[: -len(sources.notes_of(view, item)) or None]
        return [*dated, unframed(closing)]
    return [""]


def _opening(view: View) -> str:
    """What the session began with stays word for word: in a story, that is its card."""
    from dsh_shears.condense.digest import talk as talking

    said = view.read(item for item in view.originals(view.items) if item.nature in _OPENS)
    tracer = Tracer(view.replacements)
    prompts = talking.talk(view.entries(said[: talking.OPENING_PROMPTS + 1], tracer), {}, view.language)
    card = talking.opening_of(prompts, story=True)
    parts = [tracer.original(talking.card_section(card.text, view.language))] if card else []
    return "\n\n".join([*parts, render(view.language, "notes.opening")])


def _blocks(view: View, items: list[Item], opening: str, texts: list[str]) -> list[str]:
    from dsh_shears.condense.summary import frame
    from dsh_shears.view.trimming import recall_name

    return [opening, *texts[:-1], frame(texts[-1], *extent(items), view.language, recall_name(view))]


def _replacing(now: Snapshot, edit: Notes, items: list[Item], blocks: list[str]) -> Change:
    from dsh_shears.view.trimming import note_blocks

    own = sources.carried_notes(now.view, items)
    fold = ranges.fold(now.view, items, "summarize", [*blocks, *note_blocks(now.view, own)])
    return replace(edit, notes={0: own} if own else {}).over(Plan([fold]), items)


def plan_swap(now: Snapshot, target: int | None = None) -> Change:
    """Swap in all drafts, or as few as bring the request under `target`. If all do not, the oldest notes give way."""
    from dsh_shears.condense import model_notes

    view, measure = now.view, now.measure
    swapped, waiting, _, _ = chain(now)
    if not waiting:
        raise ShearsError("nothing-to-do", "no-notes")
    protected = ranges.protection(view, measure).keys() | ranges.kept_by_setting(view)
    total = measure.tools(view) + measure.tokens([i for i in view.shown if i.is_pin or not i.is_added])  # reminders end
    opening, (*dated, state) = _opening(view), _texts(view, swapped)
    free = [item for item in view.items if item.key not in protected]
    used: list[str] = []
    for draft in waiting:
        lines, holds = model_notes.parts(draft.text)
        dated, state, used = [*dated, lines], holds or state, [*used, draft.id]
        items = [item for item in free if item.turn <= draft.turns[1]]
        room = (target or 0) - total + measure.tokens(view.read(items)) - measure.text(opening)
        blocks = _blocks(view, items, opening, [*dated, state])
        sizes = list(map(measure.text, blocks[1:]))
        if sum(sizes) <= room:
            break
    while target and len(sizes) > 2 and sum(sizes) > max(room, LEAST_SHARE * target):
        del blocks[1], sizes[0]
    return _replacing(now, Notes(through=draft.turns[1], reads=draft.reads, used=used), items, blocks)


class Sheet(Struct, kw_only=True):
    """A text that can be read and corrected."""

    id: str
    entry: str  # in the history, whose undo takes it back
    waiting: bool  # if not, the model reads it
    text: str


def sheets(now: Snapshot) -> list[Sheet]:
    """Oldest first."""
    view, (swapped, waiting, _, _) = now.view, chain(now)
    return [
        Sheet(id=f"{swapped[0].edit}.{index}", entry=swapped[0].edit, waiting=False, text=view.text(block))
        for index, block in enumerate(_texts(view, swapped), 1)
        if block
    ] + [Sheet(id=each.id, entry=each.id, waiting=True, text=each.words(view)) for each in waiting]


def sheet_named(now: Snapshot, name: str) -> Sheet:
    if found := next((each for each in sheets(now) if each.id == name), None):
        return found
    raise ShearsError("target-not-found", "notes", id=name)


class CorrectRequest(Request, frozen=True, kw_only=True):
    id: str
    text: str

    def plan(self, now: Snapshot) -> Change:
        view, sheet = now.view, sheet_named(now, self.id)
        if not self.text.strip():
            raise ShearsError("invalid-text", "replacement")
        old = now.edits[sheet.entry]
        if isinstance(old, Draft):
            new = replace(old, text=view.to_store(self.text, old.text), route=None, usage=None, redoes="")
            change = Change(old.kind, old.subject(), replace(new, corrects=old.id))
        else:
            assert isinstance(old, Notes)
            swapped, index = chain(now).swapped, int(self.id.partition(".")[2]) - 1
            texts, opening = _texts(view, swapped), view.original_blocks(next(i for i in swapped if not i.empty))[0]
            texts[index] = view.to_store(self.text, texts[index])
            blocks = _blocks(view, swapped, opening, texts)
            change = _replacing(now, Notes(through=old.through, reads=old.reads), swapped, blocks)
        return replace(change, kind="correct", must_shrink=False, edit=None if self.text == sheet.text else change.edit)


def budget(tokens: int, stretch: int) -> tuple[int, int]:
    """For the notes on so many tokens, and for what now holds. Most of a long turn is tool output."""
    return round(DENSITY * min(tokens, 2 * stretch)), min(STATE_TOKENS, round(DENSITY * stretch))


def price(now: Snapshot, stretch: int = STRETCH) -> Phrase:
    """Of one call, at the session's present size and this hour's prices."""
    cache = Cache(now.view, now.measure, time.time_ns() // 1_000_000)
    size, written = max(now.measure.total(now.view), stretch), sum(budget(stretch, stretch))
    usage = Usage(input_tokens=round(ASKING_TOKENS + size * cache.carrying), output_tokens=written)
    if cost := cache.prices.cost(cache.route.provider, cache.route.model, usage, cache.time):
        return phrase("notes.price", stretch=stretch, cost=cost)
    return phrase("notes.price.unknown", stretch=stretch, written=written)
