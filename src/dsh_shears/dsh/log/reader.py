"""One host log, read once and then followed as it grows. Only ever reads, and never opens the host's lock.

Memory follows the live context: all prompts and the newest messages on the surface are held, up to HELD_BYTES, and
any other is read again from its frame when it is asked for.
"""

import os
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import groupby
from pathlib import Path

import zstandard

from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.exchange import Exchange
from dsh_shears.conversation.model import Message, Node, Route, Visit
from dsh_shears.dsh import marks
from dsh_shears.dsh.last_run import ModelLimits
from dsh_shears.dsh.log import events
from dsh_shears.dsh.log.fold import LogState
from dsh_shears.dsh.log.frames import ByteRange, LogFile, damaged, unreadable
from dsh_shears.locale.phrase import phrase

HELD_BYTES = 12 << 20  # of memory: room for a context of a million tokens
BLOCK_BYTES = 300  # what holding a block costs beyond its text
NODE_BYTES = 1200  # what the index and the views keep of each message
LOG_BYTES = 300_000  # what an open log costs however short it is, mostly for its decompressor
COMPACTION_TIMEOUT = 30 * 60_000  # an open compaction older than this was cut off by a crash

Measure = Callable[[Message], tuple[int, ...]]


class Log(LogState):
    """A `Transcript`. To save a second pass, `visit` sees each message as it is read, and `measure` as it is let go."""

    def __init__(
        self,
        path: Path,
        measure: Measure = lambda message: (),
        visit: Visit | None = None,
        limits_of: Callable[[Route], ModelLimits] = lambda route: ModelLimits(),
    ) -> None:
        self.path = path
        self.epoch = 0
        self._measure, self._visit, self._limits_of = measure, visit, limits_of
        self._zstd = zstandard.ZstdDecompressor()
        self._clear()
        self.refresh()

    def _clear(self) -> None:
        super()._clear()
        self.torn = False
        self._seen = (0, 0, 0)  # inode, size and modification time
        self._offset = 0  # the end of the last whole frame
        self._ending: bytes | None = b""  # the bytes before that offset; None if reading cannot go on from there
        self._text_bytes = 0
        self._spans: list[ByteRange] = []
        self._first_seqs: list[int] = []
        self._held: dict[int, Message] = {}
        self._prompt_bytes: OrderedDict[int, int] = OrderedDict()  # let go last, since every list of turns shows them
        self._other_bytes: OrderedDict[int, int] = OrderedDict()
        self._held_bytes = 0
        self._measures: dict[int, tuple[int, ...]] = {}

    @property
    def route(self) -> Route | None:
        picked = self.picked
        return Route(picked.provider, picked.model, self._limits_of(picked).max_tokens) if picked else self.last_route

    @property
    def window(self) -> int | None:
        return self._limits_of(self.picked).window if self.picked else self.last_window

    @property
    def memory(self) -> int:
        return LOG_BYTES + self._held_bytes + NODE_BYTES * len(self.nodes)

    def is_compacting(self, now: int) -> bool:
        """Our own checkpoints are written in one go, so one that is open was torn by a crash."""
        return any(
            last.open and not marks.parse_checkpoint_id(last.id) and now - last.time < COMPACTION_TIMEOUT
            for last in self.compactions[-1:]
        )

    def at(self, seq: int) -> "Log":
        past, setup = copy(self), self.setup_at(seq)
        past.tools, past.last_route, past.last_window, past.picked = setup.tools, setup.route, setup.window, None
        past.unanswered = {turn: end for turn, end in self.unanswered.items() if end <= seq}
        past.offloads = [(at, target) for at, target in self.offloads if at <= seq]
        if later := {target.seq for at, target in self.offloads if at > seq}:
            past._measures = {key: size for key, size in self._measures.items() if key not in later}
        return past

    def refresh(self) -> None:
        try:
            if _identity(self.path.stat()) == self._seen:
                return
        except OSError as error:
            raise unreadable(self.path, error) from None
        with LogFile(self.path, self._zstd) as file:
            if (self._spans and file.stat.st_ino != self._seen[0]) or self._last_bytes(file) != self._ending:
                self._clear()
                self.epoch += 1
            self._ending, self._seen = None, (0, 0, 0)
            if self._read(file):
                self._ending = self._last_bytes(file)
            self._seen = _identity(file.stat)

    def messages(self, seqs: Iterable[int]) -> list[Message]:
        seqs = list(seqs)
        found = dict(self._each_message(seqs))
        return [found[seq] for seq in seqs]

    def measures(self, seqs: Iterable[int]) -> list[tuple[int, ...]]:
        seqs = list(seqs)
        for seq, message in self._each_message(seq for seq in seqs if seq not in self._measures):
            self._measures[seq] = self._measure(message)
        return [self._measures[seq] for seq in seqs]

    def raw(self, seqs: Iterable[int]) -> list[bytes]:
        seqs = list(seqs)
        found = dict(self._each_line(seqs))
        return [found[seq][:-1] for seq in seqs]

    def exchanges(self, entries: Sequence[Entry]) -> list[Exchange]:
        from dsh_shears.dsh import tools  # late: listing turns has no need of its patterns

        return tools.exchanges(entries, self._each_line)

    def statements(self, seq: int) -> dict[str, object]:
        """The host rewords a catalog and a snapshot, and each AGENTS.md is a subject of its own."""
        import json

        source = json.loads(self.raw([seq])[0])["data"]["source"]
        if self.nodes[seq].kind == "agent-instructions" and source.get("changes"):
            return {change["scope"]: change.get("digest", "") for change in source["changes"]}
        return {"": source.get("entries") or source.get("sections") or self.messages([seq])[0].text}

    def fingerprint(self) -> str:
        import hashlib

        digest = hashlib.sha256()
        with LogFile(self.path) as file:
            for at in range(0, self._offset, 1 << 20):
                digest.update(file.stored(at, min(at + (1 << 20), self._offset)))
        return digest.hexdigest()

    def neighbours(self) -> list[str]:
        with suppress(OSError):
            return [folder.name for folder in self.path.absolute().parents[1].iterdir()]
        return []

    def _last_bytes(self, file: LogFile) -> bytes:
        return file.stored(max(self._offset - 64, 0), self._offset)

    def _read(self, file: LogFile) -> bool:
        """Fold what is new. False if events came from a torn frame, which the host may yet take back."""
        self.torn, file.text_bytes = False, self._text_bytes
        for span in file.spans(self._offset):
            lines, first_seq = file.lines(span), self.last_seq + 1
            if not self._offset:
                self.header, first_seq = events.header_of(next(lines, b"")), -1  # the header stands before seq 0
            for line in lines:
                self._apply(line)
            self.torn = span.torn
            if span.torn and file.text_bytes == self._text_bytes:
                return True
            self._spans.append(span)
            self._first_seqs.append(first_seq)
            self._offset, self._text_bytes = span.end, file.text_bytes
        if not self._offset:
            raise damaged(phrase("log.no-header"))
        return not self.torn

    def _added(self, node: Node, message: Message) -> None:
        if self._visit:
            self._visit(node, message)
        for seq in node.replaces:
            if seq not in self._prompt_bytes:
                self._release(seq)
        self._held[node.seq] = message
        size = 0
        for block in message.content:
            size += BLOCK_BYTES + (block.text or block.arguments).__sizeof__()
        (self._prompt_bytes if node.nature == "prompt" else self._other_bytes)[node.seq] = size
        self._held_bytes += size
        while self._held_bytes > HELD_BYTES:
            seq, size = (self._other_bytes or self._prompt_bytes).popitem(last=False)
            self._held_bytes -= size
            self._measures[seq] = self._measure(self._held.pop(seq))

    def _changed(self, seq: int) -> None:
        self._release(seq)
        self._measures.pop(seq, None)

    def _release(self, seq: int) -> None:
        self._held.pop(seq, None)
        self._held_bytes -= self._other_bytes.pop(seq, 0) + self._prompt_bytes.pop(seq, 0)

    def _each_message(self, seqs: Iterable[int]) -> Iterator[tuple[int, Message]]:
        absent = []
        for seq in seqs:
            if held := self._held.get(seq):
                yield seq, held
            else:
                absent.append(self.nodes[seq].seq)
        offloaded = absent and {(each.seq, index) for _, each in self.offloads for index in each.image_indexes}
        for seq, line in self._each_line(absent):
            message = events.message_of(line)
            for index, image in enumerate(block for block in message.content if block.type == "image"):
                image.offloaded |= (seq, index) in offloaded
            yield seq, message

    def _each_line(self, seqs: list[int]) -> Iterator[tuple[int, bytes]]:
        """One pass, in seq order, over only the spans that hold these events."""
        if not seqs:
            return
        if min(seqs) < 0 or max(seqs) > self.last_seq:
            raise KeyError(min(seqs) if min(seqs) < 0 else max(seqs))
        with LogFile(self.path) as file:
            for index, group in groupby(sorted(seqs), lambda seq: bisect_right(self._first_seqs, seq) - 1):
                wanted = set(group)
                for seq, line in enumerate(file.lines(self._spans[index]), self._first_seqs[index]):
                    if seq in wanted and events.identify(line)[1] == seq:
                        wanted.remove(seq)
                        yield seq, line
                        if not wanted:
                            break
                else:
                    raise damaged(phrase("log.changed"))


def _identity(stat: os.stat_result) -> tuple[int, int, int]:
    return stat.st_ino, stat.st_size, stat.st_mtime_ns
