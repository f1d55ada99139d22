"""How our edits are recognised in the host's log. Changing anything here or in `view.keys` changes a stored format.

We write three things, all as standard events:
- a checkpoint: an ordinary compaction whose id is `shears:OP:KEY`;
- a stub: a replaced tool result whose text starts with `[shears EDIT]`;
- a slot: a user message whose `source` is a `SlotSource`. Its text is for a host without us. With us, the overlay sends
  the messages that the source lists, which is how one node can stand for many.
"""

import re
from typing import cast

from msgspec import Struct

from dsh_shears.conversation.item import Key, Op

KIND = "dsh-shears"
VERSION = 1

_CHECKPOINT = re.compile(r"shears:(omit|trim|summarize):([0-9a-f]+\.\d+/\d+)")


class MadePart(Struct):
    """A piece of a checkpoint, or a stub, that lives inside a slot."""

    key: str
    op: Op
    covers: list[Key]
    blocks: list[str]


class SlotSource(Struct):
    kind: str
    v: int
    parts: list[int | str | MadePart]  # a number or a name is the key of something earlier in the log
    muted: list[int] = []  # dropped turns that the slot's own text leaves out


def checkpoint_id(op: str, key: Key) -> str:
    return f"shears:{op}:{key}"


def parse_checkpoint_id(compaction: object) -> tuple[Op, str] | None:
    """The op and the key, if the compaction is ours."""
    match = _CHECKPOINT.fullmatch(str(compaction))
    return (cast(Op, match[1]), match[2]) if match else None
