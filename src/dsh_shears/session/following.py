"""The edits that a session takes over from others for as long as it lives, and not only when it is made.

A subagent follows its parent's replacements, hidden tools and pins. A session that was handed off follows the later
replacements of the earlier one, and notes its other edits, since they change what recall finds there. Each copy keeps
its id, so it is taken once, and an undo of the original reaches it.
"""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.transcript import Transcript
from dsh_shears.conversation.turns import ALL_TURNS
from dsh_shears.edits.cut import LogEdit
from dsh_shears.edits.edit import Edit
from dsh_shears.edits.handoff import Handoff
from dsh_shears.edits.history import Undo
from dsh_shears.edits.replace import Replace
from dsh_shears.locale.errors import ShearsError
from dsh_shears.view.effects import EarlierEdit
from dsh_shears.view.plan import Plan

if TYPE_CHECKING:
    from dsh_shears.session.workspace import Workspace


class Source(Struct, frozen=True):
    session: str
    revision: int
    handed_off: int = 0  # the stamp of the hand-off; 0 for a subagent's parent


def handoffs(workspace: "Workspace", own: Iterable[Edit]) -> list[Source]:
    """An undone one too: that ends recall, but what was handed off or recalled is still there."""
    links = (edit for edit in own if isinstance(edit, Handoff))
    return [Source(edit.source, workspace.store.revision(edit.source), edit.stamp) for edit in links]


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
    """Those that the session lacks."""
    new: dict[str, Edit] = {}
    for source in followed:
        passed: set[str] = set()
        for edit in sorted(workspace.store.edits(source.session, source.handed_off), key=lambda edit: edit.stamp):
            if isinstance(edit, Undo):
                copy: Edit | None = edit if edit.target in passed else None
            elif source.handed_off:  # an import stores the older ones anew, and those are this session's own
                went_along = edit.id in own and own[edit.id].by == "handoff"
                copy = edit if isinstance(edit, Replace) and not went_along else None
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
            about = known.get(edit.target, edit) if isinstance(edit, Undo) else edit
            if isinstance(about, LogEdit) and not _takes_away(about, workspace.store.plan(source.session, about.id)):
                continue
            if turns := about.recalled_turns():
                found.append(EarlierEdit(source.session, revision, turns, last_before(log, edit.time)))
        if (
            lost := workspace.store.flags.revision(source.session)
        ) > source.revision:  # cleaned: any turn may have changed
            found.append(EarlierEdit(source.session, lost, ALL_TURNS, last_before(log, lost)))
    return found


def _takes_away(cut: LogEdit, plan: Plan) -> bool:
    """Recall reads the originals beneath a digest, a summary or a stub."""
    return bool(cut.withheld) or any(fold.is_omit for fold in plan.folds)


def last_before(log: Transcript, time: int) -> int:
    """The seq of the last message before that time."""
    return next((node.seq for node in reversed(log.nodes.values()) if node.time < time), 0)
