"""Pair the host's tool calls with their results and its notices, and tell how each piece of work ended.

The host reports a command's non-zero exit as a marker at the end of an ordinary result, not as an error. Work that
goes on in the background ends in a later result or notice, which names it by an id.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from dsh_shears.conversation.entry import PROMPT, Entry
from dsh_shears.conversation.exchange import Exchange, Kind, Status
from dsh_shears.conversation.model import Block, Message, filtered
from dsh_shears.dsh.calls import called, json_object, objects
from dsh_shears.dsh.kinds import PASSING
from dsh_shears.dsh.log import events

Lines = Callable[[list[int]], Iterable[tuple[int, bytes]]]  # the log's lines for these seqs, in order

_FAILED = re.compile(
    r"^\[(?:(?:exit code:|Command finished with exit code|shell exited: code) -?[1-9]|(?:shell )?killed by signal"
    r"|timed out after|Command timed out|status: failed|status: \w+, exit code: -?[1-9]|sandbox: file access denied)",
    re.MULTILINE,
)
_STOPPED = re.compile(r"^\[stopped: |\A(?:Error: )?(?:tool call|Command) aborted", re.MULTILINE)
_STARTED = re.compile(
    r'\A(?:started (?:background job|subagent) |workflow ".*" started in the background as job )([\w:-]+)'
    r"|^\[still running after \d+ms; moved to background job ([\w:-]+)\]",
    re.MULTILINE,
)
_JOB_STATUS = re.compile(r"\[status: (\w+)(?:, (exit code: -?[1-9])?)?")
_JOB_STATES: dict[str, Status] = {"completed": "done", "failed": "failed", "killed": "stopped", "stopping": "stopped"}
_JOB_NOTICE = re.compile(r"background job ([\w:-]+)")
_SETTLED = re.compile(r"Background subagent (\S+) (finished|was stopped)?")
_RELAYED = re.compile(r"(?:Agent (\S+) sent a message: |Team message from (\S+):)")
_SETTLED_FRAME = re.compile(r"\ABackground subagent \S+ | and will do no further work .*(?=\.)|\nIts closing message:")
_FEEDBACK = re.compile(r"The user chose to keep planning; their feedback: (.*)", re.DOTALL)
_JSON_STRING = r'("(?:[^"\\]|\\.)*+")'
_OBJECTIVE = re.compile(f"^Objective: {_JSON_STRING}", re.MULTILINE)
_REMINDER = re.compile(f'reminder_prompt(?:_json: |":){_JSON_STRING}')
_TAIL = 600  # characters at the end of a result that hold the host's markers


def exchanges(entries: Sequence[Entry], lines: Lines = lambda seqs: ()) -> list[Exchange]:
    """Every call and notice, in order. A result answers the latest call with its id, as some providers reuse ids."""
    found: list[Exchange] = []
    waiting: dict[str, Exchange] = {}
    answered: list[Exchange] = []  # in the order of their results
    spoken_in = None  # the turn of the latest prompt or answer
    for entry in entries:
        message = entry.message
        if message.role == "assistant":
            for block in message.content:
                if block.type == "tool-call":
                    waiting[block.id] = called(block.name, json_object(block.arguments), seq=entry.seq, turn=entry.turn)
                    found.append(waiting[block.id])
        elif message.role == "tool":
            if exchange := waiting.pop(message.tool_call_id, None):
                exchange.result = entry
                answered.append(exchange)
        elif notice := _notice(entry, without_prompt=spoken_in != entry.turn or entry.step > 1):
            found.append(notice)
            answered.append(notice)
        if entry.nature in (PROMPT, "request", "report") or message.role == "assistant":
            spoken_in = entry.turn
    _add_dispatches([each for each in answered if each.kind == "program"], lines)
    outcomes = _Outcomes()
    for exchange in answered:
        outcomes.read(exchange)
    return found


def _notice(entry: Entry, *, without_prompt: bool) -> Exchange | None:
    """A message of an unknown source counts unless it came with a prompt, as a plugin's memories and lore do."""
    kind: Kind
    if entry.nature == "request":
        kind = "goal" if entry.source == "goal" else "request"
    elif entry.nature == "report":
        kind = "poll" if entry.source == "tool-jobs" else "report"
    elif entry.nature == "context" and without_prompt and entry.source not in PASSING:
        kind = "report"
    else:
        return None
    return Exchange(entry.source, kind, "", {}, seq=entry.seq, turn=entry.turn, result=entry, status="done")


def _add_dispatches(programs: list[Exchange], lines: Lines) -> None:
    """The calls of a program are logged between its own call and its result."""
    results = [(program, program.result) for program in programs if program.result]
    by_place = {
        (seq, result.message.tool_call_id): (program, result)
        for program, result in results
        for seq in range(program.seq + 1, result.seq)
    }
    for seq, line in lines(sorted({seq for seq, _ in by_place})):
        if events.identify(line)[0] == b"tool/ptc-dispatch":
            data = events.read(b"tool/ptc-dispatch", line).data
            if place := by_place.get((seq, data.root_call_id)):
                program, result = place
                asked = filtered(Block("tool-call", arguments=json.dumps(data.arguments)), result.filters)
                content = [filtered(block, result.filters) for block in data.content]
                call = called(data.name, json_object(asked.arguments), seq=program.seq, turn=program.turn)
                call.result = replace(result, message=Message("tool", content, is_error=data.is_error))
                program.inner = [*program.inner, call]
                program.copies |= call.copies


class _Outcomes:
    """Reads results and notices in order, and carries what they say back to the work that they concern."""

    def __init__(self) -> None:
        self._tasks: dict[str, Exchange] = {}
        self._objective = ""

    def read(self, exchange: Exchange) -> None:
        if not exchange.result:
            return
        message = exchange.result.message
        if message.role == "tool":
            self._result(exchange, message)
        else:
            self._notice(exchange, message.text)
        for inner in exchange.inner:
            inner.result = inner.result or exchange.result
            self.read(inner)

    def _result(self, call: Exchange, message: Message) -> None:
        text = message.text
        marked = call.kind in ("command", "other")
        if (marked or message.is_error) and _STOPPED.search(text[-_TAIL:]):
            call.status = "stopped"
        elif message.is_error or (marked and _FAILED.search(text[-_TAIL:])):
            call.status = "failed"
        else:
            call.status = "done"
        if call.kind == "plan":
            call.said = f"{call.target} → {feedback[1]}" if (feedback := _FEEDBACK.search(text)) else ""
            call.status = "done" if text.startswith("Plan approved") else "stopped"
        elif message.is_error:
            return
        elif call.kind == "question":
            self._answer(call, json_object(text))
        elif call.kind == "goal":
            goal = json_object(text).get("goal")
            if isinstance(goal, dict):
                call.target = str(goal.get("objective", ""))
                call.status = "running" if goal.get("phase") == "active" else "done"
        elif call.tool == "spawn_teammate":
            call.task = str(call.arguments.get("name", ""))  # a teammate has no end
        elif call.kind in ("command", "delegation") and (started := _STARTED.search(text[-_TAIL:])):
            self._start(call, started[1] or started[2])
        elif call.tool in ("job_output", "job_kill"):
            self._job(call, str(call.arguments.get("job_id")), text)
        elif call.tool in ("send_message", "interrupt_agent") and (
            child := self._tasks.get(str(call.arguments.get("agent_id")))
        ):
            child.status = "running" if call.tool == "send_message" else "stopped"

    def _notice(self, notice: Exchange, text: str) -> None:
        if notice.kind == "goal":
            notice.target, notice.status = "\n".join(_strings(_OBJECTIVE, text)) or text, "running"
            notice.said = notice.target if notice.target != self._objective else ""  # every round repeats it
            self._objective = notice.target
        elif notice.tool == "schedule":
            notice.said = "\n".join(_strings(_REMINDER, text)) or text
        elif notice.kind == "request":
            reply = json_object(text)
            notice.said = _answers(reply.get("questions"), reply.get("answers")) or text
            if question := self._tasks.get(str(reply.get("callId"))):
                question.status = "done"
        elif notice.kind == "poll":
            if job := _JOB_NOTICE.match(text):
                self._job(notice, job[1], text)
        elif settled := _SETTLED.match(text):
            notice.task, notice.later = settled[1], _SETTLED_FRAME.sub("", text)
            if child := self._tasks.get(settled[1]):
                child.status = "done" if settled[2] == "finished" else "stopped" if settled[2] else "failed"
        elif relayed := _RELAYED.match(text):
            notice.task, notice.later = relayed[1] or relayed[2], text[relayed.end() :]

    def _start(self, call: Exchange, task: str) -> None:
        call.task, call.status = task, "running"
        self._tasks[task] = call

    def _answer(self, question: Exchange, value: dict[str, Any]) -> None:
        if value.get("pending"):
            self._start(question, str(value.get("callId")))
        else:
            question.said = _answers(question.arguments.get("questions"), value.get("answers")) or question.output

    def _job(self, news: Exchange, task: str, text: str) -> None:
        job = self._tasks.get(task)
        if job is None:
            return
        news.kind = "poll"
        if statuses := list(_JOB_STATUS.finditer(text[-_TAIL:])):
            last = statuses[-1]
            job.status = "failed" if last[2] else _JOB_STATES.get(last[1], "running")
            if news.tool == "job_output":
                job.later += f"{text}\n"
                news.kind = "report" if job.kind == "delegation" and job.status == "done" else "poll"
            elif not job.later:
                job.later = text[-_TAIL:][last.start() :].partition("]")[0] + "]\n"
        elif news.tool == "job_kill":
            job.status = "stopped"


def _strings(pattern: re.Pattern[str], text: str) -> list[str]:
    with suppress(ValueError):
        return [json.loads(quoted) for quoted in pattern.findall(text)]
    return []


def _answers(questions: object, answers: object) -> str:
    """A line for each answer: the question, the options chosen and what the user typed."""
    asked = {str(each.get("id")): each.get("question", "") for each in objects(questions)}
    lines = []
    for answer in objects(answers):
        selected = answer.get("selected")
        words = [*(selected if isinstance(selected, list) else ()), answer.get("custom")]
        lines.append(f"{asked.get(str(answer.get('id')), '')} → {'; '.join(map(str, filter(None, words))) or '—'}")
    return "\n".join(lines)
