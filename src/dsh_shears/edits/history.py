"""A session's edits in the order that they were made, and the entry that takes one of them back."""

from collections.abc import Callable, Iterable, Sequence

from dsh_shears.edits.edit import Edit, WholeSessionEdit
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.view.effects import EarlierEdit, Effects
from dsh_shears.view.plan import Plan


class Undo(WholeSessionEdit, frozen=True, kw_only=True, tag="undo"):
    """It is not listed, and is never undone itself: a redo records its target anew."""

    target: str  # an edit, or a compaction or pruning that is only in the log

    @property
    def undoes(self) -> str:
        return self.target

    def affect(self, effects: Effects) -> None:
        effects.undone.add(self.target)

    def subject(self) -> Phrase:
        return phrase("subject.edit", id=self.target)


class History:
    """The `Edits` that a view is built from."""

    def __init__(
        self, edits: Iterable[Edit], plan: Callable[[str], Plan], earlier_edits: Sequence[EarlierEdit] = ()
    ) -> None:
        self.edits = {edit.id: edit for edit in sorted(edits, key=lambda edit: edit.stamp)}
        self._plan, self._earlier_edits = plan, earlier_edits

    def plan(self, edit: str) -> Plan:
        return self._plan(edit)

    def before(self, seq: int) -> "History":
        own = [edit for edit in self.edits.values() if edit.at < seq]
        earlier = [edit for edit in self._earlier_edits if edit.at < seq]
        same = (len(own), len(earlier)) == (len(self.edits), len(self._earlier_edits))
        return self if same else History(own, self._plan, earlier)

    def places(self) -> list[int]:
        return [edit.at for edit in self.edits.values()]

    def effects(self) -> Effects:
        edits = self.edits.values()
        effects = Effects(undone={edit.target for edit in edits if isinstance(edit, Undo)})
        effects.earlier_edits = [*self._earlier_edits]
        for edit in edits:
            if edit.id not in effects.undone:
                edit.affect(effects)
            else:
                edit.affect_undone(effects)
        return effects
