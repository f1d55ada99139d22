"""What some turns set going: the tasks that have not ended, and what their subagents did, from those agents' logs."""

from collections.abc import Container
from functools import lru_cache
from math import inf
from pathlib import Path

from msgspec import Struct

from dsh_shears.conversation.exchange import Exchange, unfolded
from dsh_shears.conversation.model import Task
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session.host import Host
from dsh_shears.session.session import Session
from dsh_shears.view import content
from dsh_shears.view.layout import Layout

REMEMBERED_LOGS = 64


class Delegated(Struct):
    tasks: list[Task] = []  # those that go on, each before its descendants
    work: list[Exchange] = []  # the changes and commands of the subagents, without their text


class _Child(Struct):
    answering: bool
    tasks: list[Task]
    work: list[tuple[int, Exchange]]  # each with its time


def delegated(session: Session, turns: Container[int]) -> Delegated:
    found, log = Delegated(), session.log

    def follow(task: Task, ancestors: set[str], *, cut_off: bool) -> None:
        """A subagent's own log says best whether it still works, unless the host was restarted beneath it."""
        child = _child(session, task.id) if task.kind == "subagent" and task.id not in ancestors else None
        place, going_on = len(found.tasks), not task.over
        if child:
            found.work += [each for time, each in child.work if task.since <= time < task.until]
            for each in child.tasks:
                if task.since <= each.since < task.until and not each.stays:
                    follow(each, {*ancestors, task.id}, cut_off=cut_off)
            going_on = task.until == inf and (child.answering or len(found.tasks) > place)
        if going_on and not cut_off:
            found.tasks.insert(place, task)

    for task in log.tasks:
        if task.turn in turns:
            follow(task, {session.id}, cut_off=task.turn <= log.resumed_turn and not task.stays)
    return found


def _child(session: Session, name: str) -> _Child | None:
    """None if another program ran it, or if its log cannot be read or says nothing yet."""
    try:
        return _read(session.host, *session.log_beside(name))
    except (ShearsError, OSError):
        return None


@lru_cache(maxsize=REMEMBERED_LOGS)
def _read(host: Host, path: Path, size: int, modified: int) -> _Child | None:
    log = host.open(path)
    layout = Layout(log)
    own = [node for node in log.nodes.values() if node.seq > log.inherited_seq and not node.replaces]
    entries = content.entries(log, [layout.item(node.seq) for node in own if node.calls or node.role == "tool"])
    work = [
        (log.nodes[each.seq].time, Exchange(each.tool, each.kind, each.target, {}, each.seq, each.turn))
        for each in unfolded(log.exchanges(entries))
        if each.kind == "command" or (each.kind == "change" and not each.failed)
    ]
    return _Child(answering=log.open_turn is not None, tasks=log.tasks, work=work) if own else None
