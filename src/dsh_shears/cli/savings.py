"""Commands that show what could go, and change nothing: topics, suggested savings, and the digest."""

import sys
from typing import Annotated

import click
from msgspec.structs import asdict

from dsh_shears.cli.command import command, finish_if_json, print_list
from dsh_shears.cli.outcome import command_line, offer_line
from dsh_shears.cli.terminal import Part, bar, headings, safe, say, span, table, tr
from dsh_shears.params.declare import COUNT
from dsh_shears.reports import overview, trims
from dsh_shears.reports.suggestions import suggestions
from dsh_shears.session.session import Session


@command
def topics(session: Session) -> None:
    found = dict(enumerate(overview.topics(session), 1))
    largest = max((row.tokens for row in found.values()), default=0)
    rows: list[list[Part]] = [
        [str(number), span(row.first_turn, row.last_turn), f"{row.tokens:,}", bar(row.tokens, largest, 8), row.label]
        for number, row in found.items()
    ]
    numbered = [{"topic": number, **asdict(row)} for number, row in found.items()]
    print_list(numbered, headings(">topic", "turns", ">tokens", "", "about"), rows, tr("cli.topics.none"))


@command
def suggest(session: Session) -> None:
    found = suggestions(session)
    finish_if_json(found)
    for number, each in enumerate(found, 1):
        saving = tr("cli.tokens", n=each.outcome.tokens_before - each.outcome.tokens_after)
        say((f"{number}. " + tr(f"cli.suggest.kind.{each.kind}"), "bold"), tr("cli.suggest.saves"), (saving, "green"))
        if each.subject:
            table([""], [[each.subject]], "   ")
        say("   ", (tr(each.outcome.cache.effect), "dim"))
        say("   ", (offer_line(session, each.route, each.body), "cyan"), "\n")
    if not found:
        say(tr("cli.suggest.none", command=command_line(session, "trim", "--dry")))
    elif basis := found[-1].outcome.cache.basis:
        say((tr(basis), "dim"))


@command
def digest(session: Session, through_seq: int | None = None, max_chars: Annotated[int | None, COUNT] = None) -> None:
    text = trims.digest(session, through_seq, max_chars)
    finish_if_json({"text": text})
    click.echo(safe(text), sys.stdout, nl=sys.stdout.isatty())
