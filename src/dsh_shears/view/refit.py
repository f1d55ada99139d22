"""Carry a plan over to another view of the same messages: that of a fork, or the one after an undo."""

from collections.abc import Container, Iterable

from dsh_shears.conversation.item import Item, Key
from dsh_shears.conversation.protection import standing
from dsh_shears.view import ranges
from dsh_shears.view.layout import seq_range
from dsh_shears.view.measure import Measure
from dsh_shears.view.view import View


def items_between(view: View, first: int, last: int, skips: Container[int] = ()) -> list[Item]:
    """The items that stand for the original messages from `first` to `last`, less the instructions in force.

    It is empty if a checkpoint reaches across either end.
    """
    protected = ranges.protection(view, Measure(view.log))
    groups: dict[Key, list[Item]] = {}
    for item in view.items:
        if not (standing(item) and item.key in protected):
            groups.setdefault(item.group, []).append(item)
    taken = set()
    for group, pieces in groups.items():
        low, high = seq_range(pieces)
        if low <= last and high >= first and low not in skips:
            if low < first or high > last:
                return []
            taken.add(group)
    return [item for item in view.items if item.group in taken]


def stubs_for(view: View, stubs: Iterable[tuple[Key, str]]) -> tuple[list[tuple[Key, str]], list[Item]]:
    """Those of the stubs whose output the view still shows, and that output. Each is given by any key of its output."""
    results = {item.origin: item for item in view.items if item.role == "tool" and not item.is_stub}
    kept = [(item, text) for key, text in stubs if (item := results.get(view.layout.item(key).origin))]
    return [(item.key, text) for item, text in kept], [item for item, _ in kept]
