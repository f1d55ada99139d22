"""What we keep of a log: a slim index of every message event, and messages in the host's own shape."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, Protocol

from msgspec import Struct

# What a message is to the conversation, whatever the host calls its source.
Nature = Literal[
    "prompt",  # what the user, or the agent that delegated the work, asked for
    "request",  # the user's words in a wrapper of the host's: a goal, a reminder, a late answer to a question
    "skill",  # instructions that the user loaded for one turn
    "report",  # news of delegated or background work
    "answer",
    "result",  # of a tool
    "system",
    "instructions",  # in force for the whole session, and sent only once
    "snapshot",  # the same, but a later one of its kind takes its place
    "checkpoint",  # a text that stands for earlier history
    "withdrawal",  # another plugin's mark in the place of messages that the user took back
    "pin",
    "context",  # anything else that the host or a plugin put in
]
TaskKind = Literal["subagent", "job", "schedule", "goal"]
Fate = Literal["deleted", "archived", "unplaced", "unreachable", "replaced"]  # of a session whose log is not found


class Block(Struct, gc=False, rename="camel"):
    """One content block. `type` is an open set: text, reasoning, tool-call, image, file, and others."""

    type: str
    text: str = ""
    id: str = ""  # tool-call
    name: str = ""  # tool-call
    arguments: str = ""  # tool-call, as JSON text
    attachment: dict[str, Any] | None = None  # image, file
    offloaded: bool = False  # image


class Message(Struct, gc=False, rename="camel"):
    role: str  # system, developer, user, assistant or tool
    content: list[Block]
    id: str = ""
    tool_call_id: str = ""
    is_error: bool = False

    @property
    def text(self) -> str:
        """The text blocks, without reasoning or tool calls."""
        return "\n".join(block.text for block in self.content if block.type == "text")


class Filter(Protocol):
    """An edit that works inside messages, block by block. Two that are equal have the same effect."""

    def __call__(self, block: Block, /) -> Block:
        """The same object if it changes nothing."""


def filtered(block: Block, filters: Iterable[Filter]) -> Block:
    for each in filters:
        block = each(block)
    return block


class Usage(Struct, gc=False, rename="camel"):
    """What a provider reported for one call. Reasoning is already in `output_tokens`."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def total_input(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens


class ModelCall(Struct, gc=False):
    """One call that a provider may have charged for."""

    id: str
    time: int  # milliseconds since the epoch
    provider: str
    model: str
    usage: Usage | None
    summary: bool = False  # it asked for a summary, not for an answer
    inherited: bool = False  # made by the session that this one was forked from


class Signing(Struct, gc=False):
    """Of an answer whose reasoning reaches the model again only with a signature."""

    covers_history: bool  # its signature holds only while all that came before it is unchanged
    reusable: str  # one that serves for other reasoning too, if its provider checks none


class Node(Struct, gc=False):
    """One message event, without its text."""

    seq: int
    time: int  # milliseconds since the epoch
    turn: int  # the turn that was open, else the latest one; a replacement has the turn it was written in
    step: int
    role: str
    id: str
    kind: str  # source.kind, an open set
    nature: Nature
    size: int  # bytes of its line in the log, a rough measure that needs no text
    calls: int  # tool calls that it makes
    empty: bool  # it holds a place on the surface but the host sends nothing for it
    provider: str = ""  # assistant
    model: str = ""  # assistant
    asked: int = -1  # assistant: the last event before its request went out
    asked_time: int = 0
    usage: Usage | None = None  # assistant
    signing: Signing | None = None  # assistant
    replaces: tuple[int, ...] = ()  # the surface nodes that it replaced, in surface order
    cites: tuple[int, ...] = ()  # replacements only: its other `sourceEventSeqs`
    source: dict[str, Any] | None = None  # replacements only: the whole `source`


Visit = Callable[[Node, Message], None]  # sees each message as a log is read


class Offload(Struct, gc=False, rename="camel"):
    """The images of one message that the host no longer sends."""

    seq: int
    image_indexes: list[int]


class Task(Struct, gc=False):
    """Work that a turn began and that can outlive it. A subagent is a new task each time that it is set going."""

    kind: TaskKind
    id: str
    label: str
    turn: int
    since: int  # when that turn began
    until: float = float("inf")  # when a later turn took it over
    over: bool = False

    @property
    def stays(self) -> bool:
        """Whether the host keeps it through a restart."""
        return self.kind in ("schedule", "goal")


class Turn(Struct, gc=False):
    number: int
    started: int  # milliseconds since the epoch
    ended: int | None = None
    reason: str = ""  # completed, aborted, error, max-tokens and others; "" while open


class Compaction(Struct, gc=False):
    """One start..end transaction, whoever wrote it."""

    id: str
    seq: int  # of compaction/start
    time: int
    turn: int | None  # None when made while idle
    command: str = ""  # the name of the slash command that caused it
    provider: str = ""
    model: str = ""
    usage: Usage | None = None
    checkpoint: int | None = None  # seq of the message that replaced history; None if it never applied
    error: str = ""
    open: bool = True  # false after compaction/end or a later session/end-seed


class Header(Struct, rename="camel"):
    id: str
    version: int
    created_at: int = 0
    cwd: str = ""
    is_seeded: bool = False
    parent_session: str | None = None
    origin: str = ""  # "subagent", or "" for a session that a person began or forked
    delegation_depth: int = 0  # 1 for a subagent, 2 for one of its own


class Route(Struct, frozen=True):
    provider: str
    model: str
    max_tokens: int | None = None

    @property
    def id(self) -> str:
        return f"{self.provider}/{self.model}"


class Setup(Struct, frozen=True):
    """What requests were sent with besides their messages, from one event on."""

    seq: int
    route: Route | None = None
    effort: str = ""  # of reasoning
    tools: str = ""  # the definitions, as JSON text
    window: int | None = None


class LogUsage(Struct):
    """The calls to a model that one log records."""

    header: Header
    title: str = ""
    calls: list[ModelCall] = []
    subagents: dict[str, str] = {}  # the label of each that the session started, by its id


class Listing(Struct):
    """One session folder, as `shears sessions` shows it."""

    id: str
    title: str
    path: str
    modified: int  # milliseconds since the epoch
    bytes: int
    cwd: str = ""
    parent: str | None = None
    problem: str | None = None  # why it cannot be opened: an older or newer format, or damage
    subagent: bool = False
