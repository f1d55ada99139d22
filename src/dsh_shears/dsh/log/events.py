"""One line of a v4 log as a typed event, holding only the fields that we use.

The host's vocabulary is open, so unknown events, blocks and fields pass. What we rely on must have the right type.
"""

import re
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.json import Decoder

from dsh_shears.conversation.model import Block, Header, Message, Offload, Usage
from dsh_shears.dsh.log.frames import damaged
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase

VERSION = 4
LAST_TIME = 32_503_680_000_000  # the year 3000, past which Windows cannot show a date
T = TypeVar("T")

_OPENING = re.compile(rb'\{"type":"([a-z/-]+)","seq":(\d{1,15}),')
_ESCAPE = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_KNOWN_BLOCKS = ("text", "reasoning", "tool-call", "image", "file")


class Data(Struct, gc=False, rename="camel"):
    pass


class Source(Data):
    kind: str = ""
    form: object = ""  # each kind of source decides what these hold
    provider: object = ""
    model: object = ""
    sender_session_id: object = ""
    replay_state: Raw = Raw()


class SourcedMessage(Message):
    source: Source = msgspec.field(default_factory=Source)


class MessageData(Data):
    """The data of every message event except `user/message`, whose data is the message."""

    message: SourcedMessage
    usage: Usage | None = None


class Replace(Data):
    op: Literal["replace"]
    start_seq: int
    end_seq: int


class Event(Data, Generic[T]):
    time: Annotated[int, Meta(ge=0, le=LAST_TIME)]
    data: T


class MessageEvent(Event[T]):
    surface_op: Literal["append"] | Replace


class Origin(Data):
    source: dict[str, Any] = {}
    message: "Origin | None" = None


class Provenance(Data):
    """What a replacement says about where it came from."""

    data: Origin
    source_event_seqs: list[int | tuple[int, int]] = []


class Reason(Data):
    kind: str = ""


class Boundary(Data):
    turn: int
    step: int = 0
    reason: Reason | None = None


class Config(Data):
    provider: str
    model: str
    max_tokens: int | None = None
    reasoning_effort: object = None


class Request(Data):
    config: Config
    tools: Raw = Raw()


class RequestHeader(Data):
    header: Request


class RequestContext(Data):
    context_window: int | None = None


class Title(Data):
    title: str


class EndSeed(Data):
    inherited: bool = False


class Command(Data):
    command_id: str
    name: str


class Compacting(Data):
    """The data of compaction/start, compaction/summary and compaction/end."""

    compaction_id: str
    turn: int | None = None
    source_command_id: str = ""
    provider: str = ""
    model: str = ""
    usage: Usage | None = None
    error: str = ""


class Child(Data):
    """No edit needs it, so another shape must not keep a session from opening."""

    child_id: object = ""
    label: object = ""


class Dispatch(Data):
    """A call that a program made. It is in the log, though the model reads only what the program printed."""

    root_call_id: str
    name: str
    arguments: Any = None
    content: list[Block] = []
    is_error: bool = False


class Inbox(Data):
    inserted: list[SourcedMessage]


class Job(Data):
    job_id: str
    kind: str = ""
    label: str = ""
    status: str = ""  # once it has ended


class Member(Data):
    id: str
    name: str


class Teammate(Data):
    member: Member


class Goal(Data):
    objective: str
    phase: str


class GoalChange(Data):
    goal: Goal | None = None  # None when it is cleared


class Offloads(Data):
    targets: list[Offload]


class _Envelope(Data):
    type: str
    seq: int


class _Format(Data):
    type: Literal["session"]
    version: int


_ENVELOPE, _FORMAT, _HEADER = Decoder(_Envelope), Decoder(_Format), Decoder(Header)
_MESSAGE, _BOUNDARY, _COMPACTING = (
    Decoder(MessageEvent[MessageData]),
    Decoder(Event[Boundary]),
    Decoder(Event[Compacting]),
)
MESSAGE_EVENTS: dict[bytes, Decoder[Any]] = {
    b"user/message": Decoder(MessageEvent[SourcedMessage]),
    **dict.fromkeys((b"assistant/message", b"tool/result", b"system/message", b"developer/message"), _MESSAGE),
}
WORK_EVENTS: dict[bytes, Decoder[Any]] = {  # no edit needs them, so another shape must not keep a session from opening
    b"tool/ptc-dispatch": Decoder(Event[Dispatch]),
    b"agent/inbox/spliced": Decoder(Event[Inbox]),
    **dict.fromkeys((b"job/registered", b"job/settled"), Decoder(Event[Job])),
    b"team/member": Decoder(Event[Teammate]),
    b"goal/change": Decoder(Event[GoalChange]),
}
DECODERS: dict[bytes, Decoder[Any]] = {
    **MESSAGE_EVENTS,
    **WORK_EVENTS,
    **dict.fromkeys((b"turn/start", b"turn/end", b"step/start", b"step/end"), _BOUNDARY),
    **dict.fromkeys((b"compaction/start", b"compaction/summary", b"compaction/end"), _COMPACTING),
    b"llm/retry-started": Decoder(Event[Data]),
    b"request/header": Decoder(Event[RequestHeader]),
    b"request/context": Decoder(Event[RequestContext]),
    b"model/selection": Decoder(Event[Config]),
    b"subagent/catalog": Decoder(Event[Child]),
    b"session/title": Decoder(Event[Title]),
    b"session/end-seed": Decoder(Event[EndSeed]),
    b"command/run": Decoder(Event[Command]),
    b"image/offload": Decoder(Event[Offloads]),
}
_APPENDED = b',"surfaceOp":"append"}\n'
_SKIPPED = {  # how the field opens, and how the line then ends
    b"assistant/message": (b',"stream":[', b"]}" + _APPENDED),
    b"tool/result": (b',"meta":{', _APPENDED),
}


def identify(line: bytes) -> tuple[bytes, int]:
    """An event's type and seq. The host writes them first, so a line that we have no use for is never parsed."""
    if opening := _OPENING.match(line):
        return opening[1], int(opening[2])
    envelope = decode(_ENVELOPE, line)
    return envelope.type.encode(), envelope.seq


def decode(decoder: Decoder[T], line: bytes) -> T:
    try:
        return decoder.decode(line)
    except (ValueError, RecursionError):
        try:
            return decoder.decode(_plain(line))
        except (ValueError, RecursionError) as error:
            raise damaged(" ".join(str(error)[:200].split())) from None


def read(kind: bytes, line: bytes, decoder: Decoder[Event[Any]] | None = None) -> Event[Any]:
    """An answer's `stream` and a result's `meta` end their event's data, and are over half of a log. Neither is parsed.

    Quotes inside a string are escaped, so the opening is found only as a key. If that key is not the data's own, what
    is left does not parse.
    """
    decoder = decoder or DECODERS[kind]
    if (skipped := _SKIPPED.get(kind)) and line.endswith(skipped[1]) and (at := line.find(skipped[0])) > 0:
        try:
            return decoder.decode(line[:at] + b"}" + _APPENDED)
        except (ValueError, RecursionError):
            pass
    return decode(decoder, line)


def _plain(line: bytes) -> bytes:
    """The line without two things that the host allows and our decoders do not.

    A lone surrogate becomes U+FFFD, and a block of an unknown type keeps only its type.
    """
    event = msgspec.json.decode(_ESCAPE.sub(lambda escape: escape[1] or rb"\ufffd", line))
    match event:
        case {"data": {"message": {"content": list(blocks)}} | {"content": list(blocks)}}:
            for index, block in enumerate(blocks):
                if isinstance(block, dict) and block.get("type") not in _KNOWN_BLOCKS:
                    blocks[index] = {"type": block.get("type")}
    return msgspec.json.encode(event)


def message_of(line: bytes) -> Message:
    kind = identify(line)[0]
    if kind not in MESSAGE_EVENTS:
        raise damaged(phrase("log.changed"))
    data = read(kind, line).data
    found = data.message if isinstance(data, MessageData) else data
    return Message(found.role, found.content, found.id, found.tool_call_id, found.is_error)


def check_version(version: int) -> None:
    if version != VERSION:
        raise ShearsError(
            "unsupported-format", "older" if version < VERSION else "newer", version=version, ours=VERSION
        )


def header_of(line: bytes) -> Header:
    if not line:
        raise damaged(phrase("log.no-header"))
    check_version(decode(_FORMAT, line).version)
    return decode(_HEADER, line)
