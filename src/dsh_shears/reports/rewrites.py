"""A message's text with its rewrites, for the editor and the chat's cards."""

from msgspec import Struct

from dsh_shears.compare.words import Piece, inline_diff
from dsh_shears.edits.rewrite import changes, rewrites_of
from dsh_shears.session.session import Session
from dsh_shears.text.markdown import render
from dsh_shears.view.lookup import find_message


class Version(Struct):
    version: int
    text: str
    time: int


class MessageVersions(Struct, rename="camel"):
    """A message's text and its rewrites. `version` only grows, also on a restore, and is 0 before the first."""

    message_id: str
    turn: int
    role: str
    text: str | None  # None when the original is in force
    original: str
    version: int
    created_at: int | None
    updated_at: int | None
    in_context: bool
    versions: list[Version]  # newest first
    markdown: list[object]  # of `text`
    diff: list[Piece]  # from `original` to `text`


def versions(session: Session, message_id: str) -> MessageVersions:
    view = session.view
    item = find_message(view, message_id)
    made = changes(session.now, message_id)
    original = view.messages([item])[0].text
    rewrite = view.edits.effects().rewrites.get(message_id)  # also while edits are switched off
    current = view.text(rewrite.text) if rewrite else None
    texts = [Version(n, edit.words(view), edit.time) for n, edit in rewrites_of(session.now, message_id).items()]
    return MessageVersions(
        message_id=message_id,
        turn=item.turn,
        role=item.role,
        text=current,
        original=original,
        version=len(made),
        created_at=made[0].time if made else None,
        updated_at=made[-1].time if made else None,
        in_context=view.settings.rewrite_in_context,
        versions=texts[::-1],
        markdown=list(render(current)) if current else [],
        diff=inline_diff(original, current) if current else [],
    )
