"""The edits that a session takes over from others for as long as it lives, and not only when it is made.

A subagent follows its parent's replacements, hidden tools and pins. A session that was handed off follows the later
replacements of the earlier one, and notes its other edits, since they change what recall finds there. Each copy keeps
its id, so it is taken once, and an undo of the original reaches it.
"""

from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.transcript import Transcript
from dsh_shears.conversation.turns import ALL_TURNS
from dsh_shears.edits.edit import Edit
from dsh_shears.edits.handoff import Handoff
from dsh_shears.edits.history import Undo
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session.home import Home
from dsh_shears.view.effects import EarlierEdit


class Source(Struct, frozen=True):
    session: str
    revision: int
    handed_off: int = 0  # the stamp of the hand-off; 0 for a subagent's parent
    ended: bool = False  # the hand-off is undone, but what was recalled until then is still in the log


def sources(home: Home, log: Transcript, own: Mapping[str, Edit]) -> list[Source]:
    undone = {edit.target for edit in own.values() if isinstance(edit, Undo)}
    handoffs = (edit for edit in own.values() if isinstance(edit, Handoff))
    found = [Source(edit.source, home.store.revision(edit.source), edit.stamp, edit.id in undone) for edit in handoffs]
    header, parent = log.header, log.header.parent_session
    if header.origin == "subagent" and parent and (header.delegation_depth > 1 or home.store.flags.get(parent)):
        try:
            home.log_of(parent)  # so that it first takes what it follows itself, and stops this one if it is stopped
        except ShearsError as error:
            if error.code != "session-not-found":
                raise
        found.append(Source(parent, home.store.revision(parent)))
    return found


def _edits(home: Home, source: Source) -> list[Edit]:
    edits = (edit for edit in home.store.edits(source.session) if edit.stamp > source.handed_off)
    return sorted(edits, key=lambda edit: edit.stamp)


def copies(home: Home, followed: Iterable[Source], own: Mapping[str, Edit], at: int) -> list[Edit]:
    """Those that the session lacks."""
    new: dict[str, Edit] = {}
    for source in followed:
        if source.ended:
            continue
        passed: set[str] = set()
        for edit in _edits(home, source):
            if isinstance(edit, Undo):
                copy: Edit | None = edit if edit.target in passed else None
            else:
                copy = edit.passed_down(subagent=not source.handed_off)
            if copy:
                passed.add(edit.id)
                new[edit.id] = replace(copy, at=at, inherited=True, tokens=None)
    return [edit for name, edit in new.items() if name not in own]


def earlier_edits(home: Home, followed: Iterable[Source], log: Transcript) -> list[EarlierEdit]:
    found: list[EarlierEdit] = []
    for source in followed:
        if not source.handed_off:
            continue
        for edit in _edits(home, source):
            if turns := edit.recalled_turns():
                found.append(EarlierEdit(source.session, edit.stamp, turns, last_before(log, edit.time)))
        if (lost := home.store.flags.revision(source.session)) > source.revision:  # cleaned: any turn may have changed
            found.append(EarlierEdit(source.session, lost, ALL_TURNS, last_before(log, lost)))
    return found


def last_before(log: Transcript, time: int) -> int:
    """The seq of the last message before that time."""
    return next((node.seq for node in reversed(log.nodes.values()) if node.time < time), 0)
