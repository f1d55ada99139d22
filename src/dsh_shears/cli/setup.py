"""`install`, `uninstall`, `doctor` and `demo`. Imports are late, because `--help` loads this module."""

import sys
from contextlib import closing, suppress
from pathlib import Path

import click

from dsh_shears.cli.language import language
from dsh_shears.cli.params import command, json_option
from dsh_shears.cli.terminal import padded, print_json, tr
from dsh_shears.dsh.profiles import dsh_home, profiles
from dsh_shears.locale.errors import ShearsError

COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}

profile_option = click.option(
    "--profile",
    metavar="NAME",
    shell_complete=lambda _, __, start: [n for n in profiles(dsh_home()) if n.startswith(start)],
)


def _choose(names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    if sys.stdin.isatty():
        return str(click.prompt(tr("cli.setup.which-profile"), type=click.Choice(names), default=names[0], err=True))
    raise ShearsError("several-profiles", "choose", names=names)


@command()
@profile_option
@json_option
def install(profile: str | None, as_json: bool) -> None:
    from dsh_shears.install import install as setup

    home = dsh_home()
    profile = profile or _choose(profiles(home) or ["web"])
    refresh = profile in setup.installed_in(home)
    changed = setup.install(home, profile)
    if as_json:
        print_json({"profile": profile, "changed": changed})
    elif not changed:
        click.echo(tr("cli.install.current", profile=profile, home=home))
    elif refresh:
        click.echo(tr("cli.install.refreshed", profile=profile, home=home))
    else:
        click.echo(tr("cli.install.done", profile=profile, home=home))


@command()
@profile_option
@json_option
def uninstall(profile: str | None, as_json: bool) -> None:
    from dsh_shears.install import install as setup
    from dsh_shears.reports.in_force import LAPSING

    home = dsh_home()
    if profile is None and (names := setup.installed_in(home)):
        profile = _choose(names)
    if profile is None or not setup.uninstall(home, profile):
        if as_json:
            print_json({"profile": profile, "changed": False})
        else:
            click.echo(tr("cli.uninstall.absent" if profile else "cli.uninstall.nowhere", profile=profile, home=home))
        return
    try:
        data, counts = _census(home, profile)
    except ShearsError as error:  # a damaged store must not stand in the way of leaving
        click.echo(tr("cli.uninstall.uncounted", cause=error), err=True)
        data, counts = None, {}
    if as_json:
        print_json({"profile": profile, "changed": True, "edits": counts, "store": data and str(data)})
        return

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


@command()
@json_option
def doctor(as_json: bool) -> None:
    from dsh_shears.install.doctor import examine

    findings = examine(dsh_home(), "en" if as_json else language())
    if as_json:
        print_json(findings)
    else:
        profile = None
        for found in findings:
            if found.profile != profile:
                click.secho("\n" + tr("cli.doctor.profile", profile=(profile := found.profile)), bold=True)
            status = click.style(padded(tr(f"cli.doctor.status.{found.status}"), 4), fg=COLOURS[found.status])
            click.echo(f"{status}  {padded(found.check, 11)}  {found.detail}")
            if found.fix:
                click.echo(" " * 19 + tr("cli.doctor.fix", fix=found.fix))
    sys.exit(any(found.status == "fail" for found in findings))


@command()
@click.option("--no-open", is_flag=True)
@click.option("--use-key", is_flag=True)
def demo(no_open: bool, use_key: bool) -> None:
    import shlex
    import signal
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
