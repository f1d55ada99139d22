"""Runs another plugin's `acp_status` tool on a click, through the host's usual tool and permission path."""

from msgspec import Struct

from dsh_shears.bridge.rpc import Caller
from dsh_shears.locale.errors import ShearsError

TOOL = "acp_status"
TIMEOUT = 10_000  # milliseconds


class Run(Struct, rename="camel"):
    text: str = ""
    is_error: bool = False
    code: str = ""
    timed_out: bool = False


def available(call: Caller, session_id: str) -> bool:
    return call.ask("toolVisible", bool, sessionId=session_id, name=TOOL)


def run(call: Caller, session_id: str) -> str:
    if not available(call, session_id):
        raise ShearsError("acp-absent")
    result = call.ask("toolRun", Run, sessionId=session_id, name=TOOL, timeout=TIMEOUT)
    if result.timed_out:
        raise ShearsError("acp-timeout", seconds=TIMEOUT // 1000)
    if call.cancelled or result.code.startswith("ABORTED"):
        raise ShearsError("cancelled", "acp")
    if result.code == "UNKNOWN_TOOL":  # it is visible, so only the tool mode can stand in the way
        raise ShearsError("acp-restricted")
    if result.is_error:
        raise ShearsError("acp-failed", cause=result.text)
    return result.text
