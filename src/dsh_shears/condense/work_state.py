"""How the work stands at the end of a range: what the agent was doing, and what it was waiting for.

A goal, a plan or a list can be given up without a trace, so only a recent one is stated, and each names its turn.
"""

from collections.abc import Iterator, Mapping, Sequence

from dsh_shears.condense.activity import RECENT_TURNS, error_line, unresolved
from dsh_shears.condense.quoting import Abbreviator, code, path_end, quoted
from dsh_shears.conversation.entry import CHECKPOINT, Entry
from dsh_shears.conversation.exchange import Exchange, unfolded
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.locale.words import Language

_MOST_FAILURES, _MOST_TASKS = 3, 20
_GOAL_CHARS, _LINE_CHARS = 1000, 200
PLAN_CHARS = 4000


def state(
    entries: Sequence[Entry],
    exchanges: Sequence[Exchange],
    language: Language,
    endings: Mapping[int, str],
    names: Abbreviator,
) -> list[str]:
    """The most needed line first."""
    calls = list(unfolded(exchanges))
    last = entries[-1]
    recent = [each for each in calls if each.turn > last.turn - RECENT_TURNS]
    plans = recent_plan(calls, last.turn)
    lines = [
        *([phrase("work.state.root", root=path_end(names.root, _LINE_CHARS))] if names.root else []),
        *_goal([each for each in recent if each.turn == last.turn]),
        *_ending(last, endings.get(last.turn, "")),
        *_waiting(calls, names),
        *_todos(recent),
        *_failures([each for each in exchanges if each.turn > last.turn - RECENT_TURNS], names),
        *(phrase("work.state.plan", turn=each.turn, text=quoted(each.written, PLAN_CHARS)) for each in plans),
    ]
    return [line.text(language) for line in lines]


def _goal(calls: Sequence[Exchange]) -> Iterator[Phrase]:
    """An active goal opens every turn, so one that the last turn does not mention was paused or cleared."""
    goals = [each for each in calls if each.kind == "goal" and each.status in ("running", "done")]
    if goals and goals[-1].status == "running":
        yield phrase("work.state.goal", turn=goals[-1].turn, text=quoted(goals[-1].target, _GOAL_CHARS))


def _ending(last: Entry, reason: str) -> Iterator[Phrase]:
    answered = last.message.role == "assistant" and all(block.type != "tool-call" for block in last.message.content)
    if reason not in ("", "completed"):
        yield phrase("work.state.stopped", turn=last.turn, reason=reason)
    elif not reason and not answered and last.nature != CHECKPOINT:
        yield phrase("work.state.under-way", turn=last.turn)


def _waiting(calls: Sequence[Exchange], names: Abbreviator) -> Iterator[Phrase]:
    for each in [each for each in calls if each.task and each.status == "running"][-_MOST_TASKS:]:
        what = names.command(each.target) if each.kind == "command" else quoted(each.target, _LINE_CHARS)
        if each.kind == "question":
            yield phrase("work.state.question", turn=each.turn, what=what)
        else:
            yield phrase("work.state.running", turn=each.turn, what=what, id=each.task)


def _todos(calls: Sequence[Exchange]) -> Iterator[Phrase]:
    for latest in [each for each in calls if each.kind == "todos" and each.status == "done"][-1:]:
        for todo in latest.todos:
            text = quoted(todo.text, _LINE_CHARS)
            yield phrase("work.state.doing" if todo.begun else "work.state.todo", turn=latest.turn, text=text)


def _failures(exchanges: Sequence[Exchange], names: Abbreviator) -> Iterator[Phrase]:
    changes = [each.seq for each in unfolded(exchanges) if each.kind == "change" and each.status == "done"]
    for call in unresolved(exchanges)[:_MOST_FAILURES]:
        what = names.command(call.target) if call.kind == "command" else code(f"{call.tool} {call.target}")
        key = "work.state.failed.changed" if changes and changes[-1] > call.seq else "work.state.failed"
        yield phrase(key, turn=call.turn, what=what, text=quoted(error_line(call), _LINE_CHARS))


def recent_plan(calls: Sequence[Exchange], last_turn: int) -> list[Exchange]:
    """The latest approved plan, or nothing."""
    plans = [each for each in calls if each.kind == "plan" and each.status == "done"]
    return [each for each in plans[-1:] if each.turn > last_turn - RECENT_TURNS]
