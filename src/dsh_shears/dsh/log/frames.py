"""A log file as lines. Every reading of a log goes through `LogFile`.

The host appends one zstd frame for each batch of events, so a frame's offset is a place where reading can start.
Frames are measured from their block headers, because the magic number also occurs inside them.
"""

import io
import os
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple, Self

import zstandard

from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase

MAX_LINE_BYTES = 64 << 20
MAX_LOG_BYTES = 2 << 30  # decompressed
SPAN_BYTES = 64 << 10  # larger buffers cost a page fault for each 4 KiB, every time
SKIM_BYTES = 16 << 10  # read at a time for a list of sessions, which seldom needs more


class ByteRange(NamedTuple):
    """A run of whole frames (whole lines, in a plain log), or the torn one that ends the file."""

    start: int
    end: int
    torn: bool = False


def damaged(cause: Phrase | str) -> ShearsError:
    return ShearsError("bad-log", cause=cause)


def unreadable(path: object, error: OSError) -> ShearsError:
    if isinstance(error, FileNotFoundError):
        return ShearsError("session-not-found", "file", path=str(path))
    return ShearsError("bad-log", "unreadable", path=str(path), cause=error.strerror)


def _header_bytes(descriptor: int) -> int:
    """The length of a frame's header with its magic number (RFC 8878, section 3.1.1.1)."""
    single_segment = descriptor >> 5 & 1
    return 6 - single_segment + (0, 1, 2, 4)[descriptor & 3] + (single_segment, 2, 4, 8)[descriptor >> 6]


_HEADER_BYTES = [_header_bytes(descriptor) for descriptor in range(256)]


def _frame_ends(file: IO[bytes], at: int, size: int) -> Iterator[int]:
    """Where each whole frame from `at` ends. Only headers are looked at."""
    base, data, reach = 0, b"", 0  # `data` is the file from `base`, and holds any header that starts before `reach`
    checksum = None  # the length of the open frame's checksum
    while at < size:
        if at >= reach:
            file.seek(at)
            data = file.read(min(SPAN_BYTES, size - at) + 8).ljust(min(SPAN_BYTES, size - at) + 8, b"\0")
            base, reach = at, at + SPAN_BYTES - 8
        index = at - base
        if checksum is None:
            if not data.startswith(zstandard.FRAME_HEADER[: size - at], index):
                raise damaged(phrase("log.no-frame", byte=at))
            checksum = data[index + 4] & 4
            at += _HEADER_BYTES[data[index + 4]]
        else:
            block = data[index] | data[index + 1] << 8 | data[index + 2] << 16
            at += 4 if block & 6 == 2 else 3 + (block >> 3)
            if block & 1:
                at, checksum = at + checksum, None
                if at <= size:
                    yield at


def _line_ends(file: IO[bytes], at: int, size: int) -> Iterator[int]:
    while at < size:
        file.seek(at)
        if not (piece := file.read(min(SPAN_BYTES, size - at))):
            return
        if whole := piece.rfind(b"\n") + 1:
            yield at + whole
        at += len(piece)


class _Window:
    """One span of a file, as a stream."""

    def __init__(self, file: IO[bytes], span: ByteRange) -> None:
        self.file, self.at, self.end = file, span.start, span.end

    def read(self, size: int = SPAN_BYTES) -> bytes:
        self.file.seek(self.at)
        data = self.file.read(min(size, self.end - self.at))
        self.at += len(data)
        return data


class LogFile:
    """Open it in a `with`, which turns any trouble with the file into a ShearsError."""

    def __init__(self, path: Path | str, zstd: zstandard.ZstdDecompressor | None = None) -> None:
        """Setting up a decompressor costs more than a few frames do, so pass one in to read little and often."""
        self._zstd = (zstd or zstandard.ZstdDecompressor()) if str(path).endswith(".zstd") else None
        try:
            self.file = io.FileIO(path)
            self.stat = os.fstat(self.file.fileno())
        except OSError as error:
            raise unreadable(path, error) from None
        self.whole = ByteRange(0, self.stat.st_size, True)  # for reading as far as the text goes, damage or not
        self.text_bytes = 0  # read so far

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.file.close()
        if isinstance(error, OSError):
            raise unreadable(self.file.name, error) from None

    def stored(self, start: int, end: int) -> bytes:
        self.file.seek(start)
        return self.file.read(end - start)

    def spans(self, start: int) -> Iterator[ByteRange]:
        """Cut the file from `start` on into spans of about SPAN_BYTES."""
        end, size = start, self.stat.st_size
        for end in (_frame_ends if self._zstd else _line_ends)(self.file, start, size):
            if end - start >= SPAN_BYTES:
                yield ByteRange(start, end)
                start = end
        if start < end:
            yield ByteRange(start, end)
        if end < size:
            yield ByteRange(end, size, torn=True)

    def text(self, span: ByteRange, *, frame_by_frame: bool = False) -> Iterator[bytes]:
        """The complete lines of a span, in runs of about SPAN_BYTES."""
        source: _Window | zstandard.ZstdDecompressionReader = _Window(self.file, span)
        if self._zstd:
            at_once = SKIM_BYTES if span is self.whole else 2 * SPAN_BYTES
            source = self._zstd.stream_reader(source, at_once, read_across_frames=not frame_by_frame, closefd=False)
        rest: list[bytes | memoryview] = []
        held = 0
        try:
            while piece := source.read(SPAN_BYTES):
                if held + (piece.find(b"\n") + 1 or len(piece)) > MAX_LINE_BYTES:
                    raise ShearsError("log-too-large", "line", limit=MAX_LINE_BYTES >> 20)
                if end := piece.rfind(b"\n") + 1:
                    self.text_bytes += held + end
                    if self.text_bytes > MAX_LOG_BYTES:
                        raise ShearsError("log-too-large", "bytes", limit=MAX_LOG_BYTES >> 30)
                    run, rest, held = b"".join([*rest, memoryview(piece)[:end]]) if held else piece[:end], [], 0
                    yield run
                rest.append(piece[end:])
                held += len(piece) - end
        except zstandard.ZstdError as error:
            if not span.torn:
                raise damaged(phrase("log.bad-frame", byte=span.start, cause=str(error))) from None
        if held and not span.torn:
            raise damaged(phrase("log.half-line", byte=span.end))

    def lines(self, span: ByteRange) -> Iterator[bytes]:
        """Each with its newline."""
        return chain.from_iterable(map(io.BytesIO, self.text(span)))

    def tail(self, size: int) -> list[bytes]:
        """The text of about the last `size` stored bytes, found without a walk over the frames before them."""
        end = self.stat.st_size
        stored, at = self.stored(start := max(end - size, 0), end), -1
        while (at := stored.find(zstandard.FRAME_HEADER if self._zstd else b"\n", at + 1)) >= 0:
            if runs := list(islice(self.text(ByteRange(start + at, end, torn=True)), 2)):  # else it was no frame
                return runs
        return []
