"""What two sequences have in common, in time close to linear.

Sequences are spelled as strings, one character an item, so that rapidfuzz and `str.find` do the work.
An exact longest common subsequence is quadratic, so long sequences are first cut into matching stretches.
"""

import sys
from collections.abc import Iterable

from rapidfuzz.distance import LCSseq

EXACT = 2048  # items a side up to which the result is a longest common subsequence
_PROBES = 7

Run = tuple[int, int, int]  # start in a, start in b, length


class Alphabet(dict[str, str]):
    """Gives each distinct item a character. Past 1.1 million items characters repeat, so callers check matches."""

    def __missing__(self, item: str) -> str:
        letter = self[item] = chr(len(self) % (sys.maxunicode + 1))
        return letter

    def spell(self, items: Iterable[str]) -> str:
        return "".join(map(self.__getitem__, items))


def common_runs(a: str, b: str) -> list[Run]:
    """What both have, in order. A run that could as well lie against its neighbour is joined to it."""
    runs: list[Run] = []
    p = q = last = 0  # where the previous run ends, and its length
    for top, bottom, left, right in stretches(a, b):
        for block in LCSseq.editops(a[top:bottom], b[left:right]).as_matching_blocks()[:-1]:
            i, j, size = top + block.a, left + block.b, block.size
            if last and (i == p or j == q):
                if a[p : p + size] == b[q : q + size]:
                    i, j = p, q
                if a[i - last : i] == b[j - last : j]:
                    i, j, size = i - last, j - last, size + last
                    runs.pop()
            runs.append((i, j, size))
            p, q, last = i + size, j + size, size
    return runs


def stretches(a: str, b: str) -> list[tuple[int, int, int, int]]:
    """Cut both into stretches that correspond, as (start, end in a, start, end in b), each cheap to compare."""
    if len(a) * len(b) <= EXACT * EXACT:
        return [(0, len(a), 0, len(b))]
    i, j = _cut(a, b) if len(a) >= len(b) else _cut(b, a)[::-1]
    rest = stretches(a[i:], b[j:])
    return stretches(a[:i], b[:j]) + [(i + p, i + q, j + r, j + s) for p, q, r, s in rest]


def _cut(long: str, short: str) -> tuple[int, int]:
    """The same place in both, in the middle half of at least one. With nothing to go by, the middle of each."""
    for width in (12, 3):
        if place := _landmark(long, short, width):
            return place
        if len(short) > 4 * width and (place := _landmark(short, long, width)):
            return place[::-1]
    return len(long) // 2, len(short) // 2


def _landmark(a: str, b: str, width: int) -> tuple[int, int] | None:
    """Probe the middle half of `a` for passages that occur once in each. The median shift outvotes a moved one."""
    found = []
    for probe in range(_PROBES):
        i = len(a) // 4 + len(a) * probe // (2 * _PROBES)
        passage = a[i : i + width]
        if b.count(passage) == 1 == a.count(passage):
            found.append((i, b.find(passage)))
    return sorted(found, key=lambda place: place[0] - place[1])[len(found) // 2] if len(found) >= 3 else None
