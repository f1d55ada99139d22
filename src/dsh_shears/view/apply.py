"""Plans and undos applied to a list of items. Views and commits both go through these, so they cannot disagree."""

from collections.abc import Container

from dsh_shears.conversation.item import Item, Key
from dsh_shears.conversation.protection import unanswered
from dsh_shears.view.keys import piece_key, stub_key, stub_text
from dsh_shears.view.layout import Placed, made_item, walk
from dsh_shears.view.plan import Plan


def unfold(placed: Placed, undone: Container[str]) -> Placed:
    """Put back what the undone edits cover."""
    result: Placed = []
    for entry in placed:
        slot, top = entry
        if top.edit not in undone:
            result.append(entry)
            continue
        back = (item for item in walk([top], lambda each: each.edit in undone) if item.edit not in undone)
        # An old system prompt would revert the host's current one.
        result += [(slot, item) for item in back if item.role not in ("system", "developer")]
    return result


def fits(placed: Placed, plan: Plan) -> bool:
    """Whether all that the plan covers is still there, unchanged, with each tool call beside its result."""
    folded = owners(plan)
    waiting = sum(unanswered(item) for _, item in placed if item.group in folded)
    return not waiting and plan.keys() <= {item.group for _, item in placed}


def stubbed(placed: Placed, edit: str, plan: Plan) -> Placed:
    texts = dict(plan.stubs)
    return [
        (slot, made_item(stub_key(edit, item.key), "shrink", [item], [stub_text(edit, texts[item.key])]))
        if item.key in texts
        else (slot, item)
        for slot, item in placed
    ]


def owners(plan: Plan) -> dict[Key, int]:
    """The range that covers each group."""
    return {key: index for index, fold in enumerate(plan.folds) for key in fold.covers}


def applied(placed: Placed, edit: str, plan: Plan) -> Placed:
    """The items once a plan that fits is carried out."""
    owner = owners(plan)
    covered: list[list[Item]] = [[] for _ in plan.folds]
    for _, item in placed:
        if item.group in owner:
            covered[owner[item.group]].append(item)
    heads = {
        fold.at: made_item(piece_key(edit, index, 0), fold.op, covered[index], fold.blocks)
        for index, fold in enumerate(plan.folds)
    }
    result: Placed = []
    for slot, item in stubbed(placed, edit, plan):
        if item.group in heads and not item.empty:
            result.append((slot, heads.pop(item.group)))
        elif item.group not in owner:
            result.append((slot, item))
    return result
