"""All that views and edits need of a session's record. `dsh.log.reader.Log` is the one for DeepSeek Harness."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.exchange import Exchange
from dsh_shears.conversation.model import Compaction, Header, Message, Node, Route, Setup, Turn


class Transcript(Protocol):
    header: Header
    nodes: dict[int, Node]  # every message that was ever logged, by seq and in that order
    surface: list[int]  # those that the host would send, in order
    turns: dict[int, Turn]
    unanswered: dict[int, int]  # the turns that only thought or looked at things, each with the event that ended it
    compactions: list[Compaction]
    recalls: dict[int, str]  # for each result of our recall tool, the arguments of its call
    inherited_seq: int  # in a fork, the event that ends what came from its parent; else -1
    title: str
    setups: list[Setup]  # one for each change
    tools: str  # the latest tool definitions, as JSON text
    picked: Route | None  # a model that the user has picked, until a request goes to it

    @property
    def route(self) -> Route | None:
        """The model that the next request goes to."""

    @property
    def window(self) -> int | None: ...

    def at(self, seq: int) -> "Transcript":
        """With the tools, the window, the images and the unanswered turns as they were at that event."""

    def messages(self, seqs: Iterable[int]) -> list[Message]: ...

    def measures(self, seqs: Iterable[int]) -> list[tuple[int, ...]]:
        """The `message_parts` of each message."""

    def exchanges(self, entries: Sequence[Entry]) -> list[Exchange]:
        """The tool calls among the entries, each with its result."""

    def statements(self, seq: int) -> Mapping[str, object]:
        """What an instruction or a snapshot says, by subject, however it is worded."""
