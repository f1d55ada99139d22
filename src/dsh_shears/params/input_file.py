"""A file that the user names for an import."""

from pathlib import Path

from dsh_shears.locale.errors import ShearsError

MAX_BYTES = 48_000_000  # in base64, as a route takes it, that is within the bridge's 64 MiB


def read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ShearsError("invalid-text", "file-unreadable", file=str(path), cause=error.strerror) from None
    if len(data) > MAX_BYTES:
        raise ShearsError("text-too-large", "file", file=str(path), limit=MAX_BYTES)
    return data
