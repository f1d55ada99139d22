"""Which items a range edit may take, and the refusals when it asks for more."""

from collections.abc import Iterable, Sequence

from dsh_shears.conversation.exchange import in_use
from dsh_shears.conversation.item import Item, Key, RangeOp
from dsh_shears.conversation.protection import INSTRUCTIONS, extent, protected, standing
from dsh_shears.conversation.turns import name_turns
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.view.layout import seq_range
from dsh_shears.view.measure import Measure
from dsh_shears.view.plan import PlannedRange
from dsh_shears.view.view import View

WHOLE_SESSION = 0.9  # a turn with this share of all that was ever said makes a session of one long turn


def protection(view: View, measure: Measure, long_above: int | None = None) -> dict[Key, str]:
    """The latest turn also opens up when it alone is over `long_above` tokens, by default half the window."""
    said = [item for item in view.items if not standing(item)]
    latest = max((item.turn for item in view.read(said) if not item.is_checkpoint), default=0)
    limit = long_above or (view.log.window and view.log.window // 2)

    def held(tail: list[Item]) -> set[int]:
        return in_use(view.log.exchanges(view.entries(view.read(tail))))

    def is_long(tail: list[Item]) -> bool:
        size = sum(item.size for item in said if item.turn >= latest)
        if size >= WHOLE_SESSION * sum(item.size for item in said):
            return True
        return bool(limit and measure.tokens(view.read(tail)) > limit)

    return protected(view.items, latest, is_long, held)


def kept_by_setting(view: View) -> set[Key]:
    """The calls that `keepOutput` lists, with their results. Their prompts stay too, to say what they were for."""
    if not view.settings.keep_output:
        return set()
    read = view.read(item for item in view.items if not (item.is_checkpoint or standing(item)))
    whole = {item.origin for item in read if not item.is_stub}
    calls = view.log.exchanges(view.entries(item for item in read if item.calls or item.role == "tool"))
    answered = (each for each in calls if each.result and each.result.seq in whole and not each.failed)
    kept = {each.seq for each in answered if each.is_listed(view.settings.keep_output, view.log.header.cwd)}
    places = {(item.turn, item.step) for item in read if item.origin in kept}
    turns = {turn for turn, _ in places}
    return {item.key for item in read if (item.turn, item.step) in places or (item.is_prompt and item.turn in turns)}


def check_turns(view: View, first: int, last: int | None) -> range:
    last = first if last is None else last
    known = len(view.log.turns)
    if first > last:
        raise ShearsError("invalid-range", "backwards", first=first, last=last)
    if first < 1 or last > known:
        raise ShearsError("invalid-range", "turn" if known else "empty", turn=first if first < 1 else last, last=known)
    return range(first, last + 1)


def require_uncovered(view: View, turns: Iterable[int]) -> None:
    for turn in turns:
        if turn in view.covering:
            raise ShearsError("covered", "turn", turn=turn, checkpoint=view.covering[turn].edit)


def in_turns(view: View, measure: Measure, turns: range) -> list[Item]:
    """The items of these turns. A checkpoint is taken only if it lies wholly within them."""
    inside = [item for item in view.items if item.turn <= turns[-1] and item.last_turn >= turns[0]]
    groups = {item.group for item in inside if item.is_checkpoint}
    for item in view.items:
        if item.group in groups and not (item.turn in turns and item.last_turn in turns):
            covered = (turn for turn in turns if turn in view.covering and view.covering[turn].edit == item.edit)
            require_uncovered(view, covered)
    return free(inside, protection(view, measure))


def free(items: Sequence[Item], reasons: dict[Key, str]) -> list[Item]:
    """The items without their instructions. Refuses if a turn among them has nothing else that may go."""
    open_turns = {item.turn for item in items if item.key not in reasons and not standing(item)}
    for item in items:
        reason = reasons.get(item.key, INSTRUCTIONS)
        if reason != INSTRUCTIONS and item.turn not in open_turns:
            raise ShearsError("protected", reason=reason, turn=item.turn, holds=phrase(f"protected.{reason}"))
    return [item for item in items if item.key not in reasons]


def fold(view: View, items: Sequence[Item], op: RangeOp, blocks: list[str]) -> PlannedRange:
    """Instructions in force stay where they are and split a range. Its text goes to the largest part."""
    groups = {item.group: None for item in items}
    runs: list[list[Item]] = [[]]
    for item in view.items:
        if item.group not in groups:
            runs.append([])
        elif not item.empty:
            runs[-1].append(item)
    largest = max(runs, key=lambda run: sum(item.size for item in run))
    if not largest:
        raise ShearsError("nothing-to-do", "empty-range")
    first, last = seq_range(items)
    others = (item.origin for item in view.items if not (item.group in groups or item.is_checkpoint or standing(item)))
    skips = [seq for seq in others if first < seq < last]
    return PlannedRange(op=op, covers=list(groups), at=largest[0].group, blocks=blocks, seqs=(first, last), skips=skips)


def describe(items: Sequence[Item]) -> Phrase:
    return name_turns([extent(items)])
