"""How a request differs from an earlier one, other than by going on from it."""

from collections.abc import Sequence
from itertools import compress, count, takewhile
from operator import eq, is_not
from typing import Literal

from msgspec import Struct

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Node
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.reports.marks import Marks
from dsh_shears.reports.turns import excerpt
from dsh_shears.session.session import Session
from dsh_shears.view.measure import Measure
from dsh_shears.view.view import View

NAMED_TOOLS = 6
QUOTED_LINES = 2
LEAD_CHARS = 30


class Difference(Struct):
    kind: Literal["model", "edit", "compaction", "tools", "system"]
    label: Phrase
    edit: str | None = None  # its entry in the history
    tools: list[str] = []  # those that it concerns


class Sent(Struct):
    """A request, known by its answer."""

    answer: Node
    view: View


def differences(session: Session, marks: Marks, before: Sent, after: Sent) -> list[Difference]:
    """The likeliest root first: an edit brings the recall tool, and a compaction makes the host rebuild its prompt."""
    found = _model_changes(session, before.answer, after.answer)
    happened = marks.between(before.answer.asked, after.answer.asked)
    old, new, kept = _compared(session, before, after)
    tools = _tool_changes(before.view.offered_tools, after.view.offered_tools)
    messages_changed = kept < len(old)
    if messages_changed or (tools and before.view.tool_changes != after.view.tool_changes):
        found += [Difference("edit" if m.kind == "edit" else "compaction", m.label, m.edit) for m in happened]
        if messages_changed and not happened:
            pin = next((item for item in (old[kept], *new[kept : kept + 1]) if item.is_pin), None)
            if before.view.settings != after.view.settings:
                found.append(Difference("edit", phrase("change.switched")))
            elif pin:
                found.append(Difference("edit", phrase("change.pin", id=pin.edit), pin.edit))
            else:
                found.append(Difference("edit", phrase("change.earlier-edit")))
    return [*found, *tools, *_system_changes(before.view, after.view)]


def _compared(session: Session, before: Sent, after: Sent) -> tuple[list[Item], list[Item], int]:
    """The messages of each without the system prompt, and how many they begin with alike."""
    old, new = ([item for item in each.view.shown if item.nature != "system"] for each in (before, after))
    kept = kept_prefix(after.view, old, new)
    if offloaded := {t.seq for seq, t in session.log.offloads if before.answer.asked < seq <= after.answer.asked}:
        kept = next((at for at, item in enumerate(old[:kept]) if item.seq in offloaded), kept)
    return old, new, kept


def unchanged_tokens(session: Session, before: Sent, after: Sent, total: int) -> tuple[int, int]:
    """The tokens ahead of the first changed message of a request of that `total`, and how many of all were estimated.

    Old text has to be read from the log again, so only the shorter side is measured.
    """
    _, new, kept = _compared(session, before, after)
    measure = Measure(after.view.log)
    if 2 * kept > len(new):
        behind = measure.tokens(new[kept:])
        return total - behind, behind
    head = [item for item in after.view.shown[:1] if item.role == "system"]
    ahead = measure.tools(after.view) + measure.tokens([*head, *new[:kept]])
    return ahead, ahead


def kept_prefix(view: View, old: Sequence[Item], new: Sequence[Item]) -> int:
    """How many messages the two begin with alike. Most are the very same item."""
    others = compress(count(), map(is_not, old, new))
    return next((at for at in others if not view.same(old[at], new[at])), min(len(old), len(new)))


def _model_changes(session: Session, before: Node, after: Node) -> list[Difference]:
    if (before.provider, before.model) != (after.provider, after.model):
        old, new = (n.model if before.model != after.model else f"{n.provider}/{n.model}" for n in (before, after))
        return [Difference("model", phrase("change.model", old=old, new=new))]
    old, new = (session.log.setup_at(node.asked).effort or "-" for node in (before, after))
    return [Difference("model", phrase("change.effort", old=old, new=new))] if old != new else []


def _tool_changes(old: dict[str, str], new: dict[str, str]) -> list[Difference]:
    changed = {
        "added": [name for name in new if name not in old],
        "removed": [name for name in old if name not in new],
        "redefined": [name for name in new if old.get(name, new[name]) != new[name]],
    }
    found = [
        Difference("tools", phrase(f"change.tools.{how}", n=len(names), names=_first_tools(names)), tools=names)
        for how, names in changed.items()
        if names
    ]
    return found or ([Difference("tools", phrase("change.tools.reordered"))] if list(old) != list(new) else [])


def _first_tools(names: list[str]) -> list[str]:
    return [*names[:NAMED_TOOLS], "…"] if names[NAMED_TOOLS:] else names


def _system_changes(before: View, after: View) -> list[Difference]:
    """An update that the host adds after the history changes nothing that was sent."""
    old, new = ([item for item in view.shown if item.role == "system"] for view in (before, after))
    if kept_prefix(after, old, new) == len(old):
        return []
    was, now = (after.messages(items[:1]) for items in (old, new))
    gone, come = ([line for each in head for line in each.text.splitlines() if line.strip()] for head in (was, now))
    lost, gained = _not_in(gone, come), _not_in(come, gone)
    found = [
        Difference("system", phrase(f"change.system.{how}", n=len(lines), text=_quoted(lines, others)))
        for how, lines, others in (("removed", lost, gained), ("added", gained, lost))
        if lines
    ]
    return found or [Difference("system", phrase("change.system.rebuilt"))]


def _not_in(lines: list[str], others: list[str]) -> list[str]:
    known = set(others)
    return [line for line in lines if line not in known]


def _quoted(lines: list[str], others: list[str]) -> str:
    """A long line is quoted from just before where it parts from its other version."""
    quotes = []
    for line in lines[:QUOTED_LINES]:
        shared = max((sum(takewhile(bool, map(eq, line, other))) for other in others), default=0)
        quotes.append(excerpt("…" + line[shared - LEAD_CHARS :] if shared > 2 * LEAD_CHARS else line))
    return " / ".join(quotes)
