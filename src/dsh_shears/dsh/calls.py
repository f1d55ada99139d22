"""What kind of work each of the host's tools does, and what the arguments of a call say."""

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from dsh_shears.conversation.exchange import Exchange, Kind, Todo
from dsh_shears.conversation.model import Message
from dsh_shears.view import fold_tool, recall_tool

# These hand back text as the host stored it, without our edits.
COPYING = frozenset(
    ("get_goal", "schedule_list", "session_search", "session_event_search", "session_event_read", "session_event_trace")
)
_TOOLS: dict[Kind, str] = {
    "read": "read read_image",
    "change": "write edit str_replace_editor apply_patch",
    "command": "bash pwsh terminal_send",
    "search": "glob grep web_search session_search session_event_search",
    "program": "run_code",
    "poll": "job_list list_agents wait_agent",  # job_output and job_kill are polls once their job is known
    "question": "ask_user_question",
    "plan": "exit_plan_mode",
    "todos": "todo_write",
    "goal": "get_goal create_goal update_goal",
    "skill": "skill",
    "delegation": "subagent subagent_fork spawn_teammate workflow ralph",
}
_KINDS = {tool: kind for kind, tools in _TOOLS.items() for tool in tools.split()}
# A program's own calls are judged one by one, and the to-dos end with their turn.
_READ_ONLY = {
    *(tool for tool, kind in _KINDS.items() if kind in ("read", "search", "poll", "skill", "todos", "program")),
    *COPYING,
    *(recall_tool.NAME, "web_fetch", "job_output", "terminal_read", "terminal_list", "list_subagent_models"),
    *(fold_tool.NAME, "team_task_list", "team_task_get"),
}
_ASKS = re.compile(r"ask_?(?:user|human|follow)|(?:user|human)_?(?:input|question)|interactive_feedback", re.IGNORECASE)
_PATHS = ("file_path", "path")
_TARGETS: dict[Kind, tuple[str, ...]] = {
    "read": _PATHS,
    "change": _PATHS,
    "command": ("command", "text"),
    "search": ("pattern", "query", "queries"),
    "plan": ("plan",),
}
_ANY_TARGET = (
    *(*_PATHS, "files", "url", "questions", "question", "title", "subject", "description", "name", "meta"),
    *("job_id", "message", "objective", "query", "command", "cd", "id"),
)
_WRITTEN = ("content", "new_string", "file_text", "new_str", "plan")
_REMOVED = ("old_string", "old_str")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)", re.MULTILINE)


def json_object(text: str) -> dict[str, Any]:
    """Empty unless `text` is a JSON object. A model can write anything."""
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def kind_of(tool: str) -> Kind:
    """A tool that we do not know is ordinary work, unless its name says that it asks the user."""
    return _KINDS.get(tool) or ("report" if _ASKS.search(tool) else "other")


def may_have_changed(tool: str, arguments: str, result: Message) -> bool:
    """Whether a call did more than read. A failed write did nothing, but a command or a workflow can fail halfway."""
    if tool in _READ_ONLY:
        return False
    kind = called(tool, json_object(arguments), seq=0, turn=0).kind
    if result.is_error:
        never_ran = result.text.endswith("aborted before dispatch") or result.text.startswith("Error: [shears] ")
        return kind in ("command", "delegation", "other") and not never_ran
    return kind != "read"


def called(tool: str, arguments: dict[str, Any], *, seq: int, turn: int) -> Exchange:
    kind = kind_of(tool)
    if tool == "str_replace_editor" and arguments.get("command") == "view":
        kind = "read"
    target = _first(arguments, _TARGETS.get(kind, _ANY_TARGET))
    exchange = Exchange(tool, kind, target, arguments, seq=seq, turn=turn, copies=tool in COPYING)
    if kind in ("change", "plan"):
        exchange.written, exchange.removed = _first(arguments, _WRITTEN), _first(arguments, _REMOVED)
    if kind == "plan":
        exchange.target = target.strip().partition("\n")[0].lstrip("# ")
    elif kind == "todos":
        exchange.todos = [
            Todo(str(todo["content"]), begun=todo.get("status") == "in_progress")
            for todo in objects(arguments.get("todos"))
            if todo.get("content") and todo.get("status") != "completed"
        ]
    elif tool == "apply_patch":
        return _patch(exchange)
    return exchange


def tools_with_copies(definitions: str, removed: Sequence[Exchange]) -> list[str]:
    """The tools on offer that can still hand back removed history, given the work that was in it."""
    keeps = {
        "get_goal": any(each.kind == "goal" and each.target for each in removed),
        "schedule_list": any(each.tool in ("schedule_create", "schedule_update") for each in removed),
    }
    return [tool for tool in sorted(COPYING) if keeps.get(tool, True) and f'"name":"{tool}"' in definitions]


def _first(arguments: dict[str, Any], keys: tuple[str, ...]) -> str:
    value = next((arguments[key] for key in keys if arguments.get(key)), "")
    if isinstance(value, list):
        value = value[0]
    if isinstance(value, dict):
        value = value.get("question") or value.get("path") or value.get("name")
    return value if isinstance(value, str) else ""


def _patch(call: Exchange) -> Exchange:
    """A change for each file of the patch, whichever argument holds it."""
    _, *parts = _PATCHED.split("\n".join(text for text in call.arguments.values() if isinstance(text, str)))
    files = [
        replace(call, target=path, written=_signed(body, "+"), removed=_signed(body, "-"))
        for path, body in zip(parts[::2], parts[1::2], strict=True)
    ]
    return replace(files[0], inner=files[1:]) if files else call


def _signed(patch: str, sign: str) -> str:
    return "\n".join(line[1:] for line in patch.splitlines() if line.startswith(sign))


def server_of(tool: str) -> tuple[str, str] | None:
    """The MCP server that a tool comes from, and the pattern of all that server's tools."""
    found = re.match(r"mcp__(.+?)__", tool)
    return (found[1], f"{found[0]}*") if found else None
