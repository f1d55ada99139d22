"""Pin and unpin: text that the model reads word for word, in every request or while one of its words comes up."""

from collections.abc import Callable, Sequence
from typing import Annotated, Self

from msgspec.structs import replace

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.turns import TurnRange
from dsh_shears.edits.edit import Cautions, Change, Edit, Fork, Request, Snapshot, Status, active_unless, logged
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.params.declare import ROUTE_ONLY, Arg
from dsh_shears.text.mentions import word_list
from dsh_shears.view import pinning
from dsh_shears.view.effects import Effects, Pinned
from dsh_shears.view.lookup import current, find_message, message_of_turn, quoted
from dsh_shears.view.measure import Measure
from dsh_shears.view.plan import Plan
from dsh_shears.view.view import View

MAX_CHARS = 2_000_000  # of all the pins of a session; room for a lorebook of thousands of entries
MAX_PIN_CHARS = 100_000
MAX_DEPTH = 1_000
MAX_WORD_CHARS = 10_000  # of all the words of a pin


class Pin(Edit, frozen=True, kw_only=True, tag="pin"):
    LAPSES_AS = "pins"

    text: str
    after: int  # the turn that it follows
    source: tuple[int, str] | None = None  # the turn and the message that its text was copied from
    version_of: str = ""  # the id of the pin's first version, if this is a later one
    when: tuple[str, ...] = ()
    depth: int | None = None
    title: str = ""

    @property
    def name(self) -> str:
        return self.version_of or self.id

    def affect(self, effects: Effects) -> None:
        effects.pins[self.name] = Pinned(
            edit=self.id,
            text=self.text,
            after=self.after,
            source=self.source,
            when=self.when,
            depth=self.depth,
            title=self.title,
        )

    def inherit(self, fork: Fork) -> Self | None:
        if self.source and self.source[1] not in fork.messages:
            return None
        return replace(self, after=min(self.after, fork.turn))

    def handed_on(self, effects: Effects) -> Self | None:
        return replace(self, after=0, source=None, version_of="") if self.rules(effects) else None

    def for_subagent(self) -> Self:
        return replace(self, after=0, source=None)

    def recalled_turns(self, plan_of: Callable[[str], Plan]) -> None:
        return None

    def status(self, now: Snapshot) -> Status:
        current = now.view.pins.get(self.name)
        return active_unless(None if current.edit == self.id else current.edit) if current else Status("undone")

    def again(self, now: Snapshot, then: View) -> Change:
        return replace(self, version_of=self.name).as_change(now.view)

    def as_change(self, view: View) -> Change:
        others = view.effects.pins.values()
        same = any((other.text, other.when, other.depth) == (self.text, self.when, self.depth) for other in others)
        return Change("pin", self.subject(), None if same else self)

    def subject(self) -> Phrase:
        return phrase("subject.characters", n=len(self.text))

    def extent(self) -> TurnRange | None:
        return self.source and (self.source[0], self.source[0])

    def rules(self, effects: Effects) -> list[TurnRange]:
        current = effects.pins.get(self.name)
        return [(self.after, self.after)] if current and current.edit == self.id else []

    def words(self, view: View) -> str:
        return view.text(self.text)

    def originals(self, view: View) -> list[Item]:
        return logged(view, message=self.source[1]) if self.source else []


class Unpin(Edit, frozen=True, kw_only=True, tag="unpin"):
    pin: str

    def affect(self, effects: Effects) -> None:
        effects.pins.pop(self.pin, None)

    def inherit(self, fork: Fork) -> Self | None:
        """Even if the edit that brought the pin has been undone since: past requests went without it."""
        return self if self.pin in fork.view.pins or self.pin not in fork.left_behind else None

    def for_subagent(self) -> Self:
        return self

    def status(self, now: Snapshot) -> Status:
        current = now.view.pins.get(self.pin)
        return active_unless(current.edit if current else None)

    def again(self, now: Snapshot, then: View) -> Change:
        return Change("unpin", self.subject(), self if self.pin in now.view.pins else None)

    def subject(self) -> Phrase:
        return phrase("subject.pin", id=self.pin)


def check(now: Snapshot, after: View, change: Change) -> Cautions:
    """Of any edit, since an undo or an import can bring pins, and a drop can outdate one."""
    before, measure, cautions = now.view, now.measure, {}
    old, new = before.effects.pins, after.effects.pins
    if new != old or after.replacements != before.replacements:
        _require_room(measure, before, after)
    if moving := [each for name, each in new.items() if each.moves and old.get(name) != each]:
        own = sum(measure.text(pinning.pin_text(each)) for each in moving) // len(moving)
        more = displaced_tokens(measure, after, moving)
        cautions["moves"] = phrase("caution.moves", n=len(moving), own=own, more=more)
        if crowded := [name for name in after.moving.crowded if name not in before.moving.crowded]:
            cautions["crowded"] = phrase("caution.crowded", pins=crowded)
    sources = {name: each.source for name, each in new.items() if each.source}
    if copies := [
        name for name, source in sources.items() if _as_edited(before, *source) != _as_edited(after, *source)
    ]:
        cautions["pinned"] = phrase("caution.pinned", n=len(copies), pins=copies)
    return cautions


def _require_room(measure: Measure, *views: View) -> None:
    """No compaction can make room among pins, so those that are always sent may have half of the window."""
    before, after = (sum(len(each.text) for each in view.effects.pins.values()) for view in views)
    if after > max(before, MAX_CHARS):
        raise ShearsError("pins-too-large", chars=after, limit=MAX_CHARS)
    before, after = (sum(measure.text(each.text) for each in view.pins.values() if not each.when) for view in views)
    if (window := measure.log.window) and after > max(before, window // 2):
        raise ShearsError("pins-too-large", "window", tokens=after, window=window)


def _as_edited(view: View, turn: int, message: str) -> object:
    """What has been done to a message. A pin is a copy, so it outlives any such change."""
    checkpoint = view.over.get(message)
    return turn in view.dropped, view.effects.rewrites.get(message), bool(checkpoint and checkpoint.is_omit)


def displaced_tokens(measure: Measure, view: View, moving: Sequence[Pinned]) -> int:
    """The history that each new prompt sends uncached, because these pins move past it."""
    return measure.tokens(pinning.displaced([item for _, item in view.steady], max(map(pinning.depth_of, moving))))


def latest_turn(now: Snapshot) -> int:
    """The last that is finished, which a new pin follows."""
    return len(now.view.log.turns) - (now.answering is not None)


def _name(now: Snapshot, version: str) -> str:
    """Of a pin that is in force, given the id of any of its versions."""
    known = now.edits.get(version)
    name = known.name if isinstance(known, Pin) else version
    if name not in now.view.pins:
        raise ShearsError("edit-not-found", "pin", id=version)
    return name


class PinRequest(Request, frozen=True, kw_only=True):
    COMMAND = "pin"
    AT_MOST_ONE = ("text", "message_id", "turn")
    AT_LEAST_ONE = (*AT_MOST_ONE, "id")

    text: Annotated[str | None, Arg(unnamed="in-slash", prose=True)] = None
    message_id: Annotated[str | None, ROUTE_ONLY] = None
    turn: int | None = None  # its prompt
    answer: Annotated[bool, Arg(needs="turn")] = False  # its answer instead
    original: Annotated[bool, ROUTE_ONLY] = False  # the message as it was logged, even if it has been rewritten
    when: Annotated[list[str] | None, Arg("WORD")] = None
    depth: int | None = None
    # The pin to change. It keeps the text, the words and the depth that are not given.
    id: Annotated[str | None, Arg(flag="replace")] = None
    base: Annotated[str | None, ROUTE_ONLY] = None  # with `id`, the version that the change was made from
    reset: Annotated[bool, Arg(needs="id")] = False  # start from no words and no depth

    def plan(self, now: Snapshot) -> Change:
        name = "" if self.id is None else _name(now, self.id)
        old = now.view.effects.pins.get(name)
        if old and self.base not in (None, old.edit):
            raise ShearsError("version-conflict", "pin", version=old.edit)
        text, source = self._text(now.view, old)
        if not text.strip():
            raise ShearsError("invalid-text", "pin")
        if len(text) > MAX_PIN_CHARS:
            raise ShearsError("pins-too-large", "one", chars=len(text), limit=MAX_PIN_CHARS)
        when, depth = self._rule(None if self.reset else old)
        if old and self.when:  # words that were shown with a stand-in come back so
            when = tuple({now.view.text(word): word for word in old.when}.get(word, word) for word in when)
        pin = Pin(text=text, after=latest_turn(now), source=source, when=when, depth=depth)
        if old:
            after = pin.after if old.moves else old.after
            pin = replace(pin, version_of=name, after=after, source=source or old.source, title=old.title)
        return pin.as_change(now.view)

    def _text(self, view: View, old: Pinned | None) -> tuple[str, tuple[int, str] | None]:
        """And where it was copied from."""
        if old and (self.text, self.message_id, self.turn) == (None, None, None):
            return old.text, None
        if self.text is not None:
            return view.to_store(self.text, old.text) if old else quoted(view, self.text), None
        if self.turn is None:
            item = find_message(view, self.message_id or "")
        else:
            item = message_of_turn(view, self.turn, prompt=not self.answer)
        return view.original(item if self.original else current(view, item)), (item.turn, item.id)

    def _rule(self, old: Pinned | None) -> tuple[tuple[str, ...], int | None]:
        when = word_list(self.when or ())
        if self.when and not (when and sum(map(len, when)) <= MAX_WORD_CHARS):  # a blank word must not mean always
            raise ShearsError("invalid-text", "pin-words", limit=MAX_WORD_CHARS)
        if not 0 <= (self.depth or 0) <= MAX_DEPTH:
            raise ShearsError("invalid-amount", "pin-depth", limit=MAX_DEPTH)
        return old.when if old and self.when is None else when, old.depth if old and self.depth is None else self.depth


class UnpinRequest(Request, frozen=True, kw_only=True):
    COMMAND = "unpin"

    id: Annotated[str, Arg(unnamed="always")]

    def plan(self, now: Snapshot) -> Change:
        edit = Unpin(pin=_name(now, self.id))
        return Change("unpin", edit.subject(), edit)
