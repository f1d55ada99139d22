"""What the agent did with its tools: each call with its result, and which failures still stand.

The host reports a command's non-zero exit as a marker at the end of an ordinary result, not as an error.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from dsh_shears.condense.prose import clip
from dsh_shears.context.entry import Entry

Kind = Literal["read", "change", "command", "search", "other"]

_KINDS: dict[str, Kind] = {
    "read": "read",
    "read_image": "read",
    "write": "change",
    "edit": "change",
    "str_replace_editor": "change",
    "bash": "command",
    "pwsh": "command",
    "terminal_send": "command",
    "glob": "search",
    "grep": "search",
    "web_search": "search",
    "session_search": "search",
    "session_event_search": "search",
}
_TARGETS: dict[Kind, tuple[str, ...]] = {
    "read": ("file_path", "path"),
    "change": ("file_path", "path"),
    "command": ("command", "text"),
    "search": ("pattern", "query", "queries"),
    "other": ("file_path", "path", "url", "description", "name", "job_id", "objective", "query", "command"),
}
_FAILED = re.compile(
    r"^\[(?:(?:exit code:|Command finished with exit code|shell exited: code) -?[1-9]|(?:shell )?killed by signal"
    r"|timed out after|Command timed out|status: failed|status: \w+, exit code: -?[1-9]|sandbox: file access denied)",
    re.MULTILINE,
)
_ERROR = re.compile(
    r"error\b|exception\b|\bfail(?:ed|ure)?\b|fatal|panic|denied|not found|no such|cannot|错误|失败|异常|找不到|无法",
    re.IGNORECASE,
)
_SCANNED = 4000


class Exchange(Struct, gc=False):
    """One tool call. `result` is None when the entries hold no answer to it."""

    tool: str
    kind: Kind
    target: str  # a path, command, pattern or address; "" when the call names none
    arguments: dict[str, Any]  # empty when the model wrote no valid JSON object
    seq: int  # of the assistant message that made the call
    turn: int
    result: Entry | None = None
    failed: bool = False


def _called(tool: str, raw: str, entry: Entry) -> Exchange:
    try:
        parsed = json.loads(raw)
    except (ValueError, RecursionError):
        parsed = None
    arguments = parsed if isinstance(parsed, dict) else {}
    kind = _KINDS.get(tool, "other")
    if tool == "str_replace_editor" and arguments.get("command") == "view":
        kind = "read"
    target = next((arguments[key] for key in _TARGETS[kind] if arguments.get(key)), "")
    if isinstance(target, list):
        target = target[0]
    return Exchange(tool, kind, target if isinstance(target, str) else "", arguments, entry.seq, entry.turn)


def exchanges(entries: Sequence[Entry]) -> list[Exchange]:
    """Every tool call, in order. A result answers the latest call with its id, as some providers reuse ids."""
    found: list[Exchange] = []
    waiting: dict[str, Exchange] = {}
    for entry in entries:
        message = entry.message
        if message.role == "assistant":
            for block in message.content:
                if block.type == "tool-call":
                    waiting[block.id] = _called(block.name, block.arguments, entry)
                    found.append(waiting[block.id])
        elif message.role == "tool" and (exchange := waiting.pop(message.tool_call_id, None)):
            exchange.result = entry
            exchange.failed = message.is_error or (
                exchange.kind in ("command", "other") and _FAILED.search(message.text[-300:]) is not None
            )
    return found


def error_line(exchange: Exchange) -> str:
    """The line of a failed result that best says what went wrong."""
    text = exchange.result.message.text if exchange.result else ""
    lines = [line for line in text[-_SCANNED:].splitlines() if line.strip()]
    return clip(next((line for line in lines if _ERROR.search(line)), lines[-1] if lines else ""), 200)


def unresolved(exchanges: Sequence[Exchange]) -> list[tuple[Exchange, str]]:
    """The failures that no later call made good, oldest first, each with its key line."""
    latest = {(each.kind, each.target): each for each in exchanges if each.result}
    return [(each, error_line(each)) for each in sorted(latest.values(), key=lambda each: each.seq) if each.failed]
