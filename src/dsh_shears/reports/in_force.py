"""The edits that are in force, across sessions."""

from collections import Counter
from functools import partial

from msgspec import Struct

from dsh_shears.edits.history import History
from dsh_shears.edits.registry import kinds
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session.workspace import Workspace

COUNTED_AS = {kind.__struct_config__.tag: kind.LAPSES_AS for kind in kinds() if kind.LAPSES_AS}
LAPSING = [*sorted(set(COUNTED_AS.values())), "pending"]  # the keys of the census


class RuleRow(Struct):
    """An overlay edit in force."""

    session: str
    id: str
    kind: str
    first_turn: int
    last_turn: int
    time: int


def _history(workspace: Workspace, session: str) -> History:
    return History(workspace.store.edits(session), partial(workspace.store.plan, session))


def rules(workspace: Workspace, session: str | None = None) -> list[RuleRow]:
    """The edits in force that live in the store alone. No log is read."""
    if not workspace.settings.enabled:
        return []
    rows = []
    for name in [session] if session else workspace.store.sessions():
        history = _history(workspace, name)
        effects = history.effects()
        if not workspace.settings.rewrite_in_context:
            effects.rewrites.clear()
        for edit in history.edits.values():
            rows += [RuleRow(name, edit.id, edit.kind, *turns, edit.time) for turns in edit.rules(effects)]
    return rows


def census(workspace: Workspace) -> dict[str, int]:
    """What would lapse without the plugin, and the checkpoints, which would stay."""
    counts = Counter(dict.fromkeys([*LAPSING, "checkpoints"], 0))
    for name in workspace.store.sessions():
        history = _history(workspace, name)
        effects = history.effects()
        counts.update(edit.LAPSES_AS for edit in history.edits.values() for _ in edit.rules(effects))
        if effects.cuts or effects.undone:
            try:
                view = workspace.by_id(name).view
            except ShearsError:  # its log is gone, and the edits with it
                continue
            counts["pending"] += len(view.pending) + len({item.edit for _, item in view.logged} & view.undone)
            counts["checkpoints"] += len(effects.cuts.keys() & view.landed)
    return dict(counts)
