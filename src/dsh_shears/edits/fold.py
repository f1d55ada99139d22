"""The cut that the model asks for under autopilot: a summary in its own words, of a range that it names by quoting.

The model sees no turn numbers, and a list of them would put old text into a new tool result, out of reach of a drop.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated

from msgspec import Meta, Struct, field

from dsh_shears.condense import summary
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Message
from dsh_shears.conversation.protection import extent
from dsh_shears.conversation.search import matcher
from dsh_shears.edits import by_model
from dsh_shears.edits.edit import Change, Snapshot
from dsh_shears.edits.summarize import Summarize
from dsh_shears.locale.errors import ShearsError
from dsh_shears.view import fold_tool
from dsh_shears.view.trimming import Trimmer, recall_name, standing_in
from dsh_shears.view.view import View

Text = Annotated[str, Meta(pattern=r"\S")]


class Arguments(Struct, forbid_unknown_fields=True):
    note: Text
    first: Text = field(name="from")
    last: Text | None = field(default=None, name="to")


def plan_fold(now: Snapshot, asked: Arguments, long_above: int) -> Change:
    """A finished turn goes whole, and the latest by steps, if it is over `long_above` tokens."""
    view = now.view
    steps = Trimmer(view, now.measure, long_above).steps

    def unit(step: list[Item]) -> object:
        return step[0].group if step[0].is_checkpoint or step[0].turn == now.answering else (step[0].turn,)

    units = [[item for step in alike for item in step] for _, alike in groupby(steps, unit)]
    units = units[_holding(view, units, asked.first) :]
    if asked.last:
        units = units[: _holding(view, units, asked.last) + 1]
    items = [item for each in units for item in each]
    note = by_model.to_store(view, asked.note.strip(), [item for item in view.shown if item.turn != now.answering])
    text = summary.frame(note, *extent(items), view.language, recall_name(view))
    cut = standing_in(view, items, "summarize", [*by_model.opening(view, items), text])
    return Summarize(notes=cut.notes, written_in=now.answering or 0).over(cut.plan, items)


def _holding(view: View, units: Sequence[list[Item]], quote: str) -> int:
    """The one whose prompts, answers or tool calls have those words. Folded history and earlier folds do not count."""
    words = matcher(quote.strip())

    def holds(unit: list[Item]) -> bool:
        said = view.messages(view.read(item for item in unit if item.role != "tool" and not item.covers))
        blocks = [block for message in said for block in message.content if block.name != fold_tool.NAME]
        return bool(words.excerpt(Message("", blocks)))

    found = [at for at, unit in enumerate(units) if holds(unit)]
    if len(found) != 1:
        raise ShearsError("invalid-range", "fold-many" if found else "fold-none", quote=quote, count=len(found))
    return found[0]
