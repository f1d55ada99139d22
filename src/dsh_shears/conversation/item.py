"""A place in the conversation, without its text. Edits are planned on lists of these."""

from typing import Literal

from msgspec import Struct

from dsh_shears.conversation.entry import PROMPT
from dsh_shears.conversation.model import Filter, Nature

Key = int | str
# What made an item. These names are stored in plans and in the host's log. Ask `Item`'s properties about them.
RangeOp = Literal["omit", "trim", "summarize"]
Op = RangeOp | Literal["", "shrink", "rewrite", "pin", "reminder", "outdated", "compaction", "prune"]


class Item(Struct, gc=False, eq=False, kw_only=True):
    """A logged message, or something that stands for others: a checkpoint, a stub, a rewrite or a pin.

    A checkpoint of ours is split into pieces that share one `group`. One piece has the text, and the model reads
    nothing for the others.
    """

    key: Key  # the seq of a message that we did not make, else a name of ours
    seq: int  # the event that holds its message; -1 if `blocks` is all of it
    id: str
    turn: int
    last_turn: int
    step: int = 0
    role: str
    kind: str
    nature: Nature
    calls: int = 0
    empty: bool = False  # the model reads nothing for it
    size: int = 0  # log bytes of the original messages, through every layer that it covers
    group: Key
    op: Op = ""  # empty for a message as it was logged
    edit: str = ""
    blocks: tuple[str, ...] | None = None  # text that takes the place of the message's own
    filters: tuple[Filter, ...] = ()  # what its blocks then pass through
    covers: tuple["Item", ...] = ()
    count: int = 1  # original messages, through every layer that it covers

    @property
    def is_checkpoint(self) -> bool:
        return bool(self.covers) and self.role != "tool"

    @property
    def is_prompt(self) -> bool:
        return self.nature == PROMPT

    @property
    def is_pin(self) -> bool:
        return self.op == "pin"

    @property
    def is_reminder(self) -> bool:
        return self.op == "reminder"

    @property
    def is_added(self) -> bool:
        """A pin or a reminder: it is in the request, and stands for nothing in the log."""
        return self.op in ("pin", "reminder")

    @property
    def is_rewrite(self) -> bool:
        return self.op == "rewrite"

    @property
    def is_stub(self) -> bool:
        """One of ours, in the place of a tool's output."""
        return self.op == "shrink"

    @property
    def is_omit(self) -> bool:
        """What it covers is gone for good: no digest, summary or recall may quote it."""
        return self.op == "omit"

    @property
    def is_digest(self) -> bool:
        """Its text can be made again from what it covers, with no model."""
        return self.op == "trim"

    @property
    def is_summary(self) -> bool:
        """A model or a person wrote its text, so that cannot be made again."""
        return self.op in ("summarize", "compaction")

    @property
    def by_host(self) -> bool:
        """The host or another plugin shortened history with it."""
        return self.op in ("compaction", "prune")

    @property
    def needs_recall(self) -> bool:
        """We shortened history with it, so the model is offered the recall tool."""
        return self.op in ("trim", "summarize", "shrink")

    @property
    def origin(self) -> int:
        """The seq that people and the recall tool know it by. A stub has that of the output beneath it."""
        item = self
        while item.covers and item.role == "tool":
            item = item.covers[0]
        return item.key if isinstance(item.key, int) else item.seq
