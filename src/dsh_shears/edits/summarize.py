"""Summarize: a text that a model wrote, or that the user edited, in the place of a range.

It has no request of its own. `summaries.previews` makes the text, has the user review it, and then records this.
"""

from collections.abc import Container, Iterable
from typing import Self

from dsh_shears.conversation.model import ModelCall
from dsh_shears.edits.cut import LogEdit
from dsh_shears.edits.edit import Change, Edit, Fork, Snapshot
from dsh_shears.edits.history import History, Undo
from dsh_shears.locale.errors import ShearsError
from dsh_shears.view.effects import Effects
from dsh_shears.view.plan import Plan
from dsh_shears.view.view import View


class Summarize(LogEdit, frozen=True, kw_only=True, tag="summarize"):
    written_in: int = 0  # the turn whose answer it is part of; 0 unless the model asked for it

    def inherit(self, fork: Fork) -> tuple[Self, Plan] | None:
        return super().inherit(fork) if self.written_in <= fork.turn else None

    def again(self, now: Snapshot, then: View) -> Change:
        if self.written_in in now.view.dropped:
            raise ShearsError("changed", "redo", id=self.id)
        return super().again(now, then)

    def affect(self, effects: Effects) -> None:
        super().affect(effects)
        self._trace_to_compaction(effects)

    def affect_undone(self, effects: Effects) -> None:
        self._trace_to_compaction(effects)

    def _trace_to_compaction(self, effects: Effects) -> None:
        """Only the id of a compaction of the host's starts with c. Each redo makes the one before it again."""
        if self.redoes.startswith("c") or self.redoes in effects.redone_compactions:
            effects.redone_compactions.add(self.id)


def without_folds(now: Snapshot, turns: Container[int]) -> tuple[View, list[Edit]]:
    """The view without what the model folded while it answered these turns, and the undos that bring that about."""
    view = now.view
    folds = {edit.id: edit for edit in now.live() if isinstance(edit, Summarize) and edit.written_in in turns}
    undos: list[Edit] = []
    for fold in folds.values():
        top = view.buried.get(fold.id)
        if fold.id in view.on_top or top in folds:
            undos.append(Undo(id=f"undo-{fold.id}", target=fold.id, stamp=fold.stamp))  # it is signed when recorded
        elif top and not any(item.edit == top and item.is_omit for item in view.items):  # which may quote its note
            raise ShearsError("covered", "turn", turn=fold.written_in, checkpoint=top)
    if undos:
        edits = History([*now.edits.values(), *undos], view.edits.plan, view.effects.earlier_edits)
        view = View(view.layout, edits, view.settings)
    return view, undos


def our_summaries(edits: Iterable[Edit]) -> list[ModelCall]:
    """The calls that we made, for which the log has no usage. A redo uses its text again, and makes no call."""
    return [call for edit in edits if not edit.redoes and (call := edit.paid_call())]
