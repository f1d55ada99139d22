"""Paths and identifiers in text: the words that an agent cannot guess again once they are gone.

Names are made of ASCII, so Chinese text that touches one ends it. Only a whole segment of a path may be Chinese.
"""

import re

_WORD = r"[\w@~-]++(?:\.[\w-]++)*+"
_RUN = re.compile(
    rf"(?:[A-Za-z]:[\\/]|\.{{0,2}}/)?\.?{_WORD}(?:[\\/]\.{{0,2}}+(?:[\u3400-\u9fff]{{1,30}}+(?=[./\\]\w)|(?=[\w@/]))"
    rf"[\w@~-]*+(?:\.[\w-]++)*+)*+",
    re.ASCII,
)
_SHAPED = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_[A-Za-z0-9]|\w\w\.[A-Za-z]|\.[A-Za-z]{2}|^--[a-z]")
_ROOTED = re.compile(r"(?:[A-Za-z]:|~|\.{1,2})?[\\/].*[A-Za-z]|.*[A-Za-z].*/.*/|(?:src|lib|docs|tests?)/")
_SHORTEST = 4
_LONGEST = 200  # anything longer is encoded data


def names(text: str) -> list[str]:
    """The distinct paths and identifiers of `text`, in order of first use. Plain words are not names."""
    return [
        run
        for run in dict.fromkeys(_RUN.findall(text))
        if _SHORTEST <= len(run) <= _LONGEST and (_SHAPED.search(run) or _ROOTED.match(run))
    ]
