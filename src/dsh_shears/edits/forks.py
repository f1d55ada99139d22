"""What a fork inherits: its parent's edits as they stood when it was made, each cut at the fork point by its kind."""

from msgspec.structs import replace

from dsh_shears.edits.edit import Edit, Fork
from dsh_shears.edits.history import History, Undo
from dsh_shears.settings import Settings
from dsh_shears.view.layout import Layout
from dsh_shears.view.plan import Plan
from dsh_shears.view.view import View


def inherit(layout: Layout, seq: int, parent: History) -> tuple[list[Edit], dict[str, Plan]]:
    """The fork's edits and their plans. `seq` is the last event that it shares with its parent."""
    if not parent.edits:
        return [], {}
    shared = [node for node in layout.log.nodes.values() if node.seq <= seq]
    turn, messages = max((node.turn for node in shared), default=0), {node.id for node in shared}
    undos = [edit for edit in parent.edits.values() if isinstance(edit, Undo)]
    # A compaction is named after its seq, so one from after the fork point could be mistaken for one of the fork's.
    undos = [undo for undo in undos if undo.target in parent.edits or layout.landed.get(undo.target, seq + 1) <= seq]
    kept: dict[str, Edit] = {}
    plans: dict[str, Plan] = {}

    def plan_of(edit: str) -> Plan:
        return plans.get(edit) or parent.plan(edit)

    def view() -> View:
        return View(layout, History([*kept.values(), *undos], plan_of), Settings())

    fork, outdated = Fork(seq=seq, turn=turn, messages=messages, view=view()), False
    for edit in parent.edits.values():
        if edit.undoes:
            continue
        if outdated:
            fork.view, outdated = view(), False
        got = edit.inherit(fork)
        if isinstance(got, tuple):
            got, plans[edit.id] = got
        if got:
            kept[edit.id], outdated = got, edit.id not in fork.view.undone
        else:
            fork.left_behind.add(edit.id)
    wanted = [*kept.values(), *(undo for undo in undos if undo.target in kept or undo.target not in parent.edits)]
    return [replace(edit, inherited=True, at=min(edit.at, seq)) for edit in wanted], plans
