"""The difference between the host's surface and our view, as instructions for the bridge."""

from collections.abc import Sequence

from msgspec import Raw, Struct

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.transcript import Transcript
from dsh_shears.view import definitions
from dsh_shears.view.content import Part, recipes
from dsh_shears.view.view import HEAD, View


class Send(Struct, omit_defaults=True):
    """One message: the event at `seq`, or a new user message with `id`. `content` is as in `content.recipe`."""

    seq: int | None = None
    id: str | None = None
    content: list[Part] | None = None


class Overlay(Struct, kw_only=True):
    head: list[Send]
    swaps: dict[str, list[Send]] = {}  # by message id; an empty list removes the message
    hidden_tools: list[str]
    changed_tools: dict[str, Raw] = {}  # definitions, by name
    removed: int = 0
    replaced: int = 0
    restored: int = 0
    pinned: int = 0  # pins and reminders


def sends(log: Transcript, items: Sequence[Item]) -> list[Send]:
    return [
        Send(item.seq, content=parts) if item.seq >= 0 else Send(id=f"shears-{item.id}", content=parts)
        for item, parts in zip(items, recipes(log, items), strict=True)
    ]


def overlay(view: View, *, pins: bool) -> Overlay:
    """Without `pins` it suits a summary call: a pin that got into a summary could no longer be removed."""
    log = view.log
    placed = [(slot, item) for slot, item in view.request if pins or not item.is_pin]
    read: dict[int, list[Send]] = {seq: [] for seq in (HEAD, *log.surface)}
    result = Overlay(head=read[HEAD], hidden_tools=view.hidden_tools)
    for name, logged in definitions.by_name(log.tools).items() if view.replacements else ():
        if view.tool_definitions[name] != logged:
            result.changed_tools[name] = Raw(view.tool_definitions[name])
    for (slot, item), send in zip(placed, sends(log, [item for _, item in placed]), strict=True):
        read[slot].append(send)
        if send.content is None:
            result.restored += item.seq != slot
        elif item.is_added:
            result.pinned += 1
        else:
            result.replaced += 1
    for slot in log.surface:
        if read[slot] != ([] if log.nodes[slot].empty else [Send(slot)]):
            result.swaps[log.nodes[slot].id] = read[slot]
    present = {item.key for item in view.items}
    result.removed = sum(
        not item.empty and (view.is_dropped(item) or (item.key not in present and item.role != "tool" and not item.op))
        for _, item in view.logged
    )
    return result
