"""The text of items, through the filters that they carry. The bridge builds its messages from the same recipes.

Outside this package, text is read through `View.messages`, which leaves no filter to be forgotten.
"""

from collections.abc import Sequence
from operator import eq

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Block, Message, filtered
from dsh_shears.conversation.transcript import Transcript


class Reasoning(Struct, tag="reasoning"):
    """By default it stands in for the reasoning of a rewritten answer, which would give the old answer away.

    DeepSeek refuses an answer that comes back without its reasoning, and the host's adapters skip a blank one.
    """

    text: str = "…"


class ToolCall(Struct, tag="tool-call"):
    id: str
    name: str
    arguments: str


class Renamed(Struct, tag="renamed"):
    """A logged image or file under another name."""

    block: int
    name: str


Part = int | str | Reasoning | ToolCall | Renamed  # the index of a logged block that stays, or a new block


def recipe(item: Item, logged: Message) -> list[Part] | None:
    """The content of an item; None if that is the logged message's own."""
    own: list[Part] = [*range(len(logged.content))]
    parts = list(own) if item.blocks is None else _substituted(item, logged)
    for at, part in enumerate(parts if item.filters else ()):
        before = _block(part, logged)
        if (block := filtered(before, item.filters)) is not before:
            parts[at] = _part(block, part)
    return None if item.blocks is None and parts == own else parts


def _substituted(item: Item, logged: Message) -> list[Part]:
    """A rewrite keeps attachments and tool calls."""
    text: list[Part] = list(item.blocks or ())
    if not item.is_rewrite:
        return text
    kinds = [block.type for block in logged.content]
    at = next((i for i, kind in enumerate(kinds) if kind in ("text", "tool-call")), len(kinds))
    kept = [i for i, kind in enumerate(kinds) if kind not in ("text", "reasoning")]
    reasoning = [Reasoning()] if "reasoning" in kinds else []
    return [*reasoning, *(i for i in kept if i < at), *text, *(i for i in kept if i >= at)]


def _block(part: Part, logged: Message) -> Block:
    if isinstance(part, int):
        return logged.content[part]
    if isinstance(part, Renamed):
        block = logged.content[part.block]
        return replace(block, attachment={**(block.attachment or {}), "name": part.name})
    if isinstance(part, ToolCall):
        return Block("tool-call", id=part.id, name=part.name, arguments=part.arguments)
    return Block("text", part) if isinstance(part, str) else Block("reasoning", part.text)


def _part(block: Block, was: Part) -> Part:
    if block.attachment and isinstance(was, int):
        return Renamed(was, block.attachment["name"])
    if block.type == "tool-call":
        return ToolCall(block.id, block.name, block.arguments)
    return Reasoning(block.text) if block.type == "reasoning" else block.text


def _logged(log: Transcript, items: Sequence[Item]) -> list[Message]:
    found = iter(log.messages([item.seq for item in items if item.seq >= 0]))
    return [next(found) if item.seq >= 0 else Message("user", [], item.id) for item in items]


def recipes(log: Transcript, items: Sequence[Item]) -> list[list[Part] | None]:
    """It reads only the messages that an edit may have changed."""
    logged = iter(_logged(log, [item for item in items if item.blocks is not None or item.filters]))
    return [recipe(item, next(logged)) if item.blocks is not None or item.filters else None for item in items]


def messages(log: Transcript, items: Sequence[Item]) -> list[Message]:
    result = _logged(log, items)
    for at, (item, logged) in enumerate(zip(items, result, strict=True)):
        if (item.blocks is not None or item.filters) and (parts := recipe(item, logged)) is not None:
            result[at] = replace(logged, content=[_block(part, logged) for part in parts])
    return result


def same(log: Transcript, one: Item, other: Item) -> bool:
    """A checkpoint or stub has the same text pending and landed, and only its pending form has `blocks`."""
    if one.group != other.group or not (one.covers or one.blocks == other.blocks):
        return False
    return one.filters == other.filters or eq(*(each.content for each in messages(log, [one, other])))


def entries(log: Transcript, items: Sequence[Item]) -> list[Entry]:
    return [
        Entry(item.origin, item.turn, item.step, item.nature, message, item.kind, item.filters)
        for item, message in zip(items, messages(log, items), strict=True)
    ]
