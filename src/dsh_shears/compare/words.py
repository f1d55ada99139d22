"""Word-by-word differences between two texts.

Chinese and Japanese have no spaces, so each of their characters is a word. Unrelated sentences then share
stray characters, and such a scrap between two changes counts as changed: a reader sees phrases, not confetti.
"""

import re
from typing import Literal

from msgspec import Struct
from rapidfuzz.distance import Prefix

from dsh_shears.compare.sequences import Alphabet, Run, common_runs
from dsh_shears.text.cjk import UNSPACED

_WORD = re.compile(rf"[^\W{UNSPACED}]+\s*|\S\s*|\s+")

Hunk = tuple[str, str, str]  # removed, added, and the unchanged text that follows


class Span(Struct, gc=False):
    text: str
    changed: bool


class Piece(Struct, gc=False):
    text: str
    op: Literal["same", "removed", "added"]


class Words(Struct, gc=False):
    """A text cut into words and marks."""

    items: list[str]  # each with the white space after it, so that they join to the text
    spelling: str  # one character an item, whatever its white space


def split_words(text: str, alphabet: Alphabet) -> Words:
    items = _WORD.findall(text)
    return Words(items, alphabet.spell(map(str.rstrip, items)))


def inline_diff(a: str, b: str) -> list[Piece]:
    """Both texts in one column. Without the added pieces it is `a`; without the removed ones, `b`."""
    pieces, alphabet = [], Alphabet()
    for old, new, same in hunks(split_words(a, alphabet), split_words(b, alphabet)):
        pieces += [Piece(old, "removed"), Piece(new, "added"), Piece(same, "same")]
    return [piece for piece in pieces if piece.text]


def sides(diff: list[Hunk]) -> tuple[list[Span], list[Span]]:
    """Each side's spans, for two columns. They join to that side's exact text."""
    left: list[Span] = []
    right: list[Span] = []
    for old, new, same in diff:
        for spans, changed in (left, old), (right, new):
            if changed:
                spans.append(Span(changed, True))
            if same and spans and not changed:
                spans[-1].text += same
            elif same:
                spans.append(Span(same, False))
    return left, right


def hunks(a: Words, b: Words) -> list[Hunk]:
    left, right = a.items, b.items
    found: list[Hunk] = []
    old = new = ""
    p = q = 0
    for i, j, size in _runs_worth_showing(a, b):
        old += "".join(left[p:i])
        new += "".join(right[q:j])
        p, q = i + size, j + size
        start = i
        if left[i:p] != right[j:q]:  # the same words with other white space
            for k in range(i, p):
                x, y = left[k], right[k - i + j]
                if x != y:
                    shared = Prefix.similarity(x, y)
                    if same := "".join(left[start:k]) + x[:shared]:
                        found.append((old, new, same))
                        old = new = ""
                    old, new, start = old + x[shared:], new + y[shared:], k + 1
        if start < p:
            found.append((old, new, "".join(left[start:p])))
            old = new = ""
    found.append((old + "".join(left[p:]), new + "".join(right[q:]), ""))
    return found


def _runs_worth_showing(a: Words, b: Words) -> list[Run]:
    """What both have, but for a lone character between changes, or a word or two between far longer ones."""
    n, m = len(a.items), len(b.items)
    runs = [
        (i, j, size)
        for i, j, size in common_runs(a.spelling, b.spelling)
        if size > 1 or len(a.items[i].rstrip()) > 1 or i == j == 0 or n - i == m - j == 1
    ]
    kept = []
    p = q = 0
    for index, (i, j, size) in enumerate(runs, 1):
        if size < 3 and max(i - p, j - q) >= 3 * size:
            next_i, next_j, _ = runs[index] if index < len(runs) else (n, m, 0)
            if max(next_i - i, next_j - j) >= 4 * size:
                continue
        kept.append((i, j, size))
        p, q = i + size, j + size
    return kept
