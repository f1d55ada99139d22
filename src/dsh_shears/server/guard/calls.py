"""The verdict on one tool call, by the replacements that were in force for its request and those undone before it."""

import ntpath
from typing import Any

from msgspec import Struct

from dsh_shears.bridge.rpc import Caller
from dsh_shears.conversation.model import Node
from dsh_shears.dsh.file_calls import FileArguments, Script, effect_on_files
from dsh_shears.locale.errors import ShearsError
from dsh_shears.replacing.replacements import Replacements, Substitution
from dsh_shears.server.guard.disk import Disk
from dsh_shears.server.guard.files import FileGuard
from dsh_shears.session.session import Session


class Verdict(Struct):
    """The arguments to change in a call, or why it must not run."""

    paths: dict[str, object] = {}  # the host's permissions must judge these
    texts: dict[str, object] = {}  # only the tool may see these: a reviewer of calls is a model too
    refusal: str = ""


def check(session: Session, call: Caller, tool: str, arguments: dict[str, Any]) -> Verdict:
    answer = next((node for node in reversed(session.log.nodes.values()) if node.role == "assistant"), None)
    known = _replacements_then(session, answer) if answer else {}
    in_force, undone = (
        Replacements(tuple(step for step in known if known[step] is wanted)) for wanted in (True, False)
    )
    disk = Disk(call, session.id)
    paths = disk.with_real_names(in_force, tool, arguments)
    arguments = arguments | paths
    if (effect := effect_on_files(tool, arguments)) is None:
        return Verdict(paths)
    try:
        if undone:
            _require_read_again(session, FileGuard(session.view, disk, undone), effect, arguments)
        return Verdict(paths, FileGuard(session.view, disk, in_force).judge(effect, arguments) if in_force else {})
    except ShearsError as error:
        if error.code != "stand-in":
            raise
        return Verdict(refusal=error.text(session.view.language))


def _replacements_then(session: Session, answer: Node) -> dict[Substitution, bool]:
    """Every replacement so far, and whether the request for that answer had it.

    An edit at the very event of the request may have come before it or after it, so both count.
    """
    before, after = (session.view.edits.before(answer.asked + later).effects().substitutions for later in (0, 1))
    enabled = session.workspace.settings_at(answer.asked_time).enabled
    return {step: enabled and (in_force or before.get(step, False)) for step, in_force in after.items()}


def _require_read_again(
    session: Session, undone: FileGuard, effect: FileArguments | Script, arguments: dict[str, Any]
) -> None:
    """After an undo the model still has stand-ins in what it wrote itself. They are refused until a new read."""
    try:
        if undone.judge(effect, arguments).items() <= arguments.items():
            return
        assert isinstance(effect, FileArguments)
        path = arguments[effect.path]
    except ShearsError as error:
        if error.code != "stand-in":
            raise
        if error.key.endswith(".unread"):  # the file is too large or no text, so reading it again cannot help
            return
        path = str(error.details["path"])
    reads = (each for each in session.view.all_work if each.kind == "read")
    if last := max((each.seq for each in reads if ntpath.basename(each.target) == ntpath.basename(path)), default=0):
        then = _replacements_then(session, session.log.nodes[last])
        if all(then.get(step) is False for step in undone.replacements.steps):
            return
    raise ShearsError("stand-in", "undone", path=path)
