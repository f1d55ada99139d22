"""Two answers of a session, side by side."""

from typing import Literal

from msgspec import Struct

from dsh_shears.compare.align import Row, Stats, compare_texts
from dsh_shears.compare.pairing import repeated_questions, same_question
from dsh_shears.conversation.item import Item
from dsh_shears.reports.turns import TurnState, excerpt, item_state, prompts
from dsh_shears.session.session import Session
from dsh_shears.view.lookup import message_of_turn

MetricName = Literal["duration", "model", "tokens", "cache_reads", "tool_calls"]
READ: tuple[TurnState, ...] = ("kept", "rewritten", "shrunk")


class AnswerRow(Struct):
    turn: int
    message_id: str
    question: str
    excerpt: str
    state: TurnState


class Answers(Struct):
    answers: list[AnswerRow]
    pairs: list[tuple[int, int]]  # turns that asked the same question, newest first


class Metric(Struct):
    name: MetricName  # duration is in milliseconds
    a: int | str | None  # None reads "unavailable"
    b: int | str | None
    larger: Literal["a", "b"] | None
    by: int | None


class Comparison(Struct):
    a: AnswerRow
    b: AnswerRow
    stats: Stats
    rows: list[Row]
    metrics: list[Metric]
    same_question: bool
    can_keep_one: bool  # dropping either turn leaves the model with the other answer to the same question


def _row(session: Session, item: Item, question: str, text: str) -> AnswerRow:
    return AnswerRow(item.turn, item.id, excerpt(question), excerpt(text), item_state(session.view, item))


def repeated(session: Session, asked: dict[int, str]) -> list[tuple[int, int]]:
    """Pairs of turns with one question, while the model still reads both."""
    view = session.view
    hidden = view.dropped.keys() | view.covering.keys()
    return repeated_questions({turn: text for turn, text in asked.items() if turn not in hidden})


def answers(session: Session) -> Answers:
    view = session.view
    last = {
        node.turn: view.edited(view.layout.item(node.seq))
        for node in session.log.nodes.values()
        if node.role == "assistant" and not node.empty and node.turn != session.answering
    }
    asked = prompts(session, list(last))
    items = list(last.values())
    rows = [
        _row(session, item, asked.get(item.turn, ""), message.text)
        for item, message in zip(items, session.view.messages(items), strict=True)
        if message.text.strip()
    ]
    return Answers(rows, repeated(session, {row.turn: asked.get(row.turn, "") for row in rows}))


def _figures(session: Session, number: int) -> dict[MetricName, int | str | None]:
    turn = session.log.turns[number]
    nodes = [node for node in session.log.nodes.values() if node.turn == number and node.role == "assistant"]
    usages = [node.usage for node in nodes if node.usage]
    complete = len(usages) == len(nodes)
    return {
        "duration": None if turn.ended is None else turn.ended - turn.started,
        "model": nodes[-1].model or None,
        "tokens": sum(usage.output_tokens for usage in usages) if complete else None,
        "cache_reads": sum(usage.cache_read_tokens for usage in usages) if complete else None,
        "tool_calls": sum(node.calls for node in nodes),
    }


def compare(session: Session, a: int, b: int) -> Comparison:
    items = [session.view.edited(message_of_turn(session.view, turn)) for turn in (a, b)]
    texts = [message.text for message in session.view.messages(items)]
    asked = prompts(session, [a, b])
    left, right = (_row(session, item, asked.get(item.turn, ""), text) for item, text in zip(items, texts, strict=True))
    metrics = []
    others = _figures(session, b)
    for name, mine in _figures(session, a).items():
        metric = Metric(name, mine, other := others[name], None, None)
        if isinstance(mine, int) and isinstance(other, int) and mine != other:
            metric.larger, metric.by = "a" if mine > other else "b", abs(mine - other)
        metrics.append(metric)
    alignment = compare_texts(*texts)
    same = a != b and same_question(asked.get(a, ""), asked.get(b, ""))
    return Comparison(
        a=left,
        b=right,
        stats=alignment.stats,
        rows=alignment.rows,
        metrics=metrics,
        same_question=same,
        can_keep_one=same and left.state in READ and right.state in READ,
    )
