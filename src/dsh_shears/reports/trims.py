"""What a trim would do now, and the digest of a whole session. Neither changes anything."""

from contextlib import nullcontext

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.condense.digest import Size
from dsh_shears.edits.trim import TrimRequest, latest_trim
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Failure
from dsh_shears.locale.words import render
from dsh_shears.session.editing import price
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.session import Session
from dsh_shears.view import sources
from dsh_shears.view.trimming import default_size, digest_of, note_blocks
from dsh_shears.view.unlocked import Unlocked


class TrimStatus(Struct):
    tokens: int
    window: int | None
    busy: bool
    modes: dict[str, Outcome | None]  # "normal" and "deep", dry; None where `refusals` says why not
    refusals: dict[str, Failure]
    undo: str | None  # the latest trim, while it can be undone


def trim_status(session: Session, unlocked: Unlocked = nullcontext) -> TrimStatus:
    """The panel asks as it opens, and two digests of a long story take seconds."""
    view, latest = session.view, latest_trim(session.now)
    status = TrimStatus(session.measure.total(view), session.log.window, bool(session.running), {}, {}, latest)
    for request in TrimRequest(mode="normal"), TrimRequest(mode="deep"):
        mode = str(request.mode)
        try:
            status.modes[mode] = price(session, request.plan(replace(session.now, unlocked=unlocked)))
        except ShearsError as error:
            status.modes[mode], status.refusals[mode] = None, Failure.of(error)
    return status


def digest(session: Session, through_seq: int | None = None, max_chars: int | None = None, *, pins: bool = True) -> str:
    """The text of a hand-off: its first page, the digest, then notes and pins as far as they fit.

    Within `max_chars` it is the digest that a trim would make. Its reader has no recall tool.
    """
    view = session.view
    if through_seq is not None and not 0 <= through_seq <= session.log.last_seq:
        raise ShearsError("invalid-range", "seq", seq=through_seq, last=session.log.last_seq)
    items = [item for item in view.items if through_seq is None or item.is_checkpoint or item.origin <= through_seq]
    blocks = [view.text(block) for block in note_blocks(view, sources.carried_notes(view, items))]
    if pins and (sent := [view.pins[item.id].text for item in view.shown if item.is_pin]):
        blocks += [render(view.language, "model.pins"), *sent]
    notes = "".join(f"\n\n{block}" for block in blocks)
    if max_chars and len(notes) > max_chars // 2:
        notes = ""
    size = Size(max_chars - len(notes)) if max_chars else default_size(view, items, replacing=False)
    made = digest_of(view, items, size, through_seq, handoff=not max_chars, recall=False)
    return view.text("\n\n".join(filter(None, (made.page, made.text)))) + notes
