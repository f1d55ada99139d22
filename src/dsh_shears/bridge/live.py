"""A session as the running host holds it: bring the log up to date, and have the host write what is pending."""

from collections.abc import Callable, Sequence

from dsh_shears.bridge.rpc import Caller
from dsh_shears.dsh.pressure import Pressure
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace
from dsh_shears.view.keys import range_index


def open_live(workspace: Workspace, call: Caller, session_id: str, *, resume: bool = False) -> Session:
    """`resume` has the host load a cold session, which closes any turn that a crash left open."""
    status = call.ask("flush", str, sessionId=session_id)
    session = workspace.by_id(session_id)
    if status == "cold" and resume:
        status = call.ask("flush", str, sessionId=session_id, resume=True)
        session.refresh()
    session.running = _running(status)
    return session


def sync(session: Session, call: Caller) -> None:
    session.running = _running(call.ask("flush", str, sessionId=session.id))
    session.refresh()


def _running(status: str) -> bool | None:
    return None if status == "cold" else status == "running"


def measure_host(session: Session, call: Caller) -> Pressure:
    return call.ask("pressure", Pressure, sessionId=session.id)


def append(session: Session, call: Caller, swaps: Sequence[object], turn: int | None) -> None:
    """The bridge refuses if any message was logged after the last one that we planned on."""
    last = session.log.last_node
    call.do("append", sessionId=session.id, swaps=swaps, lastNode=last, turn=turn)
    session.refresh()
    if session.log.last_node == last:
        raise ShearsError("not-saved", "unseen")


def commit(session: Session, call: Caller, turn: int | None = None) -> None:
    """Write all that can be written now: between two steps of `turn`, or else while the session is idle."""
    while swaps := session.host.next_swaps(session.view, in_turn=turn is not None):
        append(session, call, swaps, turn)
    session.tidy()


def committed(session: Session, call: Caller, by: str, edit: Callable[[], Outcome]) -> Outcome:
    """Make an edit, write it to the log if the session is idle, and report how far that got."""
    writable = session.running is not None and not session.host.log_refusal
    session.by, session.policy = by, measure_host(session, call).policy if writable else session.policy
    outcome = edit()
    if outcome.id is None or session.running or not writable:
        return outcome
    try:
        commit(session, call)
    except ShearsError as error:
        if error.code == "not-saved":
            outcome.landed = outcome.ranges
            outcome.warn("not-saved", phrase("caution.not-saved", cause=Phrase(error.key, error.details)))
            return outcome
        outcome.warn("not-committed", phrase("caution.not-committed", cause=Phrase(error.key, error.details)))
        sync(session, call)
    if outcome.state == "pending" and (made := session.view.layout.made.get(outcome.id)):
        outcome.state = "active"
        outcome.landed = len({range_index(item.group) for item in made if item.is_checkpoint and not item.empty})
        if outcome.landed < outcome.ranges:
            outcome.warn("partly-applied", phrase("caution.partly-applied", landed=outcome.landed, n=outcome.ranges))
    elif outcome.state == "pending" and outcome.id not in session.view.pending:
        raise ShearsError("changed", "written")
    return outcome
