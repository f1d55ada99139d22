"""The calls to a model that a log records, found without folding it, so that a thousand logs can be read in a row."""

import re
from pathlib import Path

import zstandard
from msgspec import field
from msgspec.json import Decoder

from dsh_shears.conversation.model import LogUsage, ModelCall, Usage
from dsh_shears.dsh.log import events
from dsh_shears.dsh.log.events import Data, Event
from dsh_shears.dsh.log.frames import MAX_LINE_BYTES, MAX_LOG_BYTES, damaged, unreadable
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase

PIECE_BYTES = 1 << 17


class _Message(Data):
    id: str = ""
    source: events.Source = field(default_factory=events.Source)


class _Answer(Data):
    message: _Message
    usage: Usage | None = None


_ANSWER, _SUMMARY = Decoder(Event[_Answer]), Decoder(Event[events.Compacting])
_CHILD, _TITLE, _SEED = (Decoder(Event[events.Child]), Decoder(Event[events.Title]), Decoder(Event[events.EndSeed]))
_WANTED = {b"assistant/message", b"compaction/summary", b"subagent/catalog", b"session/title", b"session/end-seed"}
_TYPE = re.compile(rb'\{"type":"([a-z/-]+)"')  # as the host begins a line, so that most lines are never copied


def read_usage(path: Path) -> LogUsage:
    """A last line that the host has not finished is left out."""
    found, rest, size = None, b"", 0
    try:
        with path.open("rb") as file:
            zstd = zstandard.ZstdDecompressor()
            stream = zstd.stream_reader(file, read_across_frames=True) if path.suffix == ".zstd" else file
            while piece := stream.read(max(PIECE_BYTES, len(rest))):
                text, at, size = rest + piece, 0, size + len(piece)
                while end := text.find(b"\n", at) + 1:
                    if found is None:
                        found = LogUsage(events.header_of(text[:end]))
                    else:
                        opening = _TYPE.match(text, at)
                        if (kind := opening[1] if opening else events.identify(text[at:end])[0]) in _WANTED:
                            _take(found, kind, text[at:end])
                    at = end
                rest = text[at:]
                if len(rest) > MAX_LINE_BYTES:
                    raise ShearsError("log-too-large", "line", limit=MAX_LINE_BYTES >> 20)
                if size > MAX_LOG_BYTES:
                    raise ShearsError("log-too-large", "bytes", limit=MAX_LOG_BYTES >> 30)
    except OSError as error:
        raise unreadable(path, error) from None
    except zstandard.ZstdError as error:
        raise damaged(str(error)) from None
    if found is None:
        raise damaged(phrase("log.no-header"))
    return found


def _take(found: LogUsage, kind: bytes, line: bytes) -> None:
    if kind == b"assistant/message":
        answer = events.decode(_ANSWER, line)
        message, usage = answer.data.message, answer.data.usage
        found.calls.append(
            ModelCall(message.id, answer.time, str(message.source.provider), str(message.source.model), usage)
        )
    elif kind == b"compaction/summary":
        event = events.decode(_SUMMARY, line)
        if (data := event.data).usage:
            found.calls.append(
                ModelCall(data.compaction_id, event.time, data.provider, data.model, data.usage, summary=True)
            )
    elif kind == b"subagent/catalog":
        found.subagents |= events.decode(_CHILD, line).data.named()
    elif kind == b"session/title":
        found.title = events.decode(_TITLE, line).data.title
    elif events.decode(_SEED, line).data.inherited:
        found.subagents.clear()
        for call in found.calls:
            call.inherited = True
