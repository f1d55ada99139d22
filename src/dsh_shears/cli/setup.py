"""`install`, `uninstall`, `doctor` and `demo`."""

import shlex
import signal
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import click

from dsh_shears.cli.command import command, finish_if_json, wants_json
from dsh_shears.cli.language import language
from dsh_shears.cli.terminal import padded, tr
from dsh_shears.dsh.profiles import dsh_home, profiles
from dsh_shears.install import install as setup
from dsh_shears.install.doctor import examine
from dsh_shears.locale.errors import ShearsError
from dsh_shears.params.declare import Arg

COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}

Profile = Annotated[str | None, Arg("NAME")]


def _choose(names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    if sys.stdin.isatty():
        return str(click.prompt(tr("cli.setup.which-profile"), type=click.Choice(names), default=names[0], err=True))
    raise ShearsError("several-profiles", "choose", names=names)


@command
def install(profile: Profile = None) -> None:
    home = dsh_home()
    profile = profile or _choose(profiles(home) or ["web"])
    refresh = profile in setup.installed_in(home)
    changed = setup.install(home, profile)
    finish_if_json({"profile": profile, "changed": changed})
    done = "cli.install.refreshed" if refresh else "cli.install.done"
    click.echo(tr(done if changed else "cli.install.current", profile=profile, home=home))


@command
def uninstall(profile: Profile = None) -> None:
    from dsh_shears.reports.in_force import LAPSING

    home = dsh_home()
    if profile is None and (names := setup.installed_in(home)):
        profile = _choose(names)
    if profile is None or not setup.uninstall(home, profile):
        finish_if_json({"profile": profile, "changed": False})
        click.echo(tr("cli.uninstall.absent" if profile else "cli.uninstall.nowhere", profile=profile, home=home))
        return
    try:
        data, counts = _census(home, profile)
    except ShearsError as error:  # a damaged store must not stand in the way of leaving
        click.echo(tr("cli.uninstall.uncounted", cause=error), err=True)
        data, counts = None, {}
    finish_if_json({"profile": profile, "changed": True, "edits": counts, "store": data and str(data)})

    def counted(kind: str) -> str:
        return tr(f"cli.uninstall.kind.{kind}") + (f" ({counts[kind]})" if counts else "")

    lapse = [counted(kind) for kind in LAPSING if counts.get(kind) != 0] or tr("cli.uninstall.no-edits")
    stay = counted("checkpoints")
    click.echo(tr("cli.uninstall.done", profile=profile, home=home, lapse=lapse, stay=stay))
    click.echo(tr("cli.uninstall.store-in", path=data) if data else tr("cli.uninstall.store"))


def _census(home: Path, profile: str) -> tuple[Path, dict[str, int]]:
    from dsh_shears.dsh import configured
    from dsh_shears.dsh.host import DshHost
    from dsh_shears.reports.in_force import census
    from dsh_shears.session.workspace import Workspace

    chosen = configured.load(home, profile).settings
    with closing(Workspace(DshHost(home), chosen)) as workspace:
        return chosen.data_path(home), census(workspace)


@command
def doctor() -> None:
    findings, profile = examine(dsh_home(), "en" if wants_json() else language()), None
    failed = any(found.status == "fail" for found in findings)
    finish_if_json(findings, exit_code=failed)
    for found in findings:
        if found.profile != profile:
            click.secho("\n" + tr("cli.doctor.profile", profile=(profile := found.profile)), bold=True)
        status = click.style(padded(tr(f"cli.doctor.status.{found.status}"), 4), fg=COLOURS[found.status])
        click.echo(f"{status}  {padded(found.check, 11)}  {found.detail}")
        if found.fix:
            click.echo(" " * 19 + tr("cli.doctor.fix", fix=found.fix))
    sys.exit(failed)


@command
def demo(no_open: bool = False, use_key: bool = False) -> None:
    import webbrowser

    from dsh_shears.demo.run import running

    stops = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]

    def interrupt(*_: object) -> None:
        for stop in stops:  # a second Ctrl+C must not cut the clean-up short
            signal.signal(stop, signal.SIG_IGN)
        raise KeyboardInterrupt

    for stop in stops:
        signal.signal(stop, interrupt)
    click.echo(tr("cli.demo.starting"))
    with suppress(KeyboardInterrupt), running(use_key=use_key) as host:
        home = f"$env:DSH_HOME='{host.home}';" if sys.platform == "win32" else f"DSH_HOME={shlex.quote(str(host.home))}"
        model = tr("cli.demo.paid" if use_key else "cli.demo.offline")
        click.echo(tr("cli.demo.running", url=host.url, model=model, command=f"{home} {sys.argv[0]} context latest"))
        if not no_open:
            webbrowser.open(host.url)
        host.watch()
    click.echo(tr("cli.demo.stopped"))
