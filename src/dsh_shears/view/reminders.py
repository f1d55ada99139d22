"""Reminders: passages of the folded history that stand before the prompt which depends on them.

Only their places are kept, and their text is read through the view each time. So every edit reaches them.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from dsh_shears.conversation.entry import PIN
from dsh_shears.conversation.item import Item
from dsh_shears.locale.words import render
from dsh_shears.replacing.restoring import Tracer
from dsh_shears.view.layout import Placed, Reminder

if TYPE_CHECKING:
    from dsh_shears.view.view import View


class Passage(Struct):
    turn: int
    role: str
    text: str


def standing_now(view: "View", placed: Placed) -> dict[int, Reminder]:
    """By prompt. One lapses with a later cut ahead of it, since that breaks the cache there anyway."""
    found, last_cut = {}, -1
    for _, item in placed:
        if item.covers:
            cut = view.effects.cuts.get(item.edit)
            last_cut = max(last_cut, cut.at if cut else item.seq)
        elif made := view.layout.reminders.get(item.seq):
            latest = next((each for each in reversed(made) if view.through is None or each.node <= view.through), None)
            if latest and latest.at > last_cut:
                found[item.seq] = latest
    return found


def switched_off(view: "View") -> bool:
    """Whether the next request will lose those that it has. Past requests keep theirs."""
    return view.through is None and not view.settings.reminders and bool(view.layout.reminders)


def passages(view: "View", quotes: Sequence[tuple[int, int, int]], tracer: Tracer | None = None) -> list[Passage]:
    """Those that the model can still recall, as it would read them."""
    from dsh_shears.recall.reminding import Quote, quoted  # late: most sessions have none

    items = view.read(view.layout.item(seq) for seq, _, _ in quotes if seq in view.folded)
    said = {entry.seq: entry for entry in view.entries(items, tracer)}
    return [
        Passage(entry.turn, entry.message.role, text)
        for quote in map(Quote._make, quotes)
        if (entry := said.get(quote.seq)) and (text := quoted(entry.message.text.strip(), quote))
    ]


def text_of(quotes: Sequence[Passage]) -> str:
    lines = (render("en", "model.reminder.line", turn=each.turn, role=each.role, text=each.text) for each in quotes)
    return "\n".join([render("en", "model.reminder"), *lines, render("en", "model.reminder.end")])


def with_reminders(view: "View", placed: Placed) -> Placed:
    reminders, result = standing_now(view, placed), []
    for slot, item in placed:
        if (reminder := reminders.get(item.seq)) and reminder.quotes:
            tracer = Tracer(view.replacements)
            if quotes := passages(view, reminder.quotes, tracer):
                result.append((slot, view.edited(_item(item, tracer.original(text_of(quotes))))))
        result.append((slot, item))
    return result


def _item(prompt: Item, text: str) -> Item:
    name = f"reminder-{prompt.seq}"
    return Item(
        key=name,
        seq=-1,
        id=name,
        turn=prompt.turn,
        last_turn=prompt.turn,
        role="user",
        kind="reminder",
        nature=PIN,
        group=name,
        op="reminder",
        blocks=(text,),
    )
