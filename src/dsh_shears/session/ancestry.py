"""Whose edits a fork inherits, and which of them were there when it was made.

The log does not always name a parent, and a named one may be deleted. So the parent is otherwise the relative that
shares most of the fork's messages. No clock orders a fork among its parent's edits: each change to the store notes the
session folders that exist, and a fork gets the edits from before its folder was first noted.
"""

from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.transcript import Transcript
from dsh_shears.edits import forks
from dsh_shears.edits.edit import Edit
from dsh_shears.edits.history import History
from dsh_shears.locale.errors import ShearsError
from dsh_shears.store.store import AutopilotChoice
from dsh_shears.view.layout import Layout
from dsh_shears.view.plan import Plan

if TYPE_CHECKING:
    from dsh_shears.session.workspace import Workspace


class Inheritance(Struct):
    edits: list[Edit] = []
    plans: dict[str, Plan] = {}
    autopilot: AutopilotChoice | None = None


def family(log: Transcript) -> str:
    """A name that a session shares with all its forks, which start with the same message."""
    return next((node.id for node in log.nodes.values()), log.header.id)


def family_flag(name: str) -> str:
    return f"family-{name}"


def inheritance(
    workspace: "Workspace", layout: Layout, parent: str | None = None, *, recovering: bool = False
) -> Inheritance:
    """What a fork inherits. It refuses if that depends on which relative the parent is.

    It also refuses if some of the parent's edits are missing from the store, unless it is `recovering`.
    """
    log, flags = layout.log, workspace.store.flags
    lost = ShearsError("edits-lost", session=log.header.id, path=str(workspace.store.path))
    # Cleaning gives each fork that is there its own copy, and puts its time in the family's flag.
    missed_cleaning = flags.revision(family_flag(family(log))) >= log.header.created_at > 0
    if parent := parent or log.header.parent_session:
        flagged, stored = flags.revision(parent), workspace.store.revision(parent)
        if (flagged > stored or (missed_cleaning and not stored)) and not recovering:
            raise lost
        if stored or _log(workspace, parent, recovering):
            return _from(workspace, layout, parent, log.inherited_seq)

    relatives = [name for name in workspace.store.relatives(family(log)) if name != log.header.id]
    logs = {name: _log(workspace, name, recovering) for name in relatives}
    shared = {name: _last_shared(log, other) for name, other in logs.items() if other}
    last = _last_shared(log, log)
    if last not in shared.values():  # its latest messages are from a session that is gone, or that has no edits
        if missed_cleaning and not recovering:
            raise lost
        shared |= {name: last for name in workspace.store.relatives(family(log), sure=True) if not logs.get(name, True)}
    nearest = max(shared.values(), default=-1)
    names = [name for name, seq in shared.items() if seq == nearest >= 0]
    found = [
        _from(workspace, layout, name, log.inherited_seq if nearest == last else nearest, parent) for name in names
    ]
    if any(_outline(each) != _outline(found[0]) for each in found):
        raise ShearsError("unknown-parent", session=log.header.id, parents=names)
    return found[0] if found else Inheritance()


def _log(workspace: "Workspace", session_id: str, recovering: bool) -> Transcript | None:
    """Opens the session, so that a fork that was never seen gets its own edits first."""
    try:
        return workspace.by_id(session_id).log
    except ShearsError as error:
        if error.code != "session-not-found" and not (recovering and error.code == "edits-lost"):
            raise
        return None


def _last_shared(fork: Transcript, other: Transcript) -> int:
    """The seq of the last message that the fork was made with and the other session has too; -1 if none."""
    inherited = takewhile(lambda node: node.seq <= fork.inherited_seq, fork.nodes.values())
    same = takewhile(lambda node: node.seq in other.nodes and other.nodes[node.seq].id == node.id, inherited)
    return max((node.seq for node in same), default=-1)


def _from(workspace: "Workspace", layout: Layout, source: str, seq: int, between: str | None = None) -> Inheritance:
    """`between` is a deleted session that was forked from the source, and that this fork was made from."""
    store, log = workspace.store, layout.log
    folders = [log.path.parent.name, *filter(None, [between])]
    made = min(filter(None, map(store.first_seen, folders)), default=None)
    edits = [
        edit
        for edit in store.edits(source)
        if (made is None or edit.stamp < made) and (edit.at >= 0 or edit.time <= log.header.created_at)  # format 1
    ]
    return Inheritance(
        *forks.inherit(layout, seq, History(edits, partial(store.plan, source))), store.autopilot(source)
    )


def _outline(found: Inheritance) -> list[Edit]:
    """Enough to tell whether two inheritances have the same effect."""
    undone = History(found.edits, found.plans.__getitem__).effects().undone
    return [replace(edit, at=0) for edit in found.edits if edit.id not in undone and not edit.undoes]
