"""A past request as it was sent: its tools and its messages with the edits of that moment, and what was new in it."""

from itertools import takewhile
from typing import Any, Literal

from msgspec import Struct, json
from msgspec.structs import replace

from dsh_shears.conversation.item import Item, Key
from dsh_shears.conversation.model import Block, Usage
from dsh_shears.conversation.tokens import message_tokens
from dsh_shears.reports.differences import Difference, Sent, differences, kept_prefix
from dsh_shears.reports.marks import Marks
from dsh_shears.reports.turns import STATES, TurnState
from dsh_shears.session.left_out import as_received, recorded
from dsh_shears.session.past_requests import answer_at, answers, view_sent
from dsh_shears.session.session import Session
from dsh_shears.view.measure import Measure

MessageChange = Literal["same", "changed", "new"]


class SentMessage(Struct, kw_only=True):
    seq: int  # -1 for a pin or a pending checkpoint
    turn: int
    role: str
    kind: str
    state: TurnState
    change: MessageChange  # against the request before
    tokens: int
    content: list[Block]  # reasoning too
    tool_call_id: str
    cut: int  # characters left off the ends of its blocks


class SentTool(Struct):
    name: str
    tokens: int
    definition: dict[str, Any]


class SentRequest(Struct, kw_only=True):
    seq: int  # of its answer
    turn: int
    step: int
    time: int
    provider: str
    model: str
    usage: Usage | None
    previous: int | None  # the seqs of the requests around it
    next: int | None
    changes: list[Difference]  # to what the request before had sent
    kept: int  # messages at its start that are as in the request before
    new: int
    removed: int  # messages of the request before that it no longer has
    system: str  # the prompt at its head, which is also its first message
    tools: list[SentTool]
    total: int
    offset: int
    messages: list[SentMessage]


def _identity(item: Item) -> Key:
    """A stub is its tool result, changed."""
    return item.origin if item.role == "tool" else item.group


def _clipped(content: list[Block], chars: int | None) -> tuple[list[Block], int]:
    blocks = [replace(block, text=block.text[:chars], arguments=block.arguments[:chars]) for block in content]
    whole, shown = (sum(len(block.text) + len(block.arguments) for block in each) for each in (content, blocks))
    return blocks, whole - shown


def request(
    session: Session,
    at: int | None,
    *,
    only_changes: bool = False,
    offset: int = 0,
    limit: int | None = None,
    chars: int | None = None,
) -> SentRequest:
    """The request whose answer is `at`, or the latest. With `only_changes` it lists no message that is the same."""
    answer, seqs = answer_at(session, at), [node.seq for node in answers(session)]
    index = seqs.index(answer.seq)
    view = view_sent(session, answer)
    measure, changes = Measure.of_answer(view, answer), []
    earlier: list[Item] = []
    left_out, reduced = recorded(session, answer.asked), set[int]()
    if index:
        before = session.log.nodes[seqs[index - 1]]
        then = view_sent(session, before)
        earlier, changes = then.shown, differences(session, Marks(session), Sent(before, then), Sent(answer, view))
        reduced = left_out.beyond(recorded(session, before.asked))
    old = {_identity(item): item for item in earlier}
    held = {_identity(item) for item in view.shown}

    def change(item: Item) -> MessageChange:
        was = old.get(_identity(item))
        return "new" if was is None else "same" if view.same(was, item) and item.seq not in reduced else "changed"

    listed = [item for item in view.shown if not only_changes or change(item) != "same"]
    page = listed[offset:][:limit]
    messages = []
    for item, message in zip(page, as_received(view, answer, left_out, page), strict=True):
        blocks, cut = _clipped(message.content, chars)
        messages.append(
            SentMessage(
                seq=item.origin,
                turn=item.turn,
                role=item.role,
                kind=item.kind,
                state=STATES.get(item.op, "kept"),
                change=change(item),
                tokens=round(message_tokens(message) * measure.scale),
                content=blocks,
                tool_call_id=message.tool_call_id,
                cut=cut,
            )
        )
    head = view.messages([item for item in view.shown[:1] if item.role == "system"])
    return SentRequest(
        seq=answer.seq,
        turn=answer.turn,
        step=answer.step,
        time=answer.asked_time,
        provider=answer.provider,
        model=answer.model,
        usage=answer.usage,
        previous=seqs[index - 1] if index else None,
        next=next(iter(seqs[index + 1 :]), None),
        changes=changes,
        kept=kept_prefix(view, list(takewhile(lambda item: item.seq not in reduced, earlier)), view.shown),
        new=len(held - old.keys()),
        removed=len(old.keys() - held),
        system=head[0].text if head else "",
        tools=[SentTool(name, measure.text(text), json.decode(text)) for name, text in view.offered_tools.items()],
        total=len(listed),
        offset=offset,
        messages=messages,
    )
