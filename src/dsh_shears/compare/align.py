"""Two answers side by side, paragraph against paragraph."""

import re
from typing import Literal

from msgspec import Struct
from rapidfuzz.distance import Indel

from dsh_shears.compare.sequences import Alphabet, common_runs
from dsh_shears.compare.words import Span, word_diff


class Row(Struct, gc=False):
    kind: Literal["same", "changed", "left", "right"]
    left: list[Span]
    right: list[Span]
    code: bool


class Stats(Struct):
    total: int
    same: int
    changed: int
    one_sided: int


class Alignment(Struct):
    stats: Stats
    rows: list[Row]


def compare_texts(a: str, b: str) -> Alignment:
    left, right = ([p for p in re.findall(r"(?s)```.*?```|\S.*?(?=\n\n|\n```|$)", text)] for text in (a, b))
    alphabet = Alphabet()
    rows: list[Row] = []
    p = q = 0
    for i, j, size in common_runs(alphabet.spell(left), alphabet.spell(right)):
        while p < i or q < j:
            if p < i and q < j and Indel.normalized_similarity(left[p], right[q]) > 0.5:
                rows.append(Row("changed", *word_diff(left[p], right[q]), left[p].startswith("```")))
                p, q = p + 1, q + 1
            elif p < i:
                rows.append(Row("left", [Span(left[p], True)], [], left[p].startswith("```")))
                p += 1
            else:
                rows.append(Row("right", [], [Span(right[q], True)], right[q].startswith("```")))
                q += 1
        rows += [Row("same", [Span(t, False)], [Span(t, False)], t.startswith("```")) for t in left[i : i + size]]
        p, q = i + size, j + size
    kinds = [row.kind for row in rows]
    same, changed = kinds.count("same"), kinds.count("changed")
    return Alignment(Stats(len(rows), same, changed, len(rows) - same - changed), rows)
