"""Two answers side by side, paragraph against paragraph.

Identical paragraphs propose themselves as pairs. Each other paragraph proposes the most similar ones near the
place where the other answer says the same things. The heaviest set of proposals that keeps both orders wins,
so a shared rule or heading cannot pull two sections apart, and time stays linear in the length of the answers.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, partial
from itertools import accumulate
from typing import Literal

from msgspec import Struct
from rapidfuzz.distance import Indel, LCSseq
from rapidfuzz.process import extract

from dsh_shears.compare.paragraphs import paragraphs
from dsh_shears.compare.sequences import EXACT, Alphabet, common_runs, stretches
from dsh_shears.compare.words import Span, Words, hunks, sides, split_words

SIMILAR = 0.35  # the share of words in common, in order, from which two paragraphs are versions of one
_REACH_WORDS = 1000  # how far from its expected place a paragraph looks for its other version
_REACH_PARAGRAPHS = 24
_MANY_PARAGRAPHS = 4000  # as the paragraphs to place approach this many, each looks less far
_TOO_MANY_PARAGRAPHS = 60_000  # past this many, each is tried at its expected place only

_Proposal = tuple[int, int, float]  # left paragraph, right paragraph, similarity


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
    """Every paragraph of both answers, once and in order. Code pairs only with code."""
    (left, left_code), (right, right_code) = paragraphs(a), paragraphs(b)
    alphabet = Alphabet()
    runs = common_runs(alphabet.spell(left), alphabet.spell(right))
    identical = {i + k: j + k for i, j, size in runs for k in range(size) if left[i + k] == right[j + k]}
    taken, split = set(identical.values()), cache(partial(split_words, alphabet=Alphabet()))
    old = {i: split(text) for i, text in enumerate(left) if i not in identical}
    new = {j: split(text) for j, text in enumerate(right) if j not in taken}
    proposals = [(i, j, 1.0) for i, j in identical.items()]
    proposals += [(i, j, score) for i, j, score in _similar(old, new) if left_code[i] == right_code[j]]

    rows: list[Row] = []
    same = p = q = 0
    pairs = _heaviest_chain(proposals)
    for i, j in [*pairs, (len(left), len(right))]:
        if i > p or j > q:
            rows += [Row("left", [Span(left[k], True)], [], left_code[k]) for k in range(p, i)]
            rows += [Row("right", [], [Span(right[k], True)], right_code[k]) for k in range(q, j)]
        if i == len(left):
            break
        if left[i] == right[j]:
            rows.append(Row("same", [Span(left[i], False)], [Span(right[j], False)], left_code[i]))
            same += 1
        else:
            rows.append(Row("changed", *sides(hunks(old[i], new[j])), left_code[i]))
        p, q = i + 1, j + 1
    return Alignment(Stats(len(rows), same, len(pairs) - same, len(rows) - len(pairs)), rows)


def _similar(old: dict[int, Words], new: dict[int, Words]) -> Iterator[_Proposal]:
    """For each old paragraph, the new one at its expected place and the best ones round it, if they are similar."""
    if not old or not new:
        return
    numbers, choices = list(new), [words.spelling for words in new.values()]
    starts = [0, *accumulate(map(len, choices[:-1]))]
    reach = min(_REACH_PARAGRAPHS, 2 + _MANY_PARAGRAPHS // len(old))
    queries = [words.spelling for words in old.values()]
    for i, query, place in zip(old, queries, _expected_places(queries, "".join(choices)), strict=True):
        expected = bisect_right(starts, place) - 1
        if (score := _similarity(query, choices[expected])) >= SIMILAR:
            yield i, numbers[expected], score
        if len(old) > _TOO_MANY_PARAGRAPHS:
            continue
        low = max(bisect_left(starts, place - _REACH_WORDS) - 2, expected - reach, 0)
        high = min(bisect_left(starts, place + _REACH_WORDS), expected + reach) + 1
        near = choices[low:high]
        near[expected - low] = ""
        if len(query) > EXACT:
            best = [(choice, _similarity(query, choice), k) for k, choice in enumerate(near)]
        else:
            best = extract(query, near, scorer=Indel.normalized_similarity, score_cutoff=max(score, SIMILAR), limit=2)
        for _, other, k in best:
            if other >= SIMILAR and other > score:
                yield i, numbers[low + k], other


def _expected_places(queries: list[str], other: str) -> Iterator[int]:
    """Where in `other` the middle of each query is expected, going by the words that both have in common."""
    whole = "".join(queries)
    runs = iter([*(common_runs(whole, other) if len(queries) > 1 else []), (len(whole), len(other), 0)])
    start = p = q = i = j = size = 0
    for query in queries:
        middle = start + len(query) // 2
        while middle >= i + size:
            p, q = i + size, j + size
            i, j, size = next(runs)
        yield j + middle - i if middle >= i else q + (middle - p) * (j - q) // (i - p)
        start += len(query)


def _similarity(a: str, b: str) -> float:
    if 2 * min(len(a), len(b)) < SIMILAR * (len(a) + len(b)):  # too unequal to be similar, at no cost
        return 0.0
    if len(a) * len(b) <= EXACT * EXACT:
        return Indel.normalized_similarity(a, b)
    shared = sum(LCSseq.similarity(a[top:bottom], b[left:right]) for top, bottom, left, right in stretches(a, b))
    return 2 * shared / (len(a) + len(b))


def _heaviest_chain(proposals: list[_Proposal]) -> list[tuple[int, int]]:
    """The pairs, rising on both sides, with the most similarity in all."""
    proposals = sorted(proposals, key=lambda proposal: (proposal[0], -proposal[1]))
    ends, weights, links = [-1], [0.0], [-1]  # the best chain for each right end; both rise
    before = []
    for index, (_, j, score) in enumerate(proposals):
        at = bisect_left(ends, j)
        weight = weights[at - 1] + score * score
        before.append(links[at - 1])
        if at == len(ends) or ends[at] > j or weights[at] < weight:
            beaten = slice(at, bisect_right(weights, weight, at))
            ends[beaten], weights[beaten], links[beaten] = [j], [weight], [index]
    chain, index = [], links[-1]
    while index >= 0:
        chain.append(proposals[index][:2])
        index = before[index]
    return chain[::-1]
