"""The unit that the pure layers work on."""

from msgspec import Struct

from dsh_shears.log.model import Message

PROMPT = "user"
CHECKPOINT = "compact-checkpoint"
PIN = "pin"


class Entry(Struct, gc=False):
    """One message as the model reads it, edits applied, with its place in the log.

    `kind` is the host's `source.kind`. PROMPT marks what a person typed, CHECKPOINT a text that
    stands for earlier history, and any other kind on a user message is context that the host injected.
    """

    seq: int
    turn: int
    step: int
    kind: str
    message: Message
