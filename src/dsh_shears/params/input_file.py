"""A file that the user names."""

import sys
from contextlib import nullcontext
from pathlib import Path

from dsh_shears.locale.errors import ShearsError

MAX_BYTES = 48_000_000  # in base64, as a route takes it, that is within the bridge's 64 MiB


def read(path: Path, limit: int = MAX_BYTES) -> bytes:
    """`-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise ShearsError("invalid-text", "file-unreadable", file=str(path), cause=error.strerror) from None
    if len(data) > limit:
        raise ShearsError("text-too-large", "file", file=str(path), limit=limit)
    return data
