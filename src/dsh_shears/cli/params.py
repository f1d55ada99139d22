"""Arguments that commands share, and the way from SESSION to an open session.

`--help` loads every command module, so they and this one import the engine only inside functions.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dsh_shears.cli.terminal import one_line, tr
from dsh_shears.locale.errors import ShearsError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from dsh_shears.session.session import Session
    from dsh_shears.session.workspace import Workspace

COUNT = click.IntRange(1, 10**9)
COUNT.name = "number"


class _Text(click.ParamType[str]):
    name = "text"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            return str(value).encode().decode()
        except UnicodeEncodeError:
            self.fail(tr("usage.encoding"), param, ctx)


TEXT = _Text()


def command(name: str | None = None, **settings: Any) -> Callable[[Callable[..., Any]], click.Command]:
    """`click.command`, with its help from the catalogue.

    The command's is `help.COMMAND`. An option's is `help.COMMAND.OPTION`, or else the shared `help.option.OPTION`.
    """

    def decorate(function: Callable[..., Any]) -> click.Command:
        made: click.Command = click.command(name, **settings)(function)
        made.help = tr(f"help.{made.name}")
        made.short_help = made.help.partition("\n")[0]
        for option in made.params:
            if isinstance(option, click.Option):
                flag = max(option.opts, key=len).lstrip("-")
                own = f"help.{made.name}.{flag}"
                option.help = tr(own) if tr(own) != own else tr(f"help.option.{flag}")
        return made

    return decorate


def usage_error(key: str, /, **params: object) -> click.UsageError:
    return click.UsageError(tr(key, **params))


def complete_session(ctx: click.Context, param: click.Parameter, start: str) -> "list[CompletionItem]":
    from click.shell_completion import CompletionItem

    from dsh_shears.dsh import configured
    from dsh_shears.dsh.host import DshHost
    from dsh_shears.dsh.profiles import dsh_home
    from dsh_shears.session.titles import listings
    from dsh_shears.session.workspace import Workspace

    if start.startswith((".", "~")) or Path(start).name != start:
        return [CompletionItem(start, type="file")]
    titles = {"latest": tr("cli.latest")}
    for each in listings(Workspace(DshHost(dsh_home()), configured.load(dsh_home()).settings)):
        name = each.id if start and each.id.startswith(start) else each.id.removeprefix("session-")
        titles[name] = one_line(each.title)
    return [
        CompletionItem(name, help=title)
        for name, title in titles.items()
        if name.startswith(start) and name.isprintable()
    ]


session_argument = click.argument("name", metavar="SESSION", shell_complete=complete_session)
any_session_argument = click.argument("name", metavar="[SESSION]", required=False, shell_complete=complete_session)
json_option = click.option("--json", "as_json", is_flag=True)
dry_option = click.option("--dry", is_flag=True)
at_option = click.option("--at", type=int, metavar="SEQ")
from_option = click.option("--from", "first", type=int, metavar="N")
to_option = click.option("--to", "last", type=int, metavar="M")
topic_option = click.option("--topic", type=int, metavar="N")
export_option = click.option("--export", type=click.Path(dir_okay=False, path_type=Path))


def choose(given: dict[str, object], *, required: bool) -> None:
    """Refuse two of these options together, and none of them if one is `required`."""
    used = [name for name, value in given.items() if value is not None and value is not False]
    if len(used) > 1:
        raise usage_error("usage.not-together", one=used[0], other=used[1])
    if required and not used:
        raise usage_error("usage.give-one", options=tr("usage.or").join(given))


def needs(option: str, used: object, other: str, value: object) -> None:
    if used is not None and used is not False and value is None:
        raise usage_error("usage.needs", option=option, other=other)


def open_workspace() -> "Workspace":
    from dsh_shears.cli.workspace import CommandWorkspace
    from dsh_shears.dsh import configured, last_run
    from dsh_shears.dsh.host import DshHost
    from dsh_shears.dsh.profiles import dsh_home

    home = dsh_home()
    judged = configured.load(home)
    if judged.error:
        click.echo(one_line(tr(judged.error)), err=True)
    workspace = CommandWorkspace(DshHost(home), judged.settings)
    if run := last_run.read(home):
        workspace.meet(run)
    click.get_current_context().call_on_close(workspace.close)
    return workspace


def open_session(name: str) -> "Session":
    return open_workspace().open(name)


def open_range(name: str, first: int | None, last: int | None, topic: int | None) -> "tuple[Session, int, int | None]":
    """The session, and the turns that --from and --to, or --topic, name."""
    needs("--to", last, "--from", first)
    choose({"--from": first, "--topic": topic}, required=True)
    session = open_session(name)
    if first is not None:
        return session, first, last

    from dsh_shears.reports.overview import topics

    found = dict(enumerate(topics(session), 1))
    if topic not in found:
        raise ShearsError("invalid-range", "cli-topic", topic=topic, topics=len(found))
    return session, found[topic].first_turn, found[topic].last_turn
