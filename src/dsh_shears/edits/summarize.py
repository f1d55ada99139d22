"""Summarize: a text that a model wrote, or that the user edited, in the place of a range.

It has no request of its own. `summaries.previews` makes the text, has the user review it, and then records this.
"""

from collections.abc import Iterable

from dsh_shears.conversation.model import ModelCall
from dsh_shears.edits.cut import LogEdit
from dsh_shears.edits.edit import Edit
from dsh_shears.view.effects import Effects


class Summarize(LogEdit, frozen=True, kw_only=True, tag="summarize"):
    def affect(self, effects: Effects) -> None:
        super().affect(effects)
        self._trace_to_compaction(effects)

    def affect_undone(self, effects: Effects) -> None:
        self._trace_to_compaction(effects)

    def _trace_to_compaction(self, effects: Effects) -> None:
        """Only the id of a compaction of the host's starts with c. Each redo makes the one before it again."""
        if self.redoes.startswith("c") or self.redoes in effects.redone_compactions:
            effects.redone_compactions.add(self.id)


def our_summaries(edits: Iterable[Edit]) -> list[ModelCall]:
    """The calls that we made, for which the log has no usage. A redo uses its text again, and makes no call."""
    return [call for edit in edits if not edit.redoes and (call := edit.paid_call())]
