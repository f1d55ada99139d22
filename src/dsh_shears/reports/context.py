"""What fills the next request or a past one, by kind of content."""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest

from msgspec import Struct

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Usage
from dsh_shears.reports.turns import TurnRow, excerpt, prompts, turns
from dsh_shears.session import past_requests
from dsh_shears.session.session import Session
from dsh_shears.view.measure import Measure, last_reported
from dsh_shears.view.view import View

LARGEST = 5
PARTS = (
    *("instructions", "user_messages", "answers", "reasoning", "tool_output", "tool_arguments"),
    *("tool_definitions", "attachments", "checkpoints", "reminders", "pins"),
)


class ToolResultRow(Struct):
    seq: int
    turn: int
    tool: str
    target: str
    tokens: int


class Reported(Struct):
    """The last request as the provider counted it. `input` is uncached + cache read + cache write."""

    turn: int
    input: int
    usage: Usage


class ContextReport(Struct):
    tokens: int  # of the request
    window: int | None
    parts: dict[str, int]  # by the names in `PARTS`; they add up to `tokens`
    anchored: bool  # scaled to a reported usage that looked sane
    reported: Reported | None  # None reads "unavailable"
    largest_turns: list[TurnRow]
    largest_results: list[ToolResultRow]
    torn: bool  # the log's last frame is incomplete


def _part(item: Item) -> str:
    if item.is_added:
        return "pins" if item.is_pin else "reminders"
    if item.is_checkpoint:
        return "checkpoints"
    if item.is_prompt:
        return "user_messages"
    return {"assistant": "answers", "tool": "tool_output"}.get(item.role, "instructions")


def _result_rows(view: View, measure: Measure, results: Sequence[Item]) -> list[ToolResultRow]:
    steps = {(item.turn, item.step) for item in results}
    calls = [item for item in view.shown if (item.turn, item.step) in steps]
    made = {each.result.seq: each for each in view.log.exchanges(view.entries(calls)) if each.result}
    return [
        ToolResultRow(item.origin, item.turn, each.tool, excerpt(each.target), tokens)
        for item, tokens in zip(results, measure.each(results), strict=True)
        if (each := made.get(item.origin))
    ]


def context(session: Session, at: int | None = None) -> ContextReport:
    """`at` is the seq of a past request's answer."""
    (view, measure), log = past_requests.measured(session, at), session.log
    raw: Counter[str] = Counter()
    sizes = measure.parts(view.shown)
    for item, (text, reasoning, arguments, attachments) in zip(view.shown, sizes, strict=True):
        raw[_part(item)] += text
        raw["reasoning"] += reasoning
        raw["tool_arguments"] += arguments
        raw["attachments"] += attachments
    parts = {name: round(raw[name] * measure.scale) for name in PARTS} | {"tool_definitions": measure.tools(view)}
    total = measure.total(view)
    parts[max(parts, key=parts.__getitem__)] += total - sum(parts.values())  # rounding

    rows = (row for row in turns(session, excerpts=False, at=at) if row.tokens)
    largest = nlargest(LARGEST, rows, key=lambda row: row.tokens)
    began = prompts(session, [row.turn for row in largest], view)
    for row in largest:
        row.excerpt = excerpt(began.get(row.turn, ""))
    results = [(sum(size), item) for item, size in zip(view.shown, sizes, strict=True) if item.role == "tool"]
    biggest = _result_rows(view, measure, [item for _, item in nlargest(LARGEST, results, key=lambda pair: pair[0])])
    node = last_reported(log) if at is None else log.nodes[at]
    reported = Reported(node.turn, node.usage.total_input, node.usage) if node and node.usage else None
    return ContextReport(total, view.log.window, parts, measure.anchored, reported, largest, biggest, log.torn)
