"""Which messages a model wrote, and which replacements it was reading through at the time."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import permutations

from dsh_shears.conversation.entry import CHECKPOINT
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.transcript import Transcript
from dsh_shears.replacing.replacements import Replacements, Substitution
from dsh_shears.view.effects import Edits

NONE = Replacements()


class Authorship:
    def __init__(self, log: Transcript, edits: Edits, ever: Iterable[Substitution]) -> None:
        self._log, self._edits = log, edits
        self._overlap = any(one.old in other.new for one, other in permutations(ever, 2))
        self._places = sorted(edits.places()) if self._overlap else []
        self._in_force: dict[int, Replacements] = {}  # by how many edits there were

    def written_under(self, item: Item) -> Replacements:
        """Those in force when a model wrote the item. Empty if it is an original, or if they are unambiguous."""
        seq = self._written_at(item) if self._overlap else None
        if seq is None:
            return NONE
        if (count := bisect_left(self._places, seq)) not in self._in_force:
            then = self._edits.before(seq).effects().replacements
            self._in_force[count] = then if then.ambiguous else NONE
        return self._in_force[count]

    def _written_at(self, item: Item) -> int | None:
        """The event at which a model wrote it. None for the user's words and ours, which are stored as originals."""
        log = self._log
        if item.op and not (item.is_summary and item.by_host):
            return None
        if item.role == "assistant":
            return log.nodes[item.seq].asked
        if item.nature == CHECKPOINT and not item.covers:  # a hand-off's text, which each retry logs again
            return next(node.seq for node in log.nodes.values() if node.kind == item.kind)
        delegated = item.is_prompt and log.header.origin == "subagent" and item.seq > log.inherited_seq
        return item.origin if delegated or item.nature in (CHECKPOINT, "report", "result", "request") else None


def perhaps_by_model(log: Transcript, item: Item) -> bool:
    """A tool's output is mostly what is on disk, and a goal or a reminder may be the user's own."""
    return item.nature in ("result", "request") and item.key not in log.recalls
