"""The unit that the pure layers work on."""

from typing import Final, Literal, NamedTuple

from msgspec import Struct

from dsh_shears.conversation.model import Filter, Message, Nature

PROMPT: Final = "prompt"
CHECKPOINT: Final = "checkpoint"
PIN: Final = "pin"
USER_WORDS: Final = (PROMPT, "request")  # as typed, or as the host wrapped them


class Entry(Struct, gc=False):
    """One message as the model reads it, edits applied, with its place in the log."""

    seq: int
    turn: int
    step: int
    nature: Nature
    message: Message
    source: str = ""  # what the host calls its source, as a label
    filters: tuple[Filter, ...] = ()  # those that `message` has passed through


class Section(NamedTuple):
    """The part of a message that one instruction file or one skill takes."""

    kind: Literal["file", "listed skill", "loaded skill"]
    name: str
    text: str
