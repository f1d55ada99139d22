"""The verdict on one tool call, by the replacements that its model was reading through and those that it once did."""

import ntpath
from typing import Any

from msgspec import Struct

from dsh_shears.bridge.rpc import Caller
from dsh_shears.conversation.model import Node
from dsh_shears.dsh.file_calls import FileArguments, Script, effect_on_files
from dsh_shears.locale.errors import ShearsError
from dsh_shears.replacing.replacements import Replacements, Substitution
from dsh_shears.server.guard.disk import Disk
from dsh_shears.server.guard.files import Guard
from dsh_shears.session.session import Session


class Verdict(Struct):
    """Other arguments for the call."""

    paths: dict[str, object] = {}  # the host's permissions must judge these
    texts: dict[str, object] = {}  # only the tool may see these: a reviewer of calls is a model too
    refusal: str = ""


def check(session: Session, call: Caller, tool: str, arguments: dict[str, Any]) -> Verdict:
    answer = next((node for node in reversed(session.log.nodes.values()) if node.role == "assistant"), None)
    known = _read_through(session, answer) if answer else {}
    now, gone = (Replacements(tuple(step for step in known if known[step] is wanted)) for wanted in (True, False))
    disk = Disk(call, session.id)
    paths = disk.with_real_names(now, tool, arguments)
    arguments = arguments | paths
    if (effect := effect_on_files(tool, arguments)) is None:
        return Verdict(paths)
    try:
        if gone:
            _require_read_again(session, Guard(session.view, disk, gone), effect, arguments)
        return Verdict(paths, Guard(session.view, disk, now).judge(effect, arguments) if now else {})
    except ShearsError as error:
        if error.code != "stand-in":
            raise
        return Verdict(refusal=error.text(session.view.language))


def _read_through(session: Session, answer: Node) -> dict[Substitution, bool]:
    """Every replacement so far, and whether the request for that answer had it.

    An edit at the very event of the request may have come before it or after it, so both count.
    """
    before, after = (session.view.edits.before(answer.asked + later).effects().substitutions for later in (0, 1))
    enabled = session.workspace.settings_at(answer.asked_time).enabled
    return {step: enabled and (in_force or before.get(step, False)) for step, in_force in after.items()}


def _require_read_again(
    session: Session, gone: Guard, effect: FileArguments | Script, arguments: dict[str, Any]
) -> None:
    """After an undo the model still has stand-ins in what it wrote itself. Once it has read the file, it means them."""
    try:
        if gone.judge(effect, arguments).items() <= arguments.items():
            return
        assert isinstance(effect, FileArguments)
        path = arguments[effect.path]
    except ShearsError as error:
        if error.code != "stand-in":
            raise
        if error.key.endswith(".unread"):  # and never can be
            return
        path = str(error.details["path"])
    reads = (each for each in session.view.all_work if each.kind == "read")
    if last := max((each.seq for each in reads if ntpath.basename(each.target) == ntpath.basename(path)), default=0):
        then = _read_through(session, session.log.nodes[last])
        if all(then.get(step) is False for step in gone.replacements.steps):
            return
    raise ShearsError("stand-in", "undone", path=path)
