"""What omit, trim, shrink and summarize share: a plan of checkpoints and stubs, which the host writes to its log."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Self

from msgspec.structs import replace

from dsh_shears.condense.notes import Note
from dsh_shears.conversation.item import Item, Key, RangeOp
from dsh_shears.conversation.model import ModelCall, Usage
from dsh_shears.conversation.protection import extent, standing
from dsh_shears.conversation.turns import TurnRange, name_turns
from dsh_shears.edits.edit import Change, Details, Edit, Fork, Snapshot, Status
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.view import ranges
from dsh_shears.view.effects import Effects, WantedCut
from dsh_shears.view.keys import parse_stub
from dsh_shears.view.layout import beneath, seq_range, walk
from dsh_shears.view.plan import Plan, PlannedRange
from dsh_shears.view.refit import items_between, stubs_for
from dsh_shears.view.view import View

Said = tuple[int, tuple[str, ...] | None]  # a message's seq, and its text if that was rewritten


class LogEdit(Edit, frozen=True, kw_only=True):
    IN_LOG = True

    turns: TurnRange = (0, 0)
    covered: int = 0  # groups in its plan
    notes: dict[int, list[Note]] = {}  # by range
    withheld: list[Key] = []  # tool output that the user left out of a summary
    route: tuple[str, str] | None = None  # the provider and model that wrote its text
    usage: Usage | None = None
    # These two can be set after it is recorded:
    stale: bool = False  # its range changed before it reached the log
    served: bool = False  # while it was pending, the host summarized history with it applied

    def covering(self, plan: Plan, items: Sequence[Item]) -> Self:
        """This edit with a new plan, which takes the items."""
        return replace(self, turns=extent(items), covered=len(plan.keys()), stale=False, served=False)

    def over(self, plan: Plan, items: Sequence[Item]) -> Change:
        """The same, as a change to be priced and recorded."""
        stubbed = {key for key, _ in plan.stubs}
        folded = [item for item in items if item.key not in stubbed]
        parts = [ranges.describe(folded)] if folded else []
        parts += [phrase("subject.results", n=len(stubbed))] if stubbed else []
        return Change(
            kind=self.kind,
            subject=phrase("subject.both", one=parts[0], other=parts[1]) if parts[1:] else parts[0],
            edit=self.covering(plan, items),
            plan=plan,
            removed=list(items),
            must_shrink=self.kind != "omit",
            in_log=True,
        )

    def affect(self, effects: Effects) -> None:
        if not self.stale:
            effects.cuts[self.id] = WantedCut(
                at=self.at,
                turn=self.turns[0],
                notes=self.notes,
                withheld=self.withheld,
                route=self.route,
                served=self.served,
            )

    def status(self, now: Snapshot) -> Status:
        """By what the model really gets, since the store may be older than the log."""
        view = now.view
        if self.id in view.buried:
            return Status("superseded", view.buried[self.id])
        if self.id in view.on_top:
            return Status("pending" if self.id in view.pending else "active")
        return Status("undone" if self.id in view.landed else "stale")

    def inherit(self, fork: Fork) -> tuple[Self, Plan] | None:
        """If the fork point lies before this edit's own events, the fork gets it as pending.

        An omit is cut at the fork point. A digest or a summary that reaches past it would tell the fork its future,
        so it is left behind. So is one that covers a turn at which the fork has diverged from its parent.
        """
        view, plan = fork.view, fork.view.edits.plan(self.id)
        if view.layout.landed.get(self.id, fork.seq + 1) <= fork.seq:
            return self, plan
        if self.stale or self.id in view.undone:
            return None
        end = max(node.seq for node in view.log.nodes.values() if node.turn <= fork.turn and not node.replaces)
        folds: dict[int, PlannedRange] = {}
        taken: list[Item] = []
        for index, fold in enumerate(plan.folds):
            first, last = self.seqs_of(fold, view, fork.seq, fork.turn)
            holds_in_fork = last <= fork.seq and all(view.log.nodes[last].turn < turn for turn in fork.diverged)
            if first <= fork.seq and (holds_in_fork or fold.is_omit):
                if items := items_between(view, first, last if last <= fork.seq else end, fold.skips):
                    folds[index] = ranges.fold(view, items, fold.op, fold.blocks)
                    taken += items
                elif self.served:  # a summary of the host's lies over it, in the fork too
                    return self, plan
        shared_stubs = [(key, text) for key, text in plan.stubs if isinstance(key, int) and key <= fork.seq]
        stubs, outputs = stubs_for(view, shared_stubs)
        taken += outputs
        if not taken:
            return None
        plan = Plan(list(folds.values()), stubs)
        notes = {new: self.notes[old] for new, old in enumerate(folds) if old in self.notes}
        withheld = [key for key in self.withheld if isinstance(key, int) and key <= fork.seq]
        return replace(self.covering(plan, taken), notes=notes, withheld=withheld), plan

    def seqs_of(self, fold: PlannedRange, view: View, seq: int, turn: int) -> tuple[int, int]:
        """The first and last original message of a range, in a log that is ours up to that event and turn.

        Store format 1 did not keep them. An end that the log does not have is then taken from the edit's turns.
        """
        if fold.seqs:
            return fold.seqs
        nodes = [node for node in view.log.nodes.values() if node.seq <= seq and not node.replaces]
        own = [node.seq for node in nodes if self.turns[0] <= node.turn <= self.turns[1]] or [seq + 1]
        said: dict[Key, int] = {node.seq: node.seq for node in nodes if not standing(view.layout.item(node.seq))}
        last = own[-1] if self.turns[1] <= turn else seq + 1
        return said.get(fold.covers[0]) or own[0], said.get(fold.covers[-1]) or last

    def again(self, now: Snapshot, then: View) -> Change:
        """With the same text, so a paid summary needs no new call. That holds only while its range reads the same."""
        view = now.view
        made = sorted((item for item in then.items if item.edit == self.id and item.covers), key=_range_order)
        folds: list[PlannedRange] = []
        taken: list[Item] = []
        for _, group in groupby((item for item in made if item.is_checkpoint), key=lambda item: item.group):
            pieces = list(group)
            inside = {item.origin for item in beneath(pieces)}
            first, last = seq_range(pieces)
            items = items_between(view, first, last, set(range(first, last)) - inside)
            covers = [item for piece in pieces for item in piece.covers]
            if not items or (not pieces[0].is_omit and talk(view, items) != talk(then, covers)):
                raise ShearsError("changed", "redo", id=self.id)
            blocks = [block for piece in pieces for block in view.original_blocks(piece)]
            op: RangeOp = "omit" if pieces[0].is_omit else "trim" if pieces[0].is_digest else "summarize"
            folds.append(ranges.fold(view, items, op, blocks))
            taken += items
        texts = ((item.origin, parse_stub(view.original(item))[1]) for item in made if item.role == "tool")
        stubs, outputs = stubs_for(view, texts)
        taken += outputs
        if not taken:
            raise ShearsError("changed", "redo", id=self.id)
        return self.over(Plan(folds, stubs), taken)

    def subject(self) -> Phrase:
        return name_turns([self.turns])

    def extent(self) -> TurnRange | None:
        return self.turns

    def recalled_turns(self, plan_of: Callable[[str], Plan]) -> TurnRange | None:
        """Recall reads the originals beneath a digest, a summary or a stub, so only what is taken away counts."""
        return self.turns if self.withheld or any(fold.is_omit for fold in plan_of(self.id).folds) else None

    def paid_call(self) -> ModelCall | None:
        if not (self.route and self.usage):
            return None
        return ModelCall(self.id, self.time, *self.route, self.usage, summary=True, inherited=self.inherited)

    def details(self, view: View, status: Status) -> Details:
        items, route = self.items(view), self.route and "/".join(self.route)
        found = Details(originals=sum(item.count for item in items), route=route, usage=self.usage)
        if self.covered and self.id in view.landed:
            found.landed = len({each.group for item in items for each in item.covers})
            found.planned, found.partial = self.covered, found.landed < self.covered
        return found

    def items(self, view: View) -> list[Item]:
        if self.id in view.landed:
            return view.layout.made[self.id]
        found = walk(view.items, lambda top: top.edit != self.id and top.edit not in view.landed)
        return [item for item in found if item.edit == self.id]

    def words(self, view: View) -> str:
        if self.id in view.landed:
            return "\n\n".join(filter(None, (m.text for m in view.messages(self.items(view)))))
        plan = view.edits.plan(self.id)
        texts = [*(block for fold in plan.folds for block in fold.blocks), *(text for _, text in plan.stubs)]
        return view.text("\n\n".join(texts))

    def originals(self, view: View) -> list[Item]:
        return sorted(beneath(self.items(view)), key=lambda item: item.origin)


def _range_order(item: Item) -> int:
    """Ranges keep their order, and so their notes."""
    return int(str(item.group).rpartition(".")[2]) if item.is_checkpoint else 0


def talk(view: View, items: Sequence[Item]) -> list[Said]:
    """What a digest or a summary of the items is made from."""
    said = (item for item in view.originals(items) if item.role != "tool" and not standing(item))
    return [(item.origin, item.blocks) for item in view.read(said)]
