"""Paths and identifiers in text: the words that an agent cannot guess again once they are gone.

Names are made of ASCII, so Chinese text that touches one ends it. Only a segment of a path may hold Chinese.
"""

import re

from dsh_shears.text.cjk import HAN

_PART = r"[\w@~-]++(?:\.[\w-]++)*+"
_CHINESE = f"[{HAN}]{{1,30}}+"
_SEGMENT = (
    rf"[\\/]{{1,2}}+\.{{0,2}}+(?:{_CHINESE}(?=[\w-]{{0,30}}+[./\\]\w|[\\/]{_CHINESE})[\w-]*+(?:\.[\w-]++)*+"
    rf"|[\w-]++{_CHINESE}(?=\\)|{_PART}|(?=/))"
)
# Compiled on first use: its Chinese ranges take 4 ms, and a digest has no need of it.
_RUN = rf"(?a)(?:(?:[A-Za-z]:|\.\.?|(?=/[\w.]))(?={_SEGMENT})|(?:(?<![^\s`'\"(])\.)?{_PART})(?:{_SEGMENT})*+"
_SHAPED = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_[A-Za-z0-9]|\w\w\.[A-Za-z]|\.[A-Za-z]{2}|^--[a-z]")
_ROOTED = re.compile(r"(?:[A-Za-z]:|~|\.{1,2})[\\/]|/[a-z]+/|(?:src|lib|docs|tests?|packages)/")
EXTENSION = (
    r"\.(?:[cm]?[jt]sx?|py|rs|go|java|kt|rb|php|swift|cs|[ch](?:pp)?|vue|s?css|html|sh|ps1|sql|md|txt|csv"
    r"|jsonl?|ya?ml|toml|ini|xml|lock|png|jpg|svg|pdf|docx|xlsx|zip)"
)
_SHORTEST = 4
_LONGEST = 200  # anything longer is encoded data


def names(text: str) -> list[str]:
    """The distinct paths and identifiers of `text`, in order of first use. Plain words are not names."""
    return [
        run
        for run in dict.fromkeys(re.findall(_RUN, text))
        if _SHORTEST <= len(run) <= _LONGEST and (_SHAPED.search(run) or _ROOTED.match(run))
    ]
