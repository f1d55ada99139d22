"""Text that a person hands over in a file, on standard input or in an editor. Typed text is never lost."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from dsh_shears.cli.terminal import tr
from dsh_shears.locale.errors import ShearsError
from dsh_shears.params import input_file

MAX_BYTES = 8_000_000  # above the largest maxChars, in any encoding


def read(name: str) -> str:
    """A file, or `-`, in UTF-8 or UTF-16, with any line ending. Final newlines are not part of the text."""
    from json import detect_encoding

    data = input_file.read(name, MAX_BYTES)
    not_text = ShearsError("invalid-text", "file-encoding", file=input_file.label(name))
    try:
        text = io.TextIOWrapper(io.BytesIO(data), detect_encoding(data)).read()
    except UnicodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    return text.rstrip("\n")


def _editor() -> str | None:
    """The user's choice, quoted for click, which splits it as a POSIX shell does."""
    import shlex

    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not chosen:
        return None
    if Path(chosen).is_file():  # a bare path, perhaps with spaces
        return shlex.quote(chosen)
    if sys.platform == "win32":
        return shlex.join(word.strip("\"'") for word in shlex.split(chosen, posix=False))
    return chosen


@contextmanager
def edited(text: str, *, keep: bool) -> Iterator[tuple[str, Path]]:
    """Yields what the user made of `text`, and its file. The file stays if the block fails, or with `keep`."""
    from tempfile import mkstemp

    editor = _editor()
    if not (editor or sys.stdin.isatty()):
        raise click.UsageError(tr("usage.no-editor"))
    handle, name = mkstemp(prefix="shears-", suffix=".md")
    os.close(handle)
    path, written = Path(name), (text + "\n").encode()
    path.write_bytes(written)
    untouched = read(name)
    try:
        click.edit(filename=name, editor=editor)
        new = read(name)
        yield text if new == untouched else new, path
    except (Exception, KeyboardInterrupt) as error:
        if path.exists() and path.read_bytes() != written:
            cause = tr(error) if isinstance(error, ShearsError) else str(error) or tr("cli.interrupted")
            raise ShearsError("not-saved", "draft-kept", cause=cause.rstrip(".。"), path=str(path)) from error
        path.unlink(missing_ok=True)
        if isinstance(error, click.ClickException):
            raise ShearsError("not-saved", "editor", cause=str(error)) from None
        raise
    if not keep:
        path.unlink()
