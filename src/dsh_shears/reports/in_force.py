"""The edits that are in force, across sessions."""

from collections import Counter
from functools import partial

from msgspec import Struct

from dsh_shears.edits.history import History
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session.workspace import Workspace

# For each kind of edit that lives in the store alone, its key in the census.
COUNTED_AS = {
    "drop": "drops",
    "rewrite": "rewrites",
    "pin": "pins",
    "lorebook": "pins",
    "replace": "replacements",
    "tools": "hidden_tools",
    "images": "shrunk_images",
    "retry": "retries",
    "choose": "retries",
    "handoff": "handoffs",
}
LAPSING = [*dict.fromkeys(COUNTED_AS.values()), "pending"]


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
    settings = workspace.settings
    stored = _stored(workspace, session) if settings.enabled else []
    return [row for row in stored if settings.rewrite_in_context or row.kind != "rewrite"]


def _stored(workspace: Workspace, session: str | None = None) -> list[RuleRow]:
    rows = []
    for name in [session] if session else workspace.store.sessions():
        history = _history(workspace, name)
        effects = history.effects()
        for edit in history.edits.values():
            rows += [RuleRow(name, edit.id, edit.kind, *turns, edit.time) for turns in edit.rules(effects)]
    return rows


def census(workspace: Workspace) -> dict[str, int]:
    """What would lapse without the plugin, and the checkpoints, which would stay."""
    counts = Counter(dict.fromkeys([*LAPSING, "checkpoints"], 0))
    counts.update(COUNTED_AS[row.kind] for row in _stored(workspace))
    for name in workspace.store.sessions():
        effects = _history(workspace, name).effects()
        if effects.cuts or effects.undone:
            try:
                view = workspace.by_id(name).view
            except ShearsError:  # its log is gone, and the edits with it
                continue
            counts["pending"] += len(view.pending) + len({item.edit for _, item in view.logged} & view.undone)
            counts["checkpoints"] += len(effects.cuts.keys() & view.landed)
    return dict(counts)
