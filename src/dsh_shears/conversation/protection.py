"""What no edit may take away, and where a range may begin and end."""

from collections.abc import Callable, Container, Sequence

from dsh_shears.conversation.entry import USER_WORDS
from dsh_shears.conversation.item import Item, Key

LATEST_TURN = "latest-turn"
UNFINISHED = "unfinished-tools"
INSTRUCTIONS = "instructions"
LATEST_STEPS = 2


def standing(item: Item) -> bool:
    """Whether it instructs the whole session rather than belonging to its turn. The host sends these only once."""
    return item.nature in ("system", "instructions", "snapshot")


def extent(items: Sequence[Item]) -> tuple[int, int]:
    """The first and last turn. Instructions count only if there is nothing else."""
    talk = [item for item in items if not standing(item)] or items
    return min(item.turn for item in talk), max(item.last_turn for item in talk)


def steps(items: Sequence[Item]) -> list[list[Item]]:
    """Split at step boundaries. A tool call and its results are always in one part."""
    parts: list[list[Item]] = []
    place: object = None
    waiting = 0
    for item in items:
        here = item.group if item.is_checkpoint else (item.turn, item.step)
        if not parts or (not waiting and here != place):
            parts.append([])
        parts[-1].append(item)
        place = here
        waiting += unanswered(item)
    return parts


def unanswered(item: Item) -> int:
    """How it changes the number of tool calls that wait for a result."""
    return -1 if item.role == "tool" else item.calls


def _sets_task(item: Item) -> bool:
    """Whatever opens a turn counts, so that a source that we do not know cannot lose the agent its task."""
    return item.nature in (*USER_WORDS, "skill") or (item.role == "user" and item.step <= 1)


def protected(
    items: Sequence[Item],
    latest: int,
    is_long: Callable[[list[Item]], bool],
    in_use: Callable[[list[Item]], Container[int]],
) -> dict[Key, str]:
    """The reason for each item that no range edit may cover.

    Everything from turn `latest` on is protected. If `is_long` says that this turn is the bulk of the session,
    only these are: what it was asked, its latest steps, and the steps with a call that is still `in_use`.
    """
    reasons: dict[Key, str] = {}
    snapshots: dict[str, Key] = {}
    talk: list[Item] = []
    for item in items:
        if not standing(item):
            talk.append(item)
        elif item.nature == "snapshot":
            snapshots[item.kind] = item.key
        else:
            reasons[item.key] = INSTRUCTIONS
    reasons.update(dict.fromkeys(snapshots.values(), INSTRUCTIONS))

    tail = [item for item in talk if item.turn >= latest and not item.is_checkpoint]
    parts = steps(tail)
    if len(parts) > LATEST_STEPS and is_long(tail):
        needed = in_use(tail)
        held = [part for part in parts[:-LATEST_STEPS] if any(item.calls and item.origin in needed for item in part)]
        tail = [*filter(_sets_task, tail), *(item for part in (*held, *parts[-LATEST_STEPS:]) for item in part)]
    reasons.update((item.key, LATEST_TURN) for item in tail)
    if sum(map(unanswered, talk)):
        reasons.update((item.key, UNFINISHED) for item in steps(talk)[-1])
    return reasons
