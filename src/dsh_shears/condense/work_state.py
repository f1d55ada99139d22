"""How the work stands at the end of a range: what the agent was doing, and what it was waiting for.

A goal, a plan or a list can be given up without a trace, so only a recent one is stated, and each names its turn.
"""

import re
from collections.abc import Iterator, Sequence

from dsh_shears.condense.activity import error_line, only_looks, unresolved, went_wrong
from dsh_shears.condense.quoting import code, command_line, quoted
from dsh_shears.conversation.entry import CHECKPOINT, PROMPT, Entry
from dsh_shears.conversation.exchange import Exchange, unfolded
from dsh_shears.locale.phrase import Phrase, phrase

_MOST_FAILURES, _MOST_TASKS = 3, 20
_GOAL_CHARS, _LINE_CHARS = 1000, 200
PLAN_CHARS = 4000
RECENT_TURNS = 5  # what is older may have been given up or got round, with no trace of that
_GO_ON = re.compile(
    r"(?:please |请)?(?:continue|go on|carry on|keep going|(?:继续|接着)[做干写]?吧?)\W*$", re.IGNORECASE
)


def state(entries: Sequence[Entry], calls: Sequence[Exchange], failed: Sequence[Exchange], ending: str) -> list[Phrase]:
    """The most needed line first. `ending` is the last turn's end reason, if it has ended."""
    last = entries[-1]
    plans = recent_plan(calls, last.turn)
    return [
        *_ending(last, ending),
        *_failures(failed, calls),
        *_waiting(calls),
        *_todos([each for each in calls if each.turn > last.turn - RECENT_TURNS]),
        *(phrase("work.state.plan", turn=each.turn, text=quoted(each.written, PLAN_CHARS)) for each in plans),
    ]


def open_failures(entries: Sequence[Entry], exchanges: Sequence[Exchange], ending: str) -> list[Exchange]:
    """The failures that stand, and that nobody has had a say on.

    People and agents get round a failure in ways that no call shows. So once the user has spoken again, or the agent
    has closed its turn on a command that worked, it is for their words to tell what became of it.
    """
    since = max(
        (each.seq for each in entries if each.nature == PROMPT and not _GO_ON.match(each.message.text)), default=0
    )
    calls = [each for each in exchanges if each.seq > since and each.turn > entries[-1].turn - RECENT_TURNS]
    commands = [each for each in unfolded(calls) if each.kind == "command" and not only_looks(each)]
    return [] if ending == "completed" and commands and succeeded(commands[-1]) else unresolved(calls)[:_MOST_FAILURES]


def succeeded(call: Exchange) -> bool:
    """Whether it changed a file, or ran a command that does more than look, with no error."""
    return call.kind in ("change", "command") and call.status == "done" and not (only_looks(call) or went_wrong(call))


def goal(calls: Sequence[Exchange], last_turn: int) -> Iterator[Phrase]:
    """An active goal opens every turn, so one that the last turn does not mention was paused or cleared."""
    goals = [
        each for each in calls if each.turn == last_turn and each.kind == "goal" and each.status in ("running", "done")
    ]
    if goals and goals[-1].status == "running":
        yield phrase("work.state.goal", turn=goals[-1].turn, text=quoted(goals[-1].target, _GOAL_CHARS))


def _ending(last: Entry, reason: str) -> Iterator[Phrase]:
    answered = last.message.role == "assistant" and all(block.type != "tool-call" for block in last.message.content)
    if reason not in ("", "completed"):
        yield phrase("work.state.stopped", turn=last.turn, reason=reason)
    elif not reason and not answered and last.nature != CHECKPOINT:
        yield phrase("work.state.under-way", turn=last.turn)


def _waiting(calls: Sequence[Exchange]) -> Iterator[Phrase]:
    for each in [each for each in calls if each.task and each.status == "running"][-_MOST_TASKS:]:
        what = command_line(each.target) if each.kind == "command" else quoted(each.target, _LINE_CHARS)
        if each.kind == "question":
            yield phrase("work.state.question", turn=each.turn, what=what)
        else:
            yield phrase("work.state.running", turn=each.turn, what=what, id=each.task)


def _todos(calls: Sequence[Exchange]) -> Iterator[Phrase]:
    for latest in [each for each in calls if each.kind == "todos" and each.status == "done"][-1:]:
        for todo in latest.todos:
            text = quoted(todo.text, _LINE_CHARS)
            yield phrase("work.state.doing" if todo.begun else "work.state.todo", turn=latest.turn, text=text)


def _failures(failed: Sequence[Exchange], calls: Sequence[Exchange]) -> Iterator[Phrase]:
    changes = [each.seq for each in calls if each.kind == "change" and each.status == "done"]
    for call in failed:
        what = command_line(call.target) if call.kind == "command" else code(f"{call.tool} {call.target}")
        key = "work.state.failed.changed" if changes and changes[-1] > call.seq else "work.state.failed"
        yield phrase(key, turn=call.turn, what=what, text=quoted(error_line(call), _LINE_CHARS))


def recent_plan(calls: Sequence[Exchange], last_turn: int) -> list[Exchange]:
    """The latest approved plan, or nothing."""
    plans = [each for each in calls if each.kind == "plan" and each.status == "done"]
    return [each for each in plans[-1:] if each.turn > last_turn - RECENT_TURNS]
