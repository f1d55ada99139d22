"""How text from tool traffic is shown in a digest or a stub: short, on one line, and with no credential in it."""

import re
from collections import Counter
from collections.abc import Sequence

from dsh_shears.conversation.exchange import Exchange
from dsh_shears.text.clipping import clip, ends
from dsh_shears.text.secrets import redact

_UNMARK = str.maketrans("«»", "‹›")
_ABSOLUTE = re.compile(r"[\\/~]|[A-Za-z]:")
_FOLDER_END = re.compile(r"[\\/]")
_FILTER = re.compile(r"(?: 2>&1)?(?: \| (?:head|tail)(?: -n)?(?: -?\d+)?)?$")
_ENTERS = re.compile(r"cd (\S{1,200})(?: && |\n)")
_MARGIN = 500  # characters read beyond a limit, so that a credential that lies across it is seen whole
_PATH, _COMMAND = 200, 120
_SHORTEST_ROOT = 8
_LEAST_ROOTED = 3  # paths; for fewer, naming their folder apart saves nothing


def _safe(line: str) -> str:
    """Unable to close the marks of a quotation, or any tag around the digest."""
    return line.translate(_UNMARK).replace("</", "<\\/")


def quoted(text: str, limit: int) -> str:
    """A long quotation keeps its start and its end, where a report has its conclusion."""
    masked = redact(ends(text, 4 * (limit + _MARGIN)))
    return f"«{_safe(clip(ends(masked, limit) if limit > _MARGIN else masked, limit))}»"


def code(text: str, limit: int = _COMMAND) -> str:
    return f"`{_safe(clip(redact(text[: 4 * limit + _MARGIN]), limit))}`"


def path_end(path: str, limit: int) -> str:
    """The end of a path names the file."""
    line = _safe(clip(redact(path[-limit - _MARGIN :]), limit + _MARGIN))
    return line if len(line) <= limit else "…" + line[1 - limit :]


class Abbreviator:
    """Writes paths and commands without `root`, the folder that most files are in."""

    def __init__(self, calls: Sequence[Exchange]) -> None:
        paths = {each.target for each in calls if each.kind in ("read", "change") and 0 < len(each.target) <= _PATH}
        entered = Counter(found[1] for each in calls if (found := _ENTERS.match(each.target)))
        self.root = _root(paths, entered)
        self._namesakes = Counter(_FOLDER_END.split(path)[-1] for path in {self.path(path) for path in paths})

    def path(self, path: str) -> str:
        return path_end(path.removeprefix(self.root), _PATH)

    def short(self, path: str) -> str:
        """The name alone, if no other file has it."""
        name = _FOLDER_END.split(path)[-1]
        return name if self._namesakes[name] == 1 else path

    def command(self, command: str) -> str:
        """Without its comments, the body of a here-document, or a filter that only shortens its output."""
        text = command.strip()[: 4 * _MARGIN]
        if (entering := _ENTERS.match(text)) and entering[1] == self.root[:-1]:
            text = text[entering.end() :]
        lines = [line for line in map(str.strip, text.replace("\\\n", " ").splitlines()) if line[:1] not in "#"]
        if lines and "<<" in lines[0]:
            return code(f"{lines[0]} …")
        return code(_FILTER.sub("", "; ".join(lines)))


def _root(paths: set[str], entered: Counter[str]) -> str:
    """The folder that relative paths start at, else one that holds most files.

    Of those, the one that commands enter most is best, then the one that saves the most text.
    """
    absolute = sorted(path for path in paths if _ABSOLUTE.match(path))
    folders = [(path[: end.end()], path[end.end() :]) for path in absolute for end in _FOLDER_END.finditer(path)]
    if len(absolute) < len(paths):
        proven = Counter(folder for folder, rest in folders if rest in paths and _FOLDER_END.search(rest))
        return max(proven, key=proven.__getitem__, default="")
    counts = Counter(folder for folder, _ in folders)
    least = max(_LEAST_ROOTED, len(paths) / 2)
    common = [folder for folder, count in counts.items() if count >= least and len(folder) >= _SHORTEST_ROOT]
    return max(common, key=lambda folder: (entered[folder[:-1]], counts[folder] * len(folder)), default="")
