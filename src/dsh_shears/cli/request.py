"""The command that prints a past request as it was sent."""

from msgspec import json

from dsh_shears.cli.command import command, finish_if_json
from dsh_shears.cli.sessions import message_heading
from dsh_shears.cli.terminal import Part, hanging, say, title, tr, when
from dsh_shears.condense.transcript import readable
from dsh_shears.conversation.model import Message
from dsh_shears.params.shared import PageOfRequest
from dsh_shears.reports import request as report
from dsh_shears.reports.request import SentMessage, SentRequest
from dsh_shears.session.session import Session


@command
def request(session: Session, params: PageOfRequest) -> None:
    found = report.request(session, params.at, only_changes=params.changes)
    finish_if_json(found)
    title(session.id, session.view.title)
    _heading(found)
    if found.tools and not params.changes:
        tokens = tr("cli.tokens", n=sum(tool.tokens for tool in found.tools))
        say("\n", (f"── {tr('cli.request.tools', n=len(found.tools))}", "cyan"), (f"  {tokens}", "dim"))
        for tool in found.tools:
            say(json.encode(tool.definition).decode())
    for message in found.messages:
        _message(message, compared=found.previous is not None)


def _heading(found: SentRequest) -> None:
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


def _message(message: SentMessage, *, compared: bool) -> None:
    changed = compared and message.change != "same"
    marks: list[Part] = ["  ", (tr(f"cli.request.{message.change}"), "green")] if changed else []
    say("\n", *message_heading(message), *marks)
    for block in message.content:
        if block.type == "reasoning":
            say((tr("cli.request.reasoning") + block.text.rstrip("\n"), "dim"))
        elif block.offloaded:
            say((f"[{tr('panel.sent.offloaded')}]", "dim"))
        else:
            say(readable(Message(message.role, [block])).rstrip("\n"))
