"""What two sequences have in common, in time close to linear.

Sequences are spelled as strings, one character an item, so that rapidfuzz and `str.find` do the work.
An exact longest common subsequence is quadratic, so long sequences are first cut into matching stretches.
"""

import sys
from collections.abc import Iterator

from rapidfuzz.distance import LCSseq

EXACT = 4096  # items a side up to which the result is a longest common subsequence
_PROBES = 15


class Alphabet(dict[str, str]):
    """Gives each distinct item a character. Past 1.1 million items characters repeat, so callers check matches."""

    def __missing__(self, item: str) -> str:
        letter = self[item] = chr(len(self) % (sys.maxunicode + 1))
        return letter

    def spell(self, items: Iterator[str] | list[str]) -> str:
        return "".join(map(self.__getitem__, items))


def common_runs(a: str, b: str) -> list[tuple[int, int, int]]:
    """Runs that both have, in order, as (start in a, start in b, length). The last is (len(a), len(b), 0)."""
    runs: list[tuple[int, int, int]] = []
    for i, i_end, j, j_end in stretches(a, b, EXACT):
        for block in LCSseq.editops(a[i:i_end], b[j:j_end]).as_matching_blocks()[:-1]:
            runs.append((i + block.a, j + block.b, block.size))
    runs.append((len(a), len(b), 0))
    return runs


def stretches(a: str, b: str, size: int) -> list[tuple[int, int, int, int]]:
    """Cut both into stretches that correspond, as (start, end in a, start, end in b), each costing at most size²."""
    if len(a) * len(b) <= size * size:
        return [(0, len(a), 0, len(b))]
    i, j = _cut(a, b) if len(a) >= len(b) else _cut(b, a)[::-1]
    rest = stretches(a[i:], b[j:], size)
    return stretches(a[:i], b[:j], size) + [(i + p, i + q, j + r, j + s) for p, q, r, s in rest]


def _cut(long: str, short: str) -> tuple[int, int]:
    """A place in the middle half of `long`, and the same place in `short`.

    Probes look for passages that occur once on each side. The median shift wins, so one moved passage cannot mislead.
    """
    for width in (12, 3):
        found = []
        for probe in range(_PROBES):
            i = len(long) // 4 + len(long) * probe // (2 * _PROBES)
            passage = long[i : i + width]
            j = short.find(passage)
            if j >= 0 and short.count(passage) == 1 == long.count(passage):
                found.append((i, j))
        if len(found) >= 3:
            return sorted(found, key=lambda place: place[0] - place[1])[len(found) // 2]
    return len(long) // 2, len(short) // 2
