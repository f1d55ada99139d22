"""A transcript as items: what each node of the surface stands for, and what lies beneath each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.entry import CHECKPOINT
from dsh_shears.conversation.item import Item, Key, Op
from dsh_shears.conversation.protection import extent, standing
from dsh_shears.conversation.transcript import Transcript

Placed = list[tuple[int, Item]]  # items in order, each with the seq of the surface node that it sits in


class Quoted(NamedTuple):
    """What a result of the recall tool quotes."""

    items: list[Item]
    earlier: dict[str, tuple[int, set[int]]]  # by earlier session: its revision then, and the turns; none for any


class Reminder(Struct, kw_only=True, gc=False):
    """The passages that were chosen for a prompt. It is stored with the audit trail, and holds no text."""

    prompt: int
    node: int  # the log's last message at that time
    at: int  # and its last event
    quotes: list[tuple[int, int, int]]  # a message's seq, and the first and the last sentence
    tokens: int = 0


class Layout:
    """By itself it knows plain messages. A subclass fills in what the host's replacements stand for."""

    def __init__(self, log: Transcript) -> None:
        self.log = log
        self.made: dict[str, list[Item]] = {}  # by edit: all that it put in the log, whoever made it
        self.landed: dict[str, int] = {}  # by edit: the seq at which it reached the log
        self.muted: dict[int, list[int]] = {}  # by slot: the dropped turns that its own text leaves out
        self.sealed: dict[str, list[Key]] = {}  # by another plugin's edit: what it took away, never to be quoted
        self.replacements: dict[int, tuple[Item, ...]] = {}  # by seq, in that order
        self.quotes: dict[int, Quoted] = {}  # by result of the recall tool; kept by `view.recalled`
        self.reminders: dict[int, list[Reminder]] = {}  # by prompt, oldest first; kept by the session
        self._items: dict[Key, Item] = {}

    def update(self) -> None:
        """Take in the replacements that the log has gained."""

    def place(self, surface: Iterable[int]) -> Placed:
        placed: Placed = []
        for seq in surface:
            if seq in self.replacements:
                placed.extend((seq, item) for item in self.replacements[seq])
            else:
                placed.append((seq, self.item(seq)))
        return placed

    def item(self, key: Key) -> Item:
        found = self._items.get(key)
        if found is None:
            node = self.log.nodes[int(key)]
            found = self._items[key] = Item(
                key=key,
                seq=node.seq,
                id=node.id,
                turn=node.turn,
                last_turn=node.turn,
                step=node.step,
                role=node.role,
                kind=node.kind,
                nature=node.nature,
                calls=node.calls,
                empty=node.empty,
                size=node.size,
                group=key,
            )
        return found

    def surface_at(self, seq: int) -> list[int]:
        """The surface once that event was logged."""
        surface: list[int] = []
        stack, replacements = [iter(self.log.surface)], self.replacements
        while stack:
            for each in stack[-1]:
                if each <= seq:
                    surface.append(each)
                elif each in replacements:
                    stack.append(iter(self.log.nodes[each].replaces))
                    break
            else:
                stack.pop()
        return surface


def walk(items: Sequence[Item], opens: Callable[[Item], object]) -> Iterator[Item]:
    """The items in order. Each one that `opens` is followed by a walk of what it covers."""
    stack = [*reversed(items)]
    while stack:
        yield (item := stack.pop())
        if item.covers and opens(item):
            stack.extend(reversed(item.covers))


def beneath(items: Sequence[Item], *, backwards: bool = False) -> Iterator[Item]:
    """The original messages that the items are or stand for."""
    step = 1 if backwards else -1
    stack = list(items[::step])
    while stack:
        item = stack.pop()
        if item.covers:
            stack += item.covers[::step]
        else:
            yield item


def seq_range(items: Sequence[Item]) -> tuple[int, int]:
    """The first and last original message of the items. Instructions count only if there is nothing else."""
    first, last = (
        next((item for item in beneath(items, backwards=backwards) if not standing(item)), next(beneath(items))).origin
        for backwards in (False, True)
    )
    return first, last


def checkpoint_item(key: Key, covers: Sequence[Item]) -> Item:
    first, last = extent(covers)
    return Item(
        key=key,
        seq=-1,
        id=str(key),
        turn=first,
        last_turn=last,
        role="user",
        kind="compact-checkpoint",
        nature=CHECKPOINT,
        size=sum(item.size for item in covers),
        group=key,
        covers=tuple(covers),
        count=sum(item.count for item in covers),
    )


def made_item(key: str, op: Op, covers: Sequence[Item], blocks: Sequence[str] | None) -> Item:
    """A stub or a checkpoint piece of ours. Without `blocks` its text is that of its own event."""
    edit, group = key.partition(".")[0], key.partition("/")[0]
    text = None if blocks is None else tuple(blocks)
    if op == "shrink":
        return replace(covers[0], key=key, group=key, op=op, edit=edit, blocks=text, covers=tuple(covers))
    return replace(checkpoint_item(key, covers), group=group, op=op, edit=edit, blocks=text, empty=text == ())
