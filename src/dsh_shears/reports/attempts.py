"""The attempts at each question that was asked again."""

from typing import Literal

from msgspec import Struct

from dsh_shears.edits.edit import logged
from dsh_shears.edits.retry import latest_question
from dsh_shears.reports.comparing import answers
from dsh_shears.session.session import Session
from dsh_shears.view.view import View

AttemptState = Literal["read", "aside", "dropped", "omitted", "trimmed", "summarized"]


class Attempts(Struct):
    """The turns that answered one question."""

    turns: list[int]
    chosen: int  # none of them while a new attempt is on its way
    failed: list[int]  # those with no answer


class AttemptRow(Struct):
    turn: int
    number: int  # its place among the attempts at its question, from 1
    of: int
    state: AttemptState
    excerpt: str  # of its answer; empty if it has none


def questions(view: View) -> list[Attempts]:
    return [
        Attempts(each.turns, each.chosen, [turn for turn in each.turns if turn in view.log.unanswered])
        for each in view.questions.values()
        if len(each.turns) > 1 or each.awaited
    ]


def attempts(session: Session) -> list[AttemptRow]:
    view, rows = session.view, {row.turn: row for row in answers(session).answers}

    def state(turn: int) -> AttemptState:
        """Of a chosen attempt. A checkpoint may stand in the place of its answer."""
        if turn in view.dropped:
            return "dropped"
        covered = rows[turn].state if turn in rows else None
        return covered if covered in ("omitted", "trimmed", "summarized") else "read"

    return [
        AttemptRow(
            turn=turn,
            number=number,
            of=len(question.turns),
            state=state(turn) if turn == question.chosen else "aside",
            excerpt=rows[turn].excerpt if turn in rows else "",
        )
        for question in questions(view)
        for number, turn in enumerate(question.turns, 1)
    ]


def retryable(view: View) -> dict[int, list[str]]:
    """For each attempt at the latest question, the id of its prompt and then those of its answers."""
    question = latest_question(view)
    found: dict[int, list[str]] = {}
    for item in logged(view, turns=question.turns) if question and view.log.header.origin != "subagent" else ():
        if item.is_prompt:
            found.setdefault(item.turn, [item.id])
        elif item.role == "assistant" and item.turn in found:
            found[item.turn].append(item.id)
    return found
