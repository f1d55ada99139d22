"""Prints an edit's outcome, and spells the commands that are offered to be pasted."""

import sys
from collections.abc import Mapping
from functools import partial

from dsh_shears.cli.command import finish_if_json
from dsh_shears.cli.terminal import field, literal, say, tr
from dsh_shears.edits.registry import REQUESTS
from dsh_shears.params.declare import arguments
from dsh_shears.reports.outcome import details, headline
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.session import Session


def quoted(*words: object) -> str:
    """A command line to paste."""
    if sys.platform == "win32":
        from subprocess import list2cmdline as join
    else:
        from shlex import join
    return join(map(str, words))


def command_line(session: Session, verb: str, *args: object) -> str:
    """It names the session by id, since `latest` moves, or by path where the id would not find this log."""
    path = session.log.path.absolute()
    name = session.id if path.parent.name == session.id and _at_home(session) else path
    return quoted("shears", verb, name, *args)


def offer_line(session: Session, route: str, body: Mapping[str, object]) -> str:
    """The command that makes the edit that this body would, if it were posted to the route."""
    request = REQUESTS[route]
    words: list[object] = []
    for each in arguments(request):
        given = body.get(each.route_name, [])
        for value in given if isinstance(given, list) else [given]:
            words += [f"--{each.flag}"] if value is True else [f"--{each.flag}", value]
    return command_line(session, request.COMMAND, *words)


def report(session: Session | None, outcome: Outcome) -> None:
    """With no session, it names no way back."""
    finish_if_json(outcome)
    say((tr(headline(outcome)), "bold"))
    for label, words, tone in details(outcome, partial(command_line, session) if session else None):
        text = words if isinstance(words, str) else tr(words)
        if tone == "to-copy":
            literal(tr(label), text)
        else:
            field(tr(label), text, "yellow" if tone == "warning" else "dim")
    if session and outcome.id and outcome.state != "undone" and (reason := _out_of_reach(session)):
        field(tr("cli.label.note"), reason, "yellow")


def _at_home(session: Session) -> bool:
    return session.log.path.absolute().is_relative_to(session.workspace.home)


def _out_of_reach(session: Session) -> str | None:
    """Why no host will apply this edit as things stand."""
    from dsh_shears.install.install import installed_in

    home = session.workspace.home
    if not _at_home(session):
        return tr("cli.outcome.elsewhere", home=str(home))
    return None if installed_in(home) else tr("cli.outcome.not-installed")
