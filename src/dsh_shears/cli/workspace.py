"""The workspace of a command, which may be of another release than the plugin that the host has loaded."""

import click

from dsh_shears.cli.terminal import one_line, tr
from dsh_shears.dsh import configured
from dsh_shears.dsh.host import DshHost
from dsh_shears.dsh.profiles import dsh_home
from dsh_shears.session.titles import listings
from dsh_shears.session.workspace import Workspace


class CommandWorkspace(Workspace):
    def require_editable(self) -> None:
        from dsh_shears.install import upgrade  # commands that only read need none of it

        if refusal := upgrade.cli_refusal(self.home, self.folder):
            raise refusal
        super().require_editable()


def open_workspace() -> Workspace:
    home = dsh_home()
    judged = configured.load(home)
    if judged.error:
        click.echo(one_line(tr(judged.error)), err=True)
    workspace = CommandWorkspace(DshHost(home), judged.settings)
    click.get_current_context().call_on_close(workspace.close)
    return workspace


def session_titles(start: str) -> dict[str, str]:
    """By the names that a shell can complete `start` to."""
    titles = {"latest": tr("cli.latest")}
    for each in listings(Workspace(DshHost(dsh_home()), configured.load(dsh_home()).settings)):
        titles[each.id if start and each.id.startswith(start) else each.id.removeprefix("session-")] = each.title
    return titles
