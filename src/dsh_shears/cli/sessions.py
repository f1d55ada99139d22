"""Commands that show sessions and what fills them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from dsh_shears.cli import outcome
from dsh_shears.cli.params import COUNT, choose, command, json_option, open_session, open_workspace, session_argument
from dsh_shears.cli.terminal import (
    Part,
    bar,
    headings,
    note,
    print_json,
    say,
    short_id,
    span,
    state,
    table,
    title,
    tr,
    when,
)

if TYPE_CHECKING:
    from dsh_shears.conversation.model import Listing
    from dsh_shears.reports.messages import MessageView
    from dsh_shears.reports.suggestions import Suggestion
    from dsh_shears.session.session import Session


@command()
@click.option("--limit", type=COUNT, metavar="N")
@json_option
def sessions(limit: int | None, as_json: bool) -> None:
    from dsh_shears.dsh.profiles import dsh_home
    from dsh_shears.session.titles import listings

    found = listings(open_workspace(), limit)
    if as_json:
        print_json(found)
    elif not found:
        say(tr("cli.sessions.none", home=dsh_home()))
    else:
        rows = [[(short_id(s.id), "cyan"), when(s.modified), _size(s.bytes), _title(s)] for s in found]
        table(headings("session", "modified", ">size", "title"), rows)


def _size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{-(-size // 1000)} kB"


def _title(listing: "Listing") -> Part:
    if listing.problem:
        return listing.problem, "red"
    mark = tr("cli.sessions.subagent") if listing.subagent else tr("cli.sessions.fork") if listing.parent else ""
    return (mark + listing.title, "") if listing.title else (mark + tr("cli.untitled"), "dim")


def _tokens(number: int) -> str:
    return tr("cli.tokens", n=number)


def heading(session: "Session") -> None:
    title(session.id, session.view.title)
    if session.log.torn:
        note((tr("cli.torn-log"), "yellow"))


@command()
@session_argument
@json_option
def turns(name: str, as_json: bool) -> None:
    from dsh_shears.reports import turns as report

    session = open_session(name)
    found = report.turns(session)
    if as_json:
        print_json(found)
        return
    heading(session)
    largest = max((row.tokens for row in found), default=0)
    rows: list[list[Part]] = [
        [
            str(row.turn),
            (f"({row.dropped_tokens:,})", "dim") if row.dropped_tokens and not row.tokens else f"{row.tokens:,}",
            bar(row.tokens, largest, 8),
            state(row.state),
            (row.edit or "", "dim"),
            row.excerpt if row.ending == "completed" else f"[{row.ending or tr('cli.turns.open')}] {row.excerpt}",
        ]
        for row in found
    ]
    if rows:
        table(headings(">turn", ">tokens", "", "state", "edit" * any(row.edit for row in found), "prompt"), rows)
    say(tr("cli.turns.total", n=len(found), tokens=_tokens(sum(row.tokens for row in found))))


@command()
@session_argument
@click.option("--turn", type=int, metavar="N")
@click.option("--seq", type=int, metavar="N")
@json_option
def show(name: str, turn: int | None, seq: int | None, as_json: bool) -> None:
    from dsh_shears.reports import messages

    choose({"--turn": turn, "--seq": seq}, required=True)
    session = open_session(name)
    found = messages.show_seq(session, seq or 0) if turn is None else messages.show_turn(session, turn)
    if as_json:
        print_json(found)
    elif found:
        print_messages(found)
    else:
        say(tr("cli.show.empty", turn=turn))


def print_messages(messages: Iterable["MessageView"]) -> None:
    for index, message in enumerate(messages):
        injected = message.role == "user" and message.kind != "user"
        who = message.kind if injected else tr(f"cli.role.{message.role}")
        facts = "  " + tr("cli.show.facts", turn=message.turn, seq=message.seq, tokens=_tokens(message.tokens))
        facts += tr("cli.show.reasoning-hidden") * message.reasoning
        marks: list[Part] = [] if message.state == "kept" else ["  ", state(message.state)]
        say("\n" * bool(index), (f"── {who}", "cyan"), (facts, "dim"), *marks)
        say(message.text.rstrip("\n"))


@command()
@session_argument
@json_option
def topics(name: str, as_json: bool) -> None:
    from msgspec.structs import asdict

    from dsh_shears.reports import overview

    found = dict(enumerate(overview.topics(open_session(name)), 1))
    if as_json:
        print_json([{"topic": number, **asdict(row)} for number, row in found.items()])
    elif not found:
        say(tr("cli.topics.none"))
    else:
        largest = max(row.tokens for row in found.values())
        rows: list[list[Part]] = [
            [
                str(number),
                span(row.first_turn, row.last_turn),
                f"{row.tokens:,}",
                bar(row.tokens, largest, 8),
                row.label,
            ]
            for number, row in found.items()
        ]
        table(headings(">topic", "turns", ">tokens", "", "about"), rows)


@command()
@session_argument
@json_option
def suggest(name: str, as_json: bool) -> None:
    from dsh_shears.reports.suggestions import suggestions

    session = open_session(name)
    found = suggestions(session)
    if as_json:
        print_json(found)
    elif not found:
        say(tr("cli.suggest.none", command=outcome.command_line(session, "trim", "--dry")))
    else:
        for number, each in enumerate(found, 1):
            _suggestion(session, number, each)
        if basis := found[-1].outcome.cache.basis:
            say((tr(basis), "dim"))


def _suggestion(session: "Session", number: int, each: "Suggestion") -> None:
    cache, kind = each.outcome.cache, tr(f"cli.suggest.kind.{each.kind}")
    saving = _tokens(each.outcome.tokens_before - each.outcome.tokens_after)
    say((f"{number}. {kind}", "bold"), tr("cli.suggest.saves"), (saving, "green"))
    if each.subject:
        table([""], [[each.subject]], "   ")
    say("   ", (tr(cache.effect), "dim"))
    args: list[object] = []
    for key, option in ("turns", "--from"), ("seqs", "--seq"):
        if isinstance(values := each.body.get(key), list):
            args += [word for value in values for word in (option, value)]
    say("   ", (outcome.command_line(session, each.route, *args), "cyan"), "\n")
