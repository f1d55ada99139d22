"""DeepSeek Harness as the `Host` of a workspace: one home, and what its bridge last said of the program."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from dsh_shears.conversation.model import Visit
from dsh_shears.conversation.tokens import message_parts
from dsh_shears.dsh import calls, deleted, instructions, last_run, pressure, upload, versions
from dsh_shears.dsh.last_run import HostRun
from dsh_shears.dsh.log import skim
from dsh_shears.dsh.log.find import ROOT, SessionFolders
from dsh_shears.dsh.log.reader import Log
from dsh_shears.dsh.tree import Tree
from dsh_shears.locale.errors import ShearsError
from dsh_shears.settings import Settings
from dsh_shears.view.view import View

if TYPE_CHECKING:
    from dsh_shears.dsh.commit import Swap


class DshHost(SessionFolders):
    default_policy = pressure.DEFAULT
    max_image_bytes = pressure.REQUEST_IMAGE_BYTES
    image_bytes = staticmethod(pressure.image_bytes)
    layout = staticmethod(Tree)
    look_for = deleted.look_for
    read_usage = staticmethod(skim.read_usage)
    sections = staticmethod(instructions.sections)
    server_of = staticmethod(calls.server_of)
    tools_with_copies = staticmethod(calls.tools_with_copies)

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.run = HostRun()
        self.refusal: ShearsError | None = None
        self.log_refusal: ShearsError | None = None
        if run := last_run.read(home):
            self._take(run)

    def _take(self, run: HostRun) -> None:
        self.run, self.refusal, self.log_refusal = run, versions.refusal(run), versions.log_refusal(run)

    def connect(self, run: HostRun, settings: Settings) -> None:
        """Take in what a running host says of itself, and keep it for use when none runs."""
        self._take(last_run.record(self.home, run, settings))
        self.root = self.home / (run.sessions or ROOT)

    def open(self, log: Path, visit: Visit | None = None) -> Log:
        return Log(log, message_parts, visit, lambda route: self.run.limits_of(route))

    def next_swaps(self, view: View, *, in_turn: bool) -> "Sequence[Swap]":
        from dsh_shears.dsh import commit  # late: only the engine commits

        return commit.next_swaps(view, in_turn=in_turn)

    def settings_at(self, settings: Settings, time: int) -> Settings:
        then = next((each for each in reversed(self.run.switches) if each.since <= time), settings)
        return replace(settings, enabled=then.enabled, rewrite_in_context=then.rewrite_in_context)

    def log_upload(self) -> Literal["off", "on", "held"]:
        return "off" if not upload.may_be_on(self.home) else "held" if self.run.excludes_uploads else "on"
