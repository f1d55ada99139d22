"""The commands that make an edit. Each follows from its request type."""

from pathlib import Path
from typing import Annotated

from dsh_shears.cli import texts
from dsh_shears.cli.command import COMMANDS, Command, command
from dsh_shears.cli.outcome import report
from dsh_shears.cli.terminal import note, tr
from dsh_shears.edits.edit import Request
from dsh_shears.edits.registry import REQUESTS
from dsh_shears.edits.rewrite import RewriteRequest, changes
from dsh_shears.params.declare import Arg, Params
from dsh_shears.session.editing import perform
from dsh_shears.session.session import Session
from dsh_shears.view.lookup import current_text, message_of_turn


def edit(session: Session, params: Request) -> None:
    report(session, perform(session, params))


def remove(session: Session, params: Request, export: Annotated[Path | None, Arg("FILE")] = None) -> None:
    report(session, perform(session, params, export=export))


for request in REQUESTS.values():
    if request.COMMAND:
        COMMANDS[request.COMMAND] = Command(request.COMMAND, remove if request.EXPORTS else edit, request)


class RewriteParams(Params, frozen=True, kw_only=True):
    """A terminal knows a message by its turn, where `RewriteRequest` has its id."""

    AT_MOST_ONE = ("text", "restore")

    turn: int
    user: bool = False
    text: Annotated[str | None, Arg(prose=True)] = None
    restore: bool = False
    dry: bool = False


@command
def rewrite(session: Session, params: RewriteParams) -> None:
    item, dry = message_of_turn(session.view, params.turn, prompt=params.user), params.dry
    if params.restore or params.text is not None:
        edit(session, RewriteRequest(message_id=item.id, text=params.text or "", dry=dry))
        return
    perform(session, RewriteRequest(message_id=item.id, text="", dry=True))  # refuse now, not after the typing
    base = len(changes(session.now, item.id))
    with texts.edited(current_text(session.view, item), keep=dry) as (text, draft):
        outcome = perform(session, RewriteRequest(message_id=item.id, text=text, base_version=base, dry=dry))
    if dry:
        note(tr("cli.draft-kept", path=str(draft)))
    report(session, outcome)
