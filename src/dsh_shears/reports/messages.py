"""Messages with their text, a page at a time."""

from collections.abc import Sequence

from msgspec import Struct

from dsh_shears.conversation.item import Item
from dsh_shears.edits.edit import logged
from dsh_shears.locale.errors import ShearsError
from dsh_shears.reports.turns import TurnState, item_state
from dsh_shears.session.session import Session
from dsh_shears.view import ranges

PAGE_CHARS = 20_000  # of one message in the panel


class MessageView(Struct):
    seq: int  # -1 for a pin or a pending checkpoint
    turn: int
    role: str
    kind: str  # "user" for what a person typed, "compact-checkpoint", "pin", or the host's own source kind
    message_id: str
    text: str  # text and tool calls, never reasoning
    cut: int  # characters left off the end of `text`
    tokens: int
    state: TurnState
    reasoning: bool
    editable: bool  # it can be rewritten


class MessagePage(Struct):
    total: int
    offset: int
    messages: list[MessageView]


def message_views(session: Session, items: Sequence[Item], chars: int | None) -> list[MessageView]:
    from dsh_shears.condense.transcript import readable

    view = session.view
    views = []
    for item, message, tokens in zip(items, view.messages(items), session.measure.each(items), strict=True):
        text, state = readable(message), item_state(view, item)
        shown = text[:chars]
        reasoning = any(block.type == "reasoning" and block.text for block in message.content)
        editable = (item.is_prompt or (item.role == "assistant" and bool(message.text))) and item.id not in view.over
        cut = len(text) - len(shown)
        views.append(
            MessageView(
                item.origin, item.turn, item.role, item.kind, item.id, shown, cut, tokens, state, reasoning, editable
            )
        )
    return views


def page_of(
    session: Session, items: Sequence[Item], offset: int, limit: int, chars: int | None = PAGE_CHARS
) -> MessagePage:
    return MessagePage(len(items), offset, message_views(session, items[offset : offset + limit], chars))


def turn_items(session: Session, turn: int) -> list[Item]:
    """A turn's messages as the model reads them, or as it would if they were not dropped or folded."""
    view = session.view
    ranges.check_turns(view, turn, None)
    stubs = {item.origin: item for item in view.items if item.role == "tool" and item.turn == turn}
    return [stubs.get(item.seq) or view.edited(item) for item in logged(view, turns=[turn]) if not item.empty]


def show_turn(session: Session, turn: int) -> list[MessageView]:
    return message_views(session, turn_items(session, turn), None)


def show_seq(session: Session, seq: int) -> list[MessageView]:
    """One message exactly as it was logged."""
    if seq not in session.log.nodes:
        known = 0 <= seq <= session.log.last_seq
        raise ShearsError("target-not-found", "event" if known else "seq", seq=seq, last=session.log.last_seq)
    return message_views(session, [session.view.layout.item(seq)], None)
