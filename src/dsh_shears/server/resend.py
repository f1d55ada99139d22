"""Carry out a retry: record it, so that the old attempt is gone before the new one begins, and have the host send."""

from contextlib import suppress
from functools import reduce

from dsh_shears.bridge import live, models
from dsh_shears.bridge.rpc import Caller
from dsh_shears.edits.retry import Retry, RetryRequest, background_to_send, message_to_send, retry_in
from dsh_shears.edits.undo import UndoRequest
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase
from dsh_shears.session.editing import carry_out, perform
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.session import Session

NEED_CONSENT = ("hides-changes", "stops-work", "stays")  # cautions


def retry(session: Session, call: Caller, by: str, request: RetryRequest) -> Outcome:
    """If we die between the two steps, the retry lapses at the next prompt and the old attempt is read again."""
    if not request.dry:
        if session.running is None:
            raise ShearsError("busy", "closed")
        session.require_idle()
    preview = perform(session, request) if request.dry else carry_out(session, request.plan, dry=True)
    _require_fit_model(session, call, request)
    if request.dry:
        return preview
    if not request.anyway and (
        reasons := [preview.cautions[code] for code in NEED_CONSENT if code in preview.cautions]
    ):
        changes = reduce(lambda one, other: phrase("caution.both", one=one, other=other), reasons)
        raise ShearsError("files-changed" if "hides-changes" in preview.cautions else "work-remains", changes=changes)
    outcome = live.committed(session, call, by, lambda: perform(session, request))
    edit = retry_in(session.edits[outcome.id or ""])
    try:
        background, message = background_to_send(session.view, edit), message_to_send(session.now, edit)
        stop = _to_stop(session, edit)
        call.do("prompt", sessionId=session.id, turn=edit.turn, background=background, message=message, **stop)
    except ShearsError:
        with suppress(ShearsError):  # another prompt came first, so it lapses by itself
            perform(session, UndoRequest(id=edit.id))
        raise
    return outcome


def _require_fit_model(session: Session, call: Caller, request: RetryRequest) -> None:
    """The host checks this for a prompt that a person sends, and not for ours."""
    edit, route = retry_in(request.plan(session.now).edit), session.log.route
    send = message_to_send(session.now, edit)
    assert send.seq is not None
    logged = enumerate(session.log.messages([send.seq])[0].content)
    image = any(block.type == "image" and (send.content is None or at in send.content) for at, block in logged)
    if image and route and not (model := models.described(call, route)).takes_images:
        raise ShearsError("no-route", "images", model=model.id)


def _to_stop(session: Session, retry: Retry) -> dict[str, list[str]]:
    """Those that have ended are listed too, since their last words may still be waiting to be read."""
    turns = [turn for turn in session.view.questions[retry.first].turns if turn > session.log.inherited_turn]
    tasks = [task for task in session.log.tasks if task.turn in turns]
    return {f"{kind}s": [task.id for task in tasks if task.kind == kind] for kind in ("subagent", "job")}
