"""Commands that show sessions, their turns and their messages."""

from typing import TYPE_CHECKING, Annotated

from dsh_shears.cli.command import command, finish_if_json, print_list
from dsh_shears.cli.terminal import Part, bar, headings, note, say, short_id, state, table, title, tr, when
from dsh_shears.conversation.model import Listing
from dsh_shears.params.declare import COUNT, Params
from dsh_shears.reports import turns as report
from dsh_shears.reports.messages import MessageView, show_seq, show_turn
from dsh_shears.session.session import Session
from dsh_shears.session.titles import listings
from dsh_shears.session.workspace import Workspace

if TYPE_CHECKING:
    from dsh_shears.reports.request import SentMessage


@command
def sessions(workspace: Workspace, limit: Annotated[int | None, COUNT] = None) -> None:
    found = listings(workspace, limit)
    rows = ([(short_id(s.id), "cyan"), when(s.modified), _size(s.bytes), _title(s)] for s in found)
    titles = headings("session", "modified", ">size", "title")
    print_list(found, titles, rows, tr("cli.sessions.none", home=workspace.home))


def _size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{-(-size // 1000)} kB"


def _title(listing: Listing) -> Part:
    if listing.problem:
        return listing.problem, "red"
    mark = tr("cli.sessions.subagent") if listing.subagent else tr("cli.sessions.fork") if listing.parent else ""
    return (mark + listing.title, "") if listing.title else (mark + tr("cli.untitled"), "dim")


def heading(session: Session) -> None:
    title(session.id, session.view.title)
    if session.log.torn:
        note((tr("cli.torn-log"), "yellow"))


@command
def turns(session: Session) -> None:
    found = report.turns(session)
    finish_if_json(found)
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
    say(tr("cli.turns.total", n=len(found), tokens=tr("cli.tokens", n=sum(row.tokens for row in found))))


class ShowParams(Params, frozen=True, kw_only=True):
    AT_MOST_ONE = AT_LEAST_ONE = ("turn", "seq")

    turn: int | None = None
    seq: int | None = None


@command
def show(session: Session, params: ShowParams) -> None:
    found = show_seq(session, params.seq or 0) if params.turn is None else show_turn(session, params.turn)
    print_messages(found, tr("cli.show.empty", turn=params.turn))


def print_messages(messages: list[MessageView], if_none: str) -> None:
    finish_if_json(messages)
    for index, message in enumerate(messages):
        say("\n" * bool(index), *message_heading(message), (tr("cli.show.reasoning-hidden") * message.reasoning, "dim"))
        say(message.text.rstrip("\n"))
    if not messages:
        say(if_none)


def message_heading(message: "MessageView | SentMessage") -> list[Part]:
    injected = message.role == "user" and message.kind != "user"
    who = message.kind if injected else tr(f"cli.role.{message.role}")
    facts = tr("cli.show.facts", turn=message.turn, seq=message.seq, tokens=tr("cli.tokens", n=message.tokens))
    return [
        (f"── {who}", "cyan"),
        (f"  {facts}", "dim"),
        *([] if message.state == "kept" else ["  ", state(message.state)]),
    ]
