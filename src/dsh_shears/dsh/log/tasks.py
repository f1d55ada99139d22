"""Work that a turn begins and that can outlive it, as far as the session's own log tells."""

import re
from collections.abc import Iterable
from typing import Any

from dsh_shears.conversation.model import Message, Task, TaskKind, Turn
from dsh_shears.dsh.calls import json_object, kind_of
from dsh_shears.dsh.log import events

TOOLS = frozenset(("send_message", "schedule_create", "schedule_update", "schedule_delete"))  # that `called` reads
_LAST_REMINDER = re.compile(r'^schedule_id_json: "(.*)"$', re.MULTILINE)  # one that recurs is worded otherwise


class TaskTracker:
    def __init__(self) -> None:
        self.all: list[Task] = []
        self.turn = Turn(0, 0)  # the latest
        self._latest: dict[str, Task] = {}
        self._teammates: dict[str, str] = {}  # ids by name
        self._workflows: dict[str, Turn] = {}  # those that run in the background, by job

    def _begin(self, kind: TaskKind, name: str, label: str, turn: Turn | None = None) -> None:
        turn = turn or self.turn
        if earlier := self._latest.get(name):
            earlier.over, earlier.until = True, turn.started
        self._latest[name] = Task(kind, name, label, turn.number, turn.started)
        self.all.append(self._latest[name])

    def _end(self, name: str) -> None:
        self._workflows.pop(name, None)
        if task := self._latest.get(name):
            task.over = True

    def resume(self, *, forked: bool) -> None:
        """A fork has its parent's goal, and not its schedules."""
        for task in self._latest.values():
            if not task.stays or (forked and task.kind == "schedule"):
                self._end(task.id)

    def subagent(self, child: events.Child, running_tools: Iterable[str]) -> None:
        """One that no call is waiting for belongs to a workflow, which an earlier turn may have begun."""
        called = any(kind_of(tool) in ("delegation", "program") for tool in running_tools)
        turn = None if called else next(reversed(self._workflows.values()), None)
        self._begin("subagent", str(child.child_id), str(child.label or ""), turn)

    def take(self, data: events.Data) -> None:
        match data:
            case events.Inbox():
                self._inbox(data)
            case events.Teammate():
                self._teammates[data.member.name] = data.member.id
            case events.Job() if data.status:
                self._end(data.job_id)
            case events.Job():
                if data.kind == "workflow":
                    self._workflows[data.job_id] = self.turn
                self._begin("job", data.job_id, data.label)
            case events.GoalChange(goal=None | events.Goal(phase="complete")):
                self._end("goal")
            case events.GoalChange(goal=events.Goal(phase="active") as goal) if self.turn.ended is None:
                self._begin("goal", "goal", goal.objective)

    def _inbox(self, data: events.Inbox) -> None:
        """News is put here as it happens, and may wait long for a turn to read it."""
        for message in data.inserted:
            if message.source.kind == "subagent-settled":
                self._end(str(message.source.sender_session_id))
            elif message.source.kind == "schedule" and (fired := _LAST_REMINDER.search(message.text)):
                self._end(fired[1])

    def called(self, tool: str, arguments: dict[str, Any], result: Message) -> None:
        if tool == "send_message":
            name = self._teammates.get(str(arguments.get("target"))) or str(arguments.get("agent_id"))
            if (child := self._latest.get(name)) and child.over:
                self._begin("subagent", name, child.label)
        elif tool == "schedule_delete":
            self._end(str(arguments.get("id")))
        elif "title" in (schedule := json_object(result.text)):
            self._begin("schedule", str(schedule.get("id")), str(schedule["title"]))
