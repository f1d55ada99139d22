"""Word-by-word differences between two texts.

Chinese and Japanese have no spaces, so each of their characters is a word. Unrelated sentences then share
stray characters, and such a scrap between two changes counts as changed: a reader sees phrases, not confetti.
"""

import re
from typing import Literal

from msgspec import Struct

from dsh_shears.compare.sequences import Alphabet, common_runs

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+\s*|\S\s*|\s+")


class Span(Struct, gc=False):
    text: str
    changed: bool


class Piece(Struct, gc=False):
    text: str
    op: Literal["same", "removed", "added"]


def split_words(text: str) -> list[str]:
    """Words and marks, each with the white space after it. They join to `text`."""
    return _WORD.findall(text)


def word_diff(a: str, b: str) -> tuple[list[Span], list[Span]]:
    """Each side's spans, for two columns. They join to that side's exact text."""
    pieces = inline_diff(a, b)
    return _side(pieces, "added"), _side(pieces, "removed")


def inline_diff(a: str, b: str) -> list[Piece]:
    """Both texts in one column. Without the added pieces it is `a`; without the removed ones, `b`."""
    left, right, alphabet = split_words(a), split_words(b), Alphabet()
    runs = common_runs(alphabet.spell(map(str.rstrip, left)), alphabet.spell(map(str.rstrip, right)))
    pieces: list[Piece] = []
    p = q = 0
    for i, j, size in runs:
        if size == 1 and (i > p or j > q) and i + 1 < len(left) and len(left[i]) == 1:
            continue
        old, new = "".join(left[i : i + size]), "".join(right[j : j + size])
        found = [Piece("".join(left[p:i]), "removed"), Piece("".join(right[q:j]), "added")]
        found += [Piece(old, "same")] if old == new else [Piece(old, "removed"), Piece(new, "added")]
        pieces += [piece for piece in found if piece.text]
        p, q = i + size, j + size
    return pieces


def _side(pieces: list[Piece], without: str) -> list[Span]:
    return [Span(piece.text, piece.op != "same") for piece in pieces if piece.op != without]
