"""Export a session's edits to a file, and import them into any home that has the same log."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.edits.edit import Change, Edit
from dsh_shears.edits.merging import Merge, OtherHome
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.session import ancestry
from dsh_shears.session.editing import weigh
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.saved_originals import writing
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace
from dsh_shears.store import edits_file
from dsh_shears.store.edits_file import EditsFile, LogMark
from dsh_shears.store.files import write_whole
from dsh_shears.store.flags import Flag
from dsh_shears.store.store import AutopilotChoice, SessionRow
from dsh_shears.view.view import View


class Exported(Struct):
    session: str
    entries: int  # of its history, undos among them
    name: str  # for the file
    text: str


class SavedExport(Struct):
    session: str
    entries: int
    path: str

    def words(self) -> list[Phrase]:
        return [phrase("export.saved", n=self.entries, path=self.path), phrase("export.private")]


def export(session: Session) -> Exported:
    store, log = session.store, session.log
    if not (session.edits or session.autopilot):
        raise ShearsError("nothing-to-do", "export")
    edits = sorted(session.edits.values(), key=lambda edit: edit.stamp)
    seen = store.seen()
    file = EditsFile(
        session=session.id,
        log=LogMark.of(log.nodes.values(), log.last_node),
        revision=session.revision,
        autopilot=session.autopilot,
        edits=edits,
        plans={edit.id: store.plan(session.id, edit.id) for edit in edits if edit.IN_LOG},
        seen={folder: seen[folder] for folder in sorted(log.neighbours()) if folder in seen},
    )
    name = f"{quote(session.id, safe='')}.shears.json"
    return Exported(session.id, len(edits), name, edits_file.encode(file).decode())


def save(exported: Exported, path: Path) -> SavedExport:
    """`path` may be a folder. The only file that is ever replaced is an export that holds nothing more."""
    data = exported.text.encode()
    path = path / exported.name if path.is_dir() else path
    with writing(path):
        if os.path.lexists(path) and not (path.is_file() and _supersedes(data, path.read_bytes())):
            raise ShearsError("export-failed", "exists", path=str(path))
        write_whole(path, data)
    return SavedExport(exported.session, exported.entries, str(path))


def _supersedes(new: bytes, old: bytes) -> bool:
    with suppress(ShearsError):
        now, then = edits_file.decode(new), edits_file.decode(old)
        return now.session == then.session and {edit.id for edit in then.edits} <= {edit.id for edit in now.edits}
    return False


def import_edits(
    workspace: Workspace,
    data: bytes,
    *,
    dry: bool = False,
    anyway: bool = False,
    into: str | None = None,
    flush: Callable[[str], object] = str,
) -> Outcome:
    """Add the entries that the file's session lacks, and keep its own. If an edit would be lost, only `anyway` does.

    `into` is the session that it must be. `flush` has a running host write out that session's log.
    """
    file = edits_file.decode(data)
    if into not in (None, file.session):
        raise ShearsError("wrong-log", "session", session=file.session)
    try:
        session = Session(workspace, workspace.host.locate(file.session), recovering=True)
    except ShearsError as error:
        if error.code != "session-not-found":
            raise
        raise ShearsError("session-not-found", "import", session=file.session, root=error.details["root"]) from None
    flush(session.id)
    if session.log.header.is_seeded and not any(edit.inherited for edit in file.edits):
        with suppress(ShearsError):  # a fork that is opened inherits, unless it is stopped
            workspace.by_id(session.id)
    with session.editing(dry):
        _check_log(session, file)
        merge = _merge(session, file)
        if merge.lost and not (dry or anyway):
            raise ShearsError("edits-clash", edits=merge.lost)
        edits, after = merge.news, merge.view
        owed = _required_revision(session)
        behind = owed > max(session.revision, file.revision) or _misses_drops(session, file, after)
        added = sum(edit.id not in session.edits for edit in file.edits)
        subject = phrase("subject.import", n=added, session=after.title or session.id)
        lost = {"not-kept": phrase("caution.not-kept", edits=merge.lost)} if merge.lost else {}
        outcome = weigh(session, Change("import", subject, None, cautions=lost | merge.cautions), after)
        autopilot = _autopilot(session, file, outcome)
        if behind:
            outcome.warn("still-lost", phrase("caution.still-lost"))
        if not (edits or autopilot != session.autopilot or session.revision < owed <= file.revision):
            return outcome
        if own := session.edits.keys() - {edit.id for edit in file.edits}:
            outcome.warn("merged", phrase("caution.merged", n=len(own)))
        outcome.state = "dry" if dry else "active"
        if not dry:
            _record(session, file, merge, autopilot, behind=behind)
    if not (dry or behind):
        session.tidy()
    return outcome


def _check_log(session: Session, file: EditsFile) -> None:
    """The log may have grown since, but it must start with the same messages."""
    log = session.log
    if LogMark.of(log.nodes.values(), file.log.last_seq) != file.log:
        raise ShearsError("wrong-log", "shorter" if log.last_node < file.log.last_seq else "other", session=session.id)


def _merge(session: Session, file: EditsFile) -> Merge:
    """The revision is above that of each hand-off, since a later session follows only what came after."""
    handoffs = (edit.stamp + 1 for edit in session.store.handed_off_from(session.id).values())
    revision = max(file.revision, session.revision + 1, *handoffs)
    other = OtherHome({edit.id: edit for edit in file.edits}, file.plans, file.log.last_seq)
    return Merge(session.now, other, list(_new_entries(session, file)), revision, session.signed)


def _new_entries(session: Session, file: EditsFile) -> Iterator[Edit]:
    """Those that the session lacks, each with its place in this log.

    If this home has kept its own history all along, what it sent after the last shared message went without the entries
    that were made since. Those take their place in the log now, so that a result of recall is seen to be out of date.
    """
    log = session.log
    went_on = log.last_node > file.log.last_seq and 0 < session.revision >= session.store.flags.revision(session.id)
    for edit in file.edits:
        known = session.edits.get(edit.id)
        if known is None:
            late = went_on and edit.at >= file.log.last_seq and edit.id not in session.view.landed
            at = min(edit.at, log.last_seq)  # a copy may lack events with no message
            yield replace(edit, at=log.last_seq if late else at)
        elif (known.kind, known.time) != (edit.kind, edit.time):
            raise ShearsError("version-conflict", "same-id", id=edit.id)


def _autopilot(session: Session, file: EditsFile, outcome: Outcome) -> AutopilotChoice | None:
    """The file's choice only fills in a missing one, the first time, and never switches autopilot off."""
    own, theirs = session.autopilot, file.autopilot
    if theirs is None or theirs == own:
        return own
    new = file.revision > session.revision or any(edit.id not in session.edits for edit in file.edits)
    taken = new and own is None and (theirs.enabled or not session.workspace.settings.autopilot)
    state = phrase("import.autopilot.on" if theirs.enabled else "import.autopilot.off")
    choice = [state, *filter(None, [theirs.threshold, theirs.target, theirs.mode])]
    outcome.warn("autopilot", phrase("caution.autopilot-taken" if taken else "caution.autopilot-kept", choice=choice))
    return theirs if taken else own


def _required_revision(session: Session) -> int:
    """The revision that the store must have before the session may send."""
    flag = session.store.flags.get(session.id)
    return flag.revision if flag and flag.required else 0


def _misses_drops(session: Session, file: EditsFile, after: View) -> bool:
    """Whether the log shows a drop that was made after the export, and that this home never knew."""
    later = (slot for slot in session.log.surface if slot > file.log.last_seq)
    muted = {turn for slot in later for turn in session.layout.muted.get(slot, ())}
    return not session.revision and bool(muted - after.dropped.keys())


def _record(
    session: Session, file: EditsFile, merge: Merge, autopilot: AutopilotChoice | None, *, behind: bool
) -> None:
    """It takes the file's revision and not today's, so that the same file can make good a later loss of the store."""
    store, log, revision = session.store, session.log, merge.revision
    family = ancestry.family(log)
    store.flags.restore([ancestry.family_flag(family)])
    owed = max(_required_revision(session), revision + 1 if behind else session.revision)
    store.flags.set(session.id, Flag(required=True, revision=owed))
    store.stamp = max(store.stamp, revision + 1)
    row = SessionRow(
        id=session.id, autopilot=autopilot, family=family, log=log.path, title=log.title, revision=revision
    )
    store.save(row, merge.news, merge.plans, log.neighbours())
    store.note_seen(file.seen)
