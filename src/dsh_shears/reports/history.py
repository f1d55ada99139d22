"""The history as people see it: our edits, and every compaction and pruning in the log, whoever made it."""

from msgspec import Struct
from msgspec.structs import asdict

from dsh_shears.edits import undo
from dsh_shears.edits.edit import Details, Edit, EditState, Snapshot
from dsh_shears.locale.phrase import Phrase
from dsh_shears.reports.messages import PAGE_CHARS, MessagePage, page_of
from dsh_shears.reports.turns import excerpt, gists, prompts
from dsh_shears.session.session import Session
from dsh_shears.view.view import View


class HistoryEntry(Details, kw_only=True):
    id: str
    kind: str  # a kind of edit; or compaction and prune, which are not ours
    state: EditState
    time: int  # milliseconds since the epoch
    by: str  # cli, panel, command, autopilot, import, host, unknown
    subject: Phrase
    first_turn: int | None
    last_turn: int | None
    undoable: bool
    tokens_before: int | None = None
    tokens_after: int | None = None
    superseded_by: str | None = None
    inherited: bool = False  # from the session that this one was forked from
    excerpt: str = ""


class HistoryPage(Struct):
    total: int
    offset: int
    entries: list[HistoryEntry]
    redo: str | None  # the undone entry that a redo would make again


class HistoryDetail(Struct):
    entry: HistoryEntry
    text: str  # the checkpoint, rewrite or pin, whole


def _row(now: Snapshot, edit: Edit) -> HistoryEntry:
    view, status = now.view, undo.status(now, edit)
    first, last = edit.extent() or (None, None)
    before, after = edit.tokens or (None, None)
    return HistoryEntry(
        id=edit.id,
        kind=edit.kind,
        state=status.state,
        time=edit.time,
        by=edit.by,
        subject=edit.subject(),
        first_turn=first,
        last_turn=last,
        undoable=status.undoable,
        tokens_before=before,
        tokens_after=after,
        superseded_by=status.under,
        inherited=edit.inherited,
        **asdict(edit.details(view, status)),
    )


def _sizes_around(session: Session, edit: Edit) -> tuple[int, int]:
    """Of an entry that is only in the log. Nobody recorded them, so the views just before and after are measured."""
    view = session.view
    seqs = [item.seq for item in edit.items(view)]
    before, after = (
        View(view.layout, view.edits.before(seq), view.settings, through=seq) for seq in (min(seqs) - 1, max(seqs))
    )
    return session.measure.total(before), session.measure.total(after)


def history(session: Session, offset: int = 0, limit: int | None = None) -> HistoryPage:
    """Newest first."""
    now = session.now
    entries = undo.entries(now)
    page = entries[offset:][:limit]
    rows = [_row(now, edit) for edit in page]
    asked = prompts(session, [row.first_turn for row in rows if row.first_turn])
    heads = []
    for edit, row in zip(page, rows, strict=True):
        if edit.id in now.view.landed and edit.id not in now.edits:
            row.tokens_before, row.tokens_after = _sizes_around(session, edit)
        if head := next((item for item in edit.items(now.view) if not item.empty), None):
            heads.append((row, head))
        else:
            row.excerpt = excerpt((not edit.IN_LOG and edit.words(now.view)) or asked.get(row.first_turn or 0, ""))
    for (row, _), gist in zip(heads, gists(session, [head for _, head in heads]), strict=True):
        row.excerpt = gist
    return HistoryPage(len(entries), offset, rows, next((each.target for each in undo.redoable(now)), None))


def detail(session: Session, name: str) -> HistoryDetail:
    edit = undo.find(session.now, name)
    return HistoryDetail(_row(session.now, edit), edit.words(session.view))


def originals(session: Session, name: str, offset: int, limit: int, chars: int | None = PAGE_CHARS) -> MessagePage:
    """The exact source messages, through earlier checkpoints and stubs, with no rewrite applied."""
    return page_of(session, undo.find(session.now, name).originals(session.view), offset, limit, chars)
