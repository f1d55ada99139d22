"""What can be told of a log without folding it, so that a thousand logs can be read in a row.

A title can change anywhere in a log. So a list takes it from the host's projection cache, as the host's own sidebar
does, and from the log's tail if that is newer. A log that was copied in has no such cache: it is searched whole while
a budget lasts, and after that at both ends, where most titles are.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from msgspec import field
from msgspec.json import Decoder

from dsh_shears.conversation.model import Header, LogUsage, ModelCall, Usage
from dsh_shears.dsh.log import events
from dsh_shears.dsh.log.events import Data
from dsh_shears.dsh.log.fold import take_outline
from dsh_shears.dsh.log.frames import LogFile, damaged
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase

TAIL_BYTES = 8 << 10  # as stored
_TITLE_START = b'{"type":"session/title",'
_USAGE_EVENTS = {
    b"assistant/message",
    b"compaction/summary",
    b"subagent/catalog",
    b"session/title",
    b"session/end-seed",
}


class _Identity(Data):
    created_at: int


class _Row(Data):
    val: str | None


class _Rows(Data):
    title: _Row


class _Record(Data):
    identity: _Identity
    rows: _Rows


class _Cache(Data):
    record: _Record


class _Message(Data):
    """Without its content, which is most of the cost of decoding it."""

    id: str = ""
    source: events.Source = field(default_factory=events.Source)


class _Answer(Data):
    message: _Message
    usage: Usage | None = None


_CACHE, _ANSWER = Decoder(_Cache), Decoder(events.Event[_Answer])


def header(file: LogFile) -> Header:
    text = next(file.text(file.whole, frame_by_frame=True), b"")
    return events.header_of(text[: text.find(b"\n") + 1])


def _lines_of(file: LogFile, kinds: Collection[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """The pattern passes over most lines at once. It cannot tell those that do not start with their type."""
    wanted = re.compile(rb'\{"type":"(%b)"|(?!\{"type":")' % b"|".join(kinds))
    lines = islice(chain.from_iterable(map(file.lines, file.spans(0))), 1, None)
    for found in filter(None, map(wanted.match, lines)):
        if (kind := found[1] or events.identify(found.string)[0]) in kinds:
            yield kind, found.string


def is_conversation(path: str) -> bool:
    """False for a subagent's session and for one with no turn. A bad log counts, or an edit would hit another."""
    try:
        with LogFile(path) as file:
            return header(file).origin != "subagent" and any(_lines_of(file, {b"turn/start"}))
    except ShearsError:
        return True


def fork_start(path: str) -> str | None:
    with LogFile(path) as file:
        if not header(file).is_seeded:
            return None
        for _, line in _lines_of(file, events.MESSAGE_EVENTS):
            return events.message_of(line).id
    raise damaged(phrase("log.changed"))


def read_usage(path: Path) -> LogUsage:
    with LogFile(path) as file:
        found = LogUsage(header(file))
        for kind, line in _lines_of(file, _USAGE_EVENTS):
            event = events.read(kind, line, _ANSWER if kind == b"assistant/message" else None)
            if isinstance(data := event.data, _Answer):
                name, source = data.message.id, data.message.source
                found.calls.append(ModelCall(name, event.time, str(source.provider), str(source.model), data.usage))
            elif isinstance(data, events.Compacting) and data.usage:
                call = ModelCall(data.compaction_id, event.time, data.provider, data.model, data.usage, summary=True)
                found.calls.append(call)
            else:
                take_outline(found, data)
                if isinstance(data, events.EndSeed) and data.inherited:
                    for call in found.calls:
                        call.inherited = True
    return found


def cached_title(file: LogFile, header: Header, cache: str) -> str | None:
    """None if the host has no record of this log."""
    try:
        with open(cache, "rb", buffering=0) as stored:  # noqa: PTH123
            stale = os.fstat(stored.fileno()).st_mtime_ns <= file.stat.st_mtime_ns
            record = events.decode(_CACHE, stored.read()).record
    except (OSError, ShearsError):
        return None
    if record.identity.created_at != header.created_at:
        return None
    return (stale and _last_title(file.tail(TAIL_BYTES))) or record.rows.title.val or ""


def searched_title(file: LogFile, *, whole: bool) -> str:
    """The first 64 KiB of text hold the system prompt, the tools and the first answer, and then a model's title."""
    if whole:  # a damaged frame takes with it the good ones that were read in the same call
        return _last_title(file.text(file.whole)) or _last_title(file.text(file.whole, frame_by_frame=True))
    return _last_title(file.tail(TAIL_BYTES)) or _last_title(islice(file.text(file.whole), 1))


def _last_title(text: Iterable[bytes]) -> str:
    """Far quicker than a look at each line. A newline is escaped inside JSON, so no message can pass for a title."""
    line = b""
    for run in text:
        if (at := run.rfind(b"\n" + _TITLE_START) + 1) or run.startswith(_TITLE_START):
            line = run[at : run.index(b"\n", at)]
    return str(events.read(b"session/title", line).data.title) if line else ""
