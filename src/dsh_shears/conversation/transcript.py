"""All that we need of one session's log. `dsh.log.reader.Log` implements it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.exchange import Exchange
from dsh_shears.conversation.model import Compaction, Header, Message, Node, Offload, Route, Setup, Task, Turn


class Transcript(Protocol):
    path: Path
    header: Header
    title: str
    nodes: dict[int, Node]  # every message that was ever logged, by seq and in that order
    surface: list[int]  # those that the host would send, in order
    replacements: list[int]  # those that took the place of others
    turns: dict[int, Turn]
    open_turn: int | None
    open_step: int | None
    unanswered: dict[int, int]  # the turns that only thought or looked at things, each with the event that ended it
    compactions: list[Compaction]
    offloads: list[tuple[int, Offload]]  # each with the seq of its event
    recalls: dict[int, str]  # for each result of our recall tool, the arguments of its call
    tool_calls: Counter[str]  # by the name of the tool
    subagents: dict[str, str]  # the label of each that this session started, by its id
    tasks: list[Task]
    resumed_turn: int  # the latest turn when the host last opened the session anew, or forked it
    inherited_seq: int  # in a fork, the event that ends what came from its parent; else -1
    inherited_turn: int  # in a fork, the last turn that came from its parent
    setups: list[Setup]  # one for each change
    tools: str  # the latest tool definitions, as JSON text
    picked: Route | None  # a model that the user has picked, until a request goes to it
    last_seq: int  # of any event
    last_node: int
    generation: int  # counts the events that changed a message already on the surface
    epoch: int  # grows when the file had to be read from the start again
    torn: bool  # the file ends in the middle of a write

    @property
    def route(self) -> Route | None:
        """The model that the next request goes to."""

    @property
    def window(self) -> int | None:
        """That model's context window."""

    @property
    def memory(self) -> int:
        """About how many bytes it takes to keep this log open."""

    def refresh(self) -> None:
        """Read what the host has written since the last call."""

    def is_compacting(self, now: int) -> bool:
        """Whether the host is writing a summary."""

    def at(self, seq: int) -> "Transcript":
        """With the tools, model, images and unanswered turns as they were then. It still holds the later messages."""

    def setup_at(self, seq: int) -> Setup: ...

    def messages(self, seqs: Iterable[int]) -> list[Message]:
        """The messages of these nodes, on the surface or not, as the host would send them."""

    def measures(self, seqs: Iterable[int]) -> list[tuple[int, ...]]:
        """The `message_parts` of each message."""

    def exchanges(self, entries: Sequence[Entry]) -> list[Exchange]:
        """The tool calls among the entries, each with its result."""

    def statements(self, seq: int) -> Mapping[str, object]:
        """What an instruction or a snapshot says, by subject, however it is worded."""

    def raw(self, seqs: Iterable[int]) -> list[bytes]:
        """The exact lines of these events, without the newline."""

    def fingerprint(self) -> str:
        """The SHA-256 of the file, as far as it has been read."""

    def neighbours(self) -> list[str]:
        """The folders of the sessions in the same workspace, where a fork is put."""
