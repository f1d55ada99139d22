"""The way on for a session that was stopped because its edits are not all known."""

from pathlib import Path

from msgspec import Struct

from dsh_shears.edits.drop import Drop
from dsh_shears.edits.history import History
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session import ancestry
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace


class Recovered(Struct):
    session: str
    edits: int  # entries that its history now has


def recover(workspace: Workspace, path: Path, parent: str | None = None) -> Recovered:
    """Carry on with the edits that are still stored, those that a fork inherits, and the drops that the log shows."""
    workspace.require_editable()
    try:
        Session(workspace, path)
        raise ShearsError("nothing-to-do", "recover")
    except ShearsError as error:
        if error.code != "edits-lost" and not (error.code == "unknown-parent" and parent):
            raise
    session = Session(workspace, path, recovering=True)
    found = ancestry.Inheritance(autopilot=session.autopilot)
    if (parent or session.log.header.is_seeded) and not session.revision:
        source = workspace.open(parent) if parent else None
        if source and ancestry.family(source.log) != ancestry.family(session.log):
            raise ShearsError("invalid-session", "unrelated", parent=source.id)
        found = ancestry.inheritance(workspace, session.layout, source.id if source else None, recovering=True)
    with session.editing(dry=False):
        inherited = History(found.edits, found.plans.__getitem__).effects()
        if lost := session.view.muted - session.view.dropped.keys() - inherited.dropped.keys():
            found.edits.append(session.signed(Drop(turns=sorted(lost))))
        session.save(found.edits, found.plans, found.autopilot, required=True)
    session.tidy()
    return Recovered(session.id, len(session.edits))
