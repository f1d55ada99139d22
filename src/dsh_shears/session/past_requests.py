"""A session's past requests. Each is known by the answer that it got."""

from bisect import bisect_left

from dsh_shears.conversation.model import Node
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session.session import Session
from dsh_shears.view.measure import Measure
from dsh_shears.view.view import View


def answers(session: Session) -> list[Node]:
    """One for each request that was answered, if only in part."""
    return [node for node in session.log.nodes.values() if node.role == "assistant"]


def answer_at(session: Session, seq: int | None) -> Node:
    """The answer with this seq, or the latest."""
    found = answers(session)
    if not found:
        raise ShearsError("target-not-found", "no-requests")
    at = len(found) - 1 if seq is None else bisect_left(found, seq, key=lambda node: node.seq)
    if seq is not None and (at == len(found) or found[at].seq != seq):
        near = [node.seq for node in found[max(0, at - 1) : at + 1]]
        raise ShearsError("target-not-found", "request", seq=seq, near=near)
    return found[at]


def view_sent(session: Session, answer: Node) -> View:
    return session.view.sent(answer, session.workspace.settings_at(answer.asked_time))


def measured(session: Session, at: int | None) -> tuple[View, Measure]:
    """The request whose answer has this seq, or else the next one."""
    if at is None:
        return session.view, session.measure
    answer = answer_at(session, at)
    view = view_sent(session, answer)
    return view, Measure.of_answer(view, answer)
