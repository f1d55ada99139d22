"""Drop and undrop: a switch on whole turns, which leaves the log alone."""

from typing import Annotated, Self

from msgspec.structs import replace

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.protection import standing
from dsh_shears.conversation.turns import TurnRange, name_turns, turn_ranges
from dsh_shears.edits.edit import Change, Details, Edit, Fork, RangeRequest, Snapshot, Status, active_unless, logged
from dsh_shears.edits.retry import ChooseRequest
from dsh_shears.edits.summarize import without_folds
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.params.declare import Arg
from dsh_shears.view import ranges
from dsh_shears.view.effects import Effects
from dsh_shears.view.view import View


class TurnSwitch(Edit, frozen=True, kw_only=True):
    turns: list[int]

    def inherit(self, fork: Fork) -> Self | None:
        turns = [turn for turn in self.turns if turn <= fork.turn]
        return replace(self, turns=turns) if turns else None

    def subject(self) -> Phrase:
        return name_turns(turn_ranges(self.turns))

    def extent(self) -> TurnRange:
        return self.turns[0], self.turns[-1]

    def rules(self, effects: Effects) -> list[TurnRange]:
        return turn_ranges(turn for turn in self.turns if effects.dropped.get(turn) == self.id)

    def originals(self, view: View) -> list[Item]:
        return logged(view, turns=self.turns)

    def details(self, view: View, status: Status) -> Details:
        settled = status.undoable and self.kind == "drop" and not view.muted.isdisjoint(self.turns)
        return Details(originals=sum(view.turn_sizes[turn] for turn in self.turns), settled=settled)


class Drop(TurnSwitch, frozen=True, kw_only=True, tag="drop"):
    LAPSES_AS = "drops"

    def affect(self, effects: Effects) -> None:
        effects.dropped.update(dict.fromkeys(self.turns, self.id))

    def status(self, now: Snapshot) -> Status:
        own = [turn for turn in self.turns if now.view.dropped.get(turn) == self.id]
        return active_unless(_checkpoint_over(now.view, own)) if own else Status("undone")

    def again(self, now: Snapshot, then: View) -> Change:
        return DropRequest(turns=[turn for turn in self.turns if then.dropped.get(turn) == self.id]).plan(now)


class Undrop(TurnSwitch, frozen=True, kw_only=True, tag="undrop"):
    def affect(self, effects: Effects) -> None:
        for turn in self.turns:
            effects.dropped.pop(turn, None)

    def status(self, now: Snapshot) -> Status:
        drops = [edit for edit in now.live() if isinstance(edit, Drop) and not {*edit.turns}.isdisjoint(self.turns)]
        if not any(drop.stamp < self.stamp for drop in drops):
            return Status("undone")
        later = [now.view.dropped[turn] for turn in self.turns if turn in now.view.dropped]
        return active_unless(later[0] if len(later) == len(self.turns) else _checkpoint_over(now.view, self.turns))

    def again(self, now: Snapshot, then: View) -> Change:
        return UndropRequest(turns=[*self.turns]).plan(now)


def dropped_by(now: Snapshot, author: str) -> set[int]:
    """The turns that this author ever dropped, whether or not they still are."""
    return {turn for edit in now.edits.values() if isinstance(edit, Drop) and edit.by == author for turn in edit.turns}


def _checkpoint_over(view: View, turns: list[int]) -> str | None:
    return next((view.covering[turn].edit for turn in turns if turn in view.covering), None)


class TurnsRequest(RangeRequest, frozen=True, kw_only=True):
    turns: Annotated[list[int | TurnRange] | None, Arg("TURNS", unnamed="in-slash", parser="turns")] = None

    def listed(self, view: View) -> list[int]:
        given = ((each, each) if isinstance(each, int) else each for each in self.turns or ())
        return sorted({*self.named_turns(view), *(turn for span in given for turn in ranges.check_turns(view, *span))})


class DropRequest(TurnsRequest, frozen=True, kw_only=True):
    COMMAND = "drop"
    AT_MOST_ONE = AT_LEAST_ONE = ("turns", "first", "topic")

    def plan(self, now: Snapshot) -> Change:
        view = now.view
        if not (wanted := self.listed(view)):
            raise ShearsError("invalid-range", "none")
        if now.answering in wanted:
            raise ShearsError("busy", "answering", turn=now.answering)
        new = {turn for turn in wanted if turn not in view.dropped}
        view, undos = without_folds(now, new)
        ranges.require_uncovered(view, wanted)
        removed = [item for item in view.items if item.turn in new and not standing(item)]
        edit = Drop(turns=sorted(new)) if new else None
        return Change("drop", name_turns(turn_ranges(wanted)), edit, removed=removed, undos=undos)


class UndropRequest(TurnsRequest, frozen=True, kw_only=True):
    COMMAND = "undrop"
    EXPORTS = False
    AT_MOST_ONE = ("first", "turns", "topic", "all")

    all: bool = False  # every dropped turn that no checkpoint covers, as when none is named

    def plan(self, now: Snapshot) -> Change:
        view, every = now.view, (self.first, self.turns, self.topic) == (None, None, None)
        wanted = sorted(view.dropped) if every else [turn for turn in self.listed(view) if turn in view.dropped]
        aside = [turn for turn in wanted if turn in view.attempts and view.attempts[turn].chosen != turn]
        if len(wanted) == len(aside) == 1 and not every:
            return ChooseRequest(turn=aside[0]).plan(now)
        wanted = [turn for turn in wanted if turn not in aside]
        cautions = {"attempts": phrase("caution.attempts", turns=name_turns(turn_ranges(aside)))} if aside else {}
        free = [turn for turn in wanted if turn not in view.covering]
        if not (every and free):
            ranges.require_uncovered(view, wanted)
        if not free:
            return Change("undrop", phrase("subject.no-dropped"), None, cautions=cautions)
        edit = Undrop(turns=free)
        change = Change("undrop", edit.subject(), edit, cautions=cautions)
        if left := [turn for turn in wanted if turn in view.covering]:
            change.cautions["still-covered"] = phrase(
                "caution.still-covered", checkpoint=_checkpoint_over(view, left), turns=name_turns(turn_ranges(left))
            )
        return change
