"""The command that prints a past request as it was sent."""

from typing import TYPE_CHECKING

import click

from dsh_shears.cli.params import at_option, command, json_option, open_session, session_argument
from dsh_shears.cli.terminal import Part, hanging, print_json, say, state, title, tr, when

if TYPE_CHECKING:
    from dsh_shears.reports.request import SentMessage, SentRequest


@command()
@session_argument
@at_option
@click.option("--changes", is_flag=True)
@json_option
def request(name: str, at: int | None, changes: bool, as_json: bool) -> None:
    from msgspec import json

    from dsh_shears.reports import request as report

    session = open_session(name)
    found = report.request(session, at, only_changes=changes)
    if as_json:
        print_json(found)
        return
    title(session.id, session.view.title)
    _heading(found)
    if found.tools and not changes:
        tokens = tr("cli.tokens", n=sum(tool.tokens for tool in found.tools))
        say("\n", (f"── {tr('cli.request.tools', n=len(found.tools))}", "cyan"), (f"  {tokens}", "dim"))
        for tool in found.tools:
            say(json.encode(tool.definition).decode())
    for message in found.messages:
        _message(message, compared=found.previous is not None)


def _heading(found: "SentRequest") -> None:
    say(
        tr(
            "cli.request.head",
            seq=found.seq,
            turn=found.turn,
            step=found.step,
            when=when(found.time),
            model=found.model,
        )
    )
    if found.previous is not None:
        say(tr("cli.request.since", seq=found.previous, kept=found.kept, new=found.new, removed=found.removed))
    for change in found.changes:
        hanging(("  ", ""), (tr(change.label), "yellow"))


def _message(message: "SentMessage", *, compared: bool) -> None:
    from dsh_shears.condense.transcript import readable
    from dsh_shears.conversation.model import Message

    injected = message.role == "user" and message.kind != "user"
    who = message.kind if injected else tr(f"cli.role.{message.role}")
    facts = tr("cli.show.facts", turn=message.turn, seq=message.seq, tokens=tr("cli.tokens", n=message.tokens))
    marks: list[Part] = [] if message.state == "kept" else ["  ", state(message.state)]
    if compared and message.change != "same":
        marks += ["  ", (tr(f"cli.request.{message.change}"), "green")]
    say("\n", (f"── {who}", "cyan"), (f"  {facts}", "dim"), *marks)
    for block in message.content:
        if block.type == "reasoning":
            say((tr("cli.request.reasoning") + block.text.rstrip("\n"), "dim"))
        else:
            say(readable(Message(message.role, [block])).rstrip("\n"))
