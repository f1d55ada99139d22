"""Turns what is pending into swaps, which the bridge validates and appends to the host's log.

The host can replace many nodes with one, never one with many. So a range is cut into several slots from the start:
after an undo each holds a share of the originals, and the host can still compact some and keep others. Slots double
in size going back from the range's end, so the host never has to keep more than twice the tail that it wants.
"""

from collections.abc import Callable, Container, Iterator
from itertools import groupby

from msgspec import Struct, to_builtins

from dsh_shears.condense.transcript import transcript
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.protection import unanswered
from dsh_shears.conversation.turns import name_turns, turn_ranges
from dsh_shears.dsh import marks
from dsh_shears.view import apply, content
from dsh_shears.view.keys import piece_key
from dsh_shears.view.layout import Placed, made_item
from dsh_shears.view.overlay import Send, sends
from dsh_shears.view.plan import Plan
from dsh_shears.view.view import View

SMALLEST_SLOT = 8_000  # log bytes
FILLER = "[…]"
RESTORED = "[Earlier messages of this conversation, restored as a transcript.]"

Run = tuple[list[int], list[Item]]  # neighbouring surface nodes, and what they hold


class Checkpoint(Struct, tag="checkpoint", rename="camel"):
    shadowed: list[int]
    blocks: list[str]
    compaction_id: str
    provider: str
    model: str


class Slot(Struct, tag="slot"):
    shadowed: list[int]
    blocks: list[str]
    source: dict[str, object]


class Result(Struct, tag="result"):
    """A tool result with other content. The host takes one only inside a turn."""

    shadowed: list[int]
    message: Send


Swap = Checkpoint | Slot | Result


def next_swaps(view: View, *, in_turn: bool) -> list[Swap]:
    """The next batch that can be written now: every undo, or else one edit. Empty when there is none."""
    swaps: list[Swap] = []
    for seqs, items in _slots(view.logged):
        if any(item.edit in view.undone for item in items):
            restored = [item for _, item in apply.unfold([(seqs[0], item) for item in items], view.undone)]
            swaps.append(_swap(view, (seqs, restored)))
    swaps = [swap for swap in swaps if in_turn or not isinstance(swap, Result)]
    if swaps:
        return swaps
    for edit in view.pending:
        plan = view.edits.plan(edit)
        if apply.fits(view.logged, plan):
            swaps = _plan_swaps(view, edit, plan)
            if in_turn or not any(isinstance(swap, Result) for swap in swaps):
                return swaps
    return [
        _swap(view, span, muted=view.dropped.keys() & muted)
        for span in _slots(view.logged)
        if (muted := set(view.layout.muted.get(span[0][0], ()))) and not muted <= view.dropped.keys()
    ]


def settle_swaps(view: View) -> list[Swap]:
    """Take dropped turns out of the log's own text, so that the host's meter sees the drop. No request changes."""

    def unmuted(slot: int, item: Item) -> bool:
        return view.is_dropped(item) and item.turn not in view.layout.muted.get(slot, ())

    unsettled = {slot for slot, item in view.logged if unmuted(slot, item)}
    slots = _slots(view.logged)
    runs = _joined(slots, lambda span: 0 if span[0][0] in unsettled and all(map(view.is_dropped, span[1])) else None)
    return [_swap(view, span, muted=view.dropped) for span in runs if span[0][0] in unsettled]


def _slots(placed: Placed) -> list[Run]:
    return [([slot], [item for _, item in entries]) for slot, entries in groupby(placed, key=lambda entry: entry[0])]


def _joined(slots: list[Run], range_of: Callable[[Run], int | None]) -> Iterator[Run]:
    """Join neighbours that one range covers whole, into spans that double in size going back."""
    for covered_by, group in groupby(slots, key=range_of):
        run = list(group)
        if covered_by is None:
            yield from run
            continue
        cuts, done, size, waiting = [len(run)], 0, 0, 0
        for index in range(len(run) - 1, 0, -1):
            size += sum(item.size for item in run[index][1])
            waiting += sum(map(unanswered, run[index][1]))
            if not waiting and size >= max(SMALLEST_SLOT, done):
                cuts.append(index)
                done, size = done + size, 0
        start = 0
        for end in reversed(cuts):
            yield [seqs[0] for seqs, _ in run[start:end]], [item for _, items in run[start:end] for item in items]
            start = end


def _plan_swaps(view: View, edit: str, plan: Plan) -> list[Swap]:
    owner = apply.owners(plan)
    heads = {fold.at: fold.blocks for fold in plan.folds}

    def range_of(span: Run) -> int | None:
        ranges = {owner.get(item.group) for item in span[1]}
        return ranges.pop() if len(ranges) == 1 else None

    swaps: list[Swap] = []
    pieces = 0
    for seqs, items in _joined(_slots(apply.stubbed(view.logged, edit, plan)), range_of):
        after: list[Item] = []
        for index, group in groupby(items, key=lambda item: owner.get(item.group)):
            run = list(group)
            if index is None:
                after += run
                continue
            pieces += 1
            key = piece_key(edit, index, pieces)
            blocks = next((heads.pop(item.group) for item in run if item.group in heads and not item.empty), [])
            after.append(made_item(key, plan.folds[index].op, run, blocks))
        if any(item.edit == edit for item in after):
            swaps.append(_swap(view, (seqs, after), edit))
    # Text first: if the host dies halfway through the batch, no history is left out without its replacement.
    return sorted(swaps, key=lambda swap: isinstance(swap, Slot) and swap.blocks == [FILLER])


def _swap(view: View, span: Run, new: str = "", muted: Container[int] = ()) -> Swap:
    """The plainest standard events that make these surface nodes hold these items."""
    seqs, items = span
    first = items[0]
    if len(items) == 1 and view.log.nodes[seqs[0]].role == "tool" and first.role == "tool":
        return Result(seqs, sends(view.log, [first])[0])
    if new and len(items) == 1 and first.blocks:
        route = view.effects.cuts[new].route
        provider, model = route if route and first.is_summary else (marks.KIND, first.op)
        return Checkpoint(seqs, list(first.blocks), marks.checkpoint_id(first.op, first.key), provider, model)

    def is_muted(item: Item) -> bool:
        return item.turn in muted and view.is_dropped(item)

    parts = [
        marks.MadePart(str(item.key), item.op, [beneath.key for beneath in item.covers], list(item.blocks or ()))
        if new and item.edit == new
        else item.key
        for item in items
    ]
    left_out = sorted({item.turn for item in items if is_muted(item)})
    blocks = [f"[The user left out {name_turns(turn_ranges(left_out))!s}.]"] if left_out else []
    if kept := [item for item in items if not item.empty and not is_muted(item)]:
        blocks.append(f"{RESTORED}\n{transcript(content.entries(view.log, kept))}")
    return Slot(seqs, blocks or [FILLER], to_builtins(marks.SlotSource(marks.KIND, marks.VERSION, parts, left_out)))
