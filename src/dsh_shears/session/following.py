"""The edits that a session takes over from others for as long as it lives, and not only when it is made.

A subagent follows its parent's replacements, hidden tools and pins. A session that was handed off follows the later
replacements of the earlier one, and notes its other edits, since they change what recall finds there. Each copy keeps
its id, so it is taken once, and an undo of the original reaches it.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.transcript import Transcript
from dsh_shears.conversation.turns import ALL_TURNS
from dsh_shears.edits import handoff
from dsh_shears.edits.edit import Edit
from dsh_shears.locale.errors import ShearsError
from dsh_shears.view.effects import EarlierEdit

if TYPE_CHECKING:
    from dsh_shears.session.workspace import Workspace


class Source(Struct, frozen=True):
    session: str
    revision: int
    handed_off: int = 0  # the stamp of the hand-off; 0 for a subagent's parent


def handoffs(workspace: "Workspace", own: Iterable[Edit]) -> list[Source]:
    return [Source(link.source, workspace.store.revision(link.source), link.stamp) for link in handoff.links(own)]


def sources(workspace: "Workspace", log: Transcript, own: Mapping[str, Edit]) -> list[Source]:
    found = handoffs(workspace, own.values())
    header, parent = log.header, log.header.parent_session
    if header.origin == "subagent" and parent and (header.delegation_depth > 1 or workspace.store.flags.get(parent)):
        try:
            workspace.by_id(parent)  # it first takes what it follows itself, and stops this one if it is stopped
        except ShearsError as error:
            if error.code != "session-not-found":
                raise
        found.append(Source(parent, workspace.store.revision(parent)))
    return found


def copies(workspace: "Workspace", followed: Iterable[Source], own: Mapping[str, Edit], at: int) -> list[Edit]:
    """The entries of the followed sessions that concern this one, and that it lacks."""
    new: dict[str, Edit] = {}
    went_along = handoff.went_along(own.values())  # an import stores them anew in the earlier session
    for source in followed:
        passed: set[str] = set()
        for edit in sorted(workspace.store.edits(source.session, source.handed_off), key=lambda edit: edit.stamp):
            if edit.undoes:
                copy = edit if edit.undoes in passed else None
            elif source.handed_off:
                copy = edit if edit.FOLLOWS_HANDOFF and edit.id not in went_along else None
            else:
                copy = edit.for_subagent()
            if copy:
                passed.add(edit.id)
                new[edit.id] = replace(copy, at=at, inherited=True, tokens=None)
    return [edit for name, edit in new.items() if name not in own]


def earlier_edits(workspace: "Workspace", followed: Iterable[Source], log: Transcript) -> list[EarlierEdit]:
    found: list[EarlierEdit] = []
    for source in followed:
        if not source.handed_off:
            continue
        changes = workspace.store.changes(source.session, source.handed_off)
        known = {edit.id: edit for edit in workspace.store.edits(source.session)} if changes else {}
        for revision, edit in changes:
            if turns := known.get(edit.undoes, edit).recalled_turns(partial(workspace.store.plan, source.session)):
                found.append(EarlierEdit(source.session, revision, turns, last_before(log, edit.time)))
        lost = workspace.store.flags.revision(source.session)
        if lost > source.revision:  # cleaned: any turn may have changed
            found.append(EarlierEdit(source.session, lost, ALL_TURNS, last_before(log, lost)))
    return found


def last_before(log: Transcript, time: int) -> int:
    """The seq of the last message before that time."""
    return next((node.seq for node in reversed(log.nodes.values()) if node.time < time), 0)
