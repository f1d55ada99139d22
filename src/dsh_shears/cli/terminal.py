"""All that the CLI prints goes through here, so that session text can never act on the terminal.

A line is made of parts: plain text, or `(text, style)`. Control and bidi-override characters in any part become a
visible stand-in, one for one. Colour is added afterwards, and only on a terminal.
"""

import os
import re
import sys
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TextIO

import click

from dsh_shears.cli.language import language
from dsh_shears.locale.words import render
from dsh_shears.text.cjk import UNSPACED

if TYPE_CHECKING:
    from dsh_shears.locale.errors import ShearsError
    from dsh_shears.locale.phrase import Phrase

Part = str | tuple[str, str]

STYLES: dict[str, dict[str, Any]] = {
    "bold": {"bold": True},
    "dim": {"dim": True},
    **{colour: {"fg": colour} for colour in ("red", "green", "yellow", "cyan", "magenta")},
}
STATE_STYLES = {
    **dict.fromkeys(("kept", "undone", "superseded", "never-applied", "off"), "dim"),
    **dict.fromkeys(("dropped", "omitted", "stale"), "red"),
    **dict.fromkeys(("trimmed", "summarized", "shrunk", "partial", "pending"), "yellow"),
    "rewritten": "magenta",
    "active": "green",
}
GAP = "  "
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PIECE = rf"\n| +|[{UNSPACED}][，。、；：！？）》」』”’…]{{0,3}}|[^ \n{UNSPACED}]+"  # closing marks start no line


def tr(words: "str | Phrase | ShearsError", /, **params: object) -> str:
    """A key of the catalogue, a phrase or an error, in the CLI's language."""
    return render(language(), words, **params) if isinstance(words, str) else words.text(language())


def _styled(part: Part) -> tuple[str, str]:
    return (part, "") if isinstance(part, str) else part


def safe(text: str) -> str:
    """Never longer than `text`. Tabs and newlines stay; an escape reads ␛."""
    return _UNSAFE.sub(lambda c: chr(0x2400 + ord(c[0])) if c[0] < " " else "\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return safe(" ".join(text.split()))


def colourful(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def unicode_output() -> bool:
    return sys.stdout.encoding.lower().startswith("utf")


def columns() -> int:
    from shutil import get_terminal_size

    return max(40, get_terminal_size().columns)


def _write(lines: Iterable[Sequence[Part]], stream: TextIO) -> None:
    colour = colourful(stream)

    def painted(part: Part) -> str:
        text, style = _styled(part)
        return click.style(safe(text), **STYLES[style]) if colour and style else safe(text)

    click.echo("".join("".join(map(painted, line)) + "\n" for line in lines), stream, nl=False, color=colour)


def say(*parts: Part) -> None:
    _write([parts], sys.stdout)


def say_lines(lines: Iterable[Sequence[Part]]) -> None:
    _write(lines, sys.stdout)


def note(*parts: Part) -> None:
    _write([parts], sys.stderr)


def complain(message: str) -> None:
    note((tr("cli.error"), "red"), " ".join(message.splitlines()))


def wrapped(parts: Iterable[Part], width: int) -> list[tuple[list[tuple[str, str]], int]]:
    """Lines, each with its width in cells. A line breaks at a space, or between Chinese characters."""
    from rich.cells import cell_len, chop_cells

    lines: list[tuple[list[tuple[str, str]], int]] = []
    line: list[tuple[str, str]] = []
    used = 0
    for text, style in map(_styled, parts):
        for piece in re.findall(_PIECE, safe(text).replace("\t", "    ")):
            for word in [piece] if 2 * len(piece) <= width else chop_cells(piece, width):
                size = cell_len(word)
                if word == "\n" or used + size > width:
                    lines.append((line, used))
                    line, used = [], 0
                    if word.isspace():
                        continue
                line.append((word, style))
                used += size
    return [*lines, (line, used)] if line else lines


def clipped(text: str, width: int) -> str:
    """One line, cut or padded to exactly this many cells."""
    from rich.cells import cell_len, set_cell_size

    line = one_line(text)
    return set_cell_size(set_cell_size(line, width - 1) + "…" if cell_len(line) > width else line, width)


def padded(text: str, width: int) -> str:
    """At least this many cells wide."""
    from rich.cells import cell_len

    return text + " " * (width - cell_len(text))


def hanging(lead: tuple[str, str], *parts: Part) -> None:
    """Text after a `lead`. On a terminal it wraps under itself."""
    from rich.cells import cell_len

    indent = cell_len(lead[0])
    lines: Sequence[Sequence[Part]] = (
        [line for line, _ in wrapped(parts, columns() - indent - 1)] if sys.stdout.isatty() else [list(parts)]
    )
    say_lines([" " * indent if index else lead, *line] for index, line in enumerate(lines))


def _label(label: str) -> str:
    return "  " + padded(f"{label} ", 8)


def field(label: str, text: str, style: str = "dim") -> None:
    hanging((_label(label), style), text)


def literal(label: str, text: str) -> None:
    """A field that is there to be copied, so it stays on one line."""
    say((_label(label), "dim"), (text, "cyan"))


def print_json(value: object) -> None:
    """Exact. What is not safe to show, or that the console cannot encode, is written as a JSON escape."""
    import json

    from msgspec import to_builtins

    escaped = not unicode_output() or sys.platform == "win32"  # PowerShell decodes a pipe by its own code page
    text = json.dumps(to_builtins(value), ensure_ascii=escaped, indent=2 if sys.stdout.isatty() else None)
    click.echo(_UNSAFE.sub(lambda char: f"\\u{ord(char[0]):04x}", text))


def headings(*names: str) -> list[str]:
    """The entries `cli.column.NAME`, for `table`. An empty name and a leading `>` stay as they are."""
    return [re.sub("[a-z-]+", lambda name: tr(f"cli.column.{name[0]}"), each) for each in names]


def table(headings: Sequence[str], rows: Iterable[Sequence[Part]], indent: str = "", *, clip: bool = True) -> None:
    """A heading that starts with `>` aligns right. On a terminal the last column is cut to fit if `clip`."""
    from rich.cells import cell_len

    body = [list(map(_styled, row)) for row in rows]
    titles = [(heading.lstrip(">"), "dim") for heading in headings]
    cells = [[(one_line(text), style) for text, style in row] for row in [titles] * any(t for t, _ in titles) + body]
    widths = [max((cell_len(row[i][0]) for row in cells), default=0) for i in range(len(headings) - 1)]
    room = max(12, columns() - len(indent) - sum(width + len(GAP) for width in widths if width))
    clip &= sys.stdout.isatty()
    lines = []
    for *fixed, (last, last_style) in cells:
        line: list[Part] = [indent]
        for (text, style), width, heading in zip(fixed, widths, headings, strict=False):
            if width:
                pad = " " * (width - cell_len(text))
                line += [pad, (text, style), GAP] if heading.startswith(">") else [(text, style), pad, GAP]
        line.append((clipped(last, room).rstrip() if clip else last, last_style))
        while line and not _styled(line[-1])[0].strip():
            line.pop()
        lines.append(line)
    say_lines(lines)


def title(session: str, text: str) -> None:
    table(["", ""], [[(short_id(session), "cyan"), (text or tr("cli.untitled"), "bold")]])


def bar(value: int, whole: int, width: int, style: str = "cyan") -> Part:
    """Anything above zero shows."""
    eighths = max(value > 0, round(8 * width * min(1, value / max(1, whole))))
    if not unicode_output():
        return "#" * -(-eighths // 8), style
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip(), style


def state(name: str) -> Part:
    return tr(f"state.{name}"), STATE_STYLES[name]


def span(first: int | None, last: int | None) -> str:
    return "" if not first else str(first) if first == last else f"{first}-{last}"


def when(milliseconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(milliseconds // 1000))


def short_id(session: str) -> str:
    """On a terminal, the start of a random id, which is enough to name the session."""
    found = re.fullmatch(r"(?:session-)?([0-9a-f]{8})-[0-9a-f-]{27}", session)
    return found[1] if found and sys.stdout.isatty() else session
