"""How text from tool traffic is shown in a digest or a stub: short, on one line, and with no credential in it."""

import re

from dsh_shears.text.clipping import clip, ends
from dsh_shears.text.secrets import redact

_UNMARK = str.maketrans("«»", "‹›")
_FILTER = re.compile(r"(?: 2>&1)?(?: \| (?:head|tail)(?: -n)?(?: -?\d+)?)?$")
_MARGIN = 500  # characters read beyond a limit, so that a credential that lies across it is seen whole
_PATH, _COMMAND = 200, 120


def _safe(line: str) -> str:
    """Unable to close the marks of a quotation, or any tag around the digest."""
    return line.translate(_UNMARK).replace("</", "<\\/")


def quoted(text: str, limit: int) -> str:
    """A long quotation keeps its start and its end, where a report has its conclusion."""
    masked = redact(ends(text, 4 * (limit + _MARGIN)))
    return f"«{_safe(clip(ends(masked, limit) if limit > _MARGIN else masked, limit))}»"


def code(text: str, limit: int = _COMMAND) -> str:
    return f"`{_safe(clip(redact(text[: 4 * limit + _MARGIN]), limit))}`"


def path_end(path: str, limit: int = _PATH) -> str:
    """The end of a path names the file."""
    line = _safe(clip(redact(path[-limit - _MARGIN :]), limit + _MARGIN))
    return line if len(line) <= limit else "…" + line[1 - limit :]


def command_line(command: str) -> str:
    """Without its comments, the body of a here-document, or a filter that only shortens its output."""
    text = command.strip()[: 4 * _MARGIN]
    lines = [line for line in map(str.strip, text.replace("\\\n", " ").splitlines()) if line[:1] not in "#"]
    if lines and "<<" in lines[0]:
        return code(f"{lines[0]} …")
    return code(_FILTER.sub("", "; ".join(lines)))
