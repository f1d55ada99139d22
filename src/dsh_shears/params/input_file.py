"""A file that the user names."""

import sys
from contextlib import nullcontext
from pathlib import Path

from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase

MAX_BYTES = 48_000_000  # in base64, as a route takes it, that is within the bridge's 64 MiB


def label(name: Path | str) -> Phrase | str:
    return phrase("cli.standard-input") if name == "-" else str(name)


def read(name: Path | str, limit: int = MAX_BYTES) -> bytes:
    """The string `-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise ShearsError("invalid-text", "file-unreadable", file=label(name), cause=error.strerror) from None
    if len(data) > limit:
        raise ShearsError("text-too-large", "file", file=label(name), limit=limit)
    return data
