"""Omit: one line in the place of whole turns."""

from msgspec.structs import replace

from dsh_shears.edits.cut import LogEdit
from dsh_shears.edits.edit import Change, RangeRequest, Snapshot
from dsh_shears.edits.summarize import without_folds
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.words import render
from dsh_shears.view import ranges
from dsh_shears.view.plan import Plan


class Omit(LogEdit, frozen=True, kw_only=True, tag="omit"):
    pass


class OmitRequest(RangeRequest, frozen=True, kw_only=True):
    COMMAND = "omit"
    AT_MOST_ONE = AT_LEAST_ONE = ("first", "topic")

    def plan(self, now: Snapshot) -> Change:
        turns = self.named_turns(now.view)
        view, undos = without_folds(now, turns)
        items = ranges.in_turns(view, now.measure, turns)
        if items and all(item.is_omit for item in items):
            raise ShearsError("covered", "turn", turn=turns[0], checkpoint=items[0].edit)
        plan = Plan([ranges.fold(view, items, "omit", [render(view.language, "model.omitted")])])
        return replace(Omit().over(plan, items), undos=undos)
