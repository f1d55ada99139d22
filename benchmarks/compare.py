"""Time `compare_texts` against the same job done with difflib, then on 1 MB answers of awkward shapes.

    python benchmarks/compare.py

Answers are generated from a fixed seed, with words drawn by Zipf's law. Times are CPU time, the best of a few runs.
"""

import random
import time
from difflib import SequenceMatcher
from functools import cache
from itertools import accumulate
from unittest.mock import patch

from dsh_shears.compare import align
from dsh_shears.compare.align import SIMILAR, compare_texts
from dsh_shears.compare.paragraphs import paragraphs
from dsh_shears.compare.sequences import Alphabet
from dsh_shears.compare.words import hunks, sides, split_words

WORD_RUNS = "dsh_shears.compare.words.common_runs"

RANDOM = random.Random(0)
ENGLISH = [
    "".join(RANDOM.choices("etaoinshrdlucmfw", k=min(2 + n // 20, RANDOM.randint(4, 9)))) + " " for n in range(5000)
]
CHINESE = [chr(0x4E00 + 5 * n) for n in range(3000)]
ZIPF = list(accumulate(1 / (rank + 2) for rank in range(5000)))
MB = 1_000_000


def draw(words, count):
    return RANDOM.choices(words, cum_weights=ZIPF[: len(words)], k=count)


def answers(words, chars, length, touched, rate=0.15):
    """Two answers in paragraphs of about `length` words. In a share of them, a share of the words is replaced."""
    a, b, size = [], [], 0
    while size < chars:
        old = new = draw(words, RANDOM.randint(length - length // 2, length + length // 2))
        if RANDOM.random() < touched:
            new = [y if RANDOM.random() < rate else x for x, y in zip(old, draw(words, len(old)), strict=True)]
        fate = RANDOM.random() if length < 10_000 else 0.5
        a += ["".join(old)] * (fate > 0.05)
        b += ["".join(new)] * (fate < 0.95)
        size += (len("".join(old)) + 2) * 0.9
    return "\n\n".join(a)[:chars], "\n\n".join(b)[:chars]


def difflib_runs(a, b):
    return [tuple(block) for block in SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()[:-1]]


def difflib_best(query, choices, score_cutoff, limit, **_):
    matcher, found = SequenceMatcher(None, "", query, autojunk=False), []
    for index, choice in enumerate(choices):
        matcher.set_seq1(choice)
        if all(ratio() >= score_cutoff for ratio in (matcher.real_quick_ratio, matcher.quick_ratio, matcher.ratio)):
            found.append((choice, matcher.ratio(), index))
    return sorted(found, key=lambda each: -each[1])[:limit]


def with_difflib(a, b):
    """The same job: `compare_texts` with difflib doing its matching, cheap bounds first and no match done twice.

    Expected places are proportional here, which spares difflib a slow match of the whole texts.
    """
    runs = cache(difflib_runs)
    with (
        patch.multiple(
            align,
            common_runs=runs,
            extract=difflib_best,
            _similarity=lambda x, y: 2 * sum(size for _, _, size in runs(x, y)) / (len(x) + len(y)),
            _expected_places=lambda each, other: [
                len(other) * (2 * n + 1) // (2 * len(each)) for n in range(len(each))
            ],
        ),
        patch(WORD_RUNS, runs),
    ):
        return compare_texts(a, b)


def greedy_difflib(a, b):
    """A smaller job: each paragraph takes the most similar of the next eight, so a long insertion derails it."""
    left, right, alphabet, rows = paragraphs(a)[0], paragraphs(b)[0], Alphabet(), []
    for tag, i, i_end, j, j_end in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
        if tag != "replace":
            rows += left[i:i_end] or right[j:j_end]
            continue
        rest = [split_words(text, alphabet) for text in right[j:j_end]]
        for text in left[i:i_end]:
            words, best, found = split_words(text, alphabet), SIMILAR, None
            matcher = SequenceMatcher(None, "", words.spelling, autojunk=False)
            for index, other in enumerate(rest[:8]):
                matcher.set_seq1(other.spelling)
                if matcher.real_quick_ratio() > best and matcher.quick_ratio() > best and matcher.ratio() > best:
                    best, found = matcher.ratio(), (index, matcher.get_matching_blocks()[:-1])
            if found:
                with patch(WORD_RUNS, lambda *_, runs=found[1]: runs):
                    rows += [*rest[: found[0]], sides(hunks(rest[found[0]], words))]
                del rest[: found[0] + 1]
            else:
                rows.append(text)
        rows += rest
    return rows


def milliseconds(job, pair, runs):
    times = []
    for _ in range(runs):
        start = time.process_time()
        job(*pair)
        times.append(time.process_time() - start)
    return min(times) * 1000


def main():
    print("| 20,000 characters a side | ours, ms | difflib, ms | ratio | greedy difflib, ms |\n|---|---|---|---|---|")
    for language, words, length in ("English", ENGLISH, 50), ("Chinese", CHINESE, 120):
        for shape, pair in {
            "a third of the paragraphs edited": answers(words, 20_000, length, 1 / 3),
            "every paragraph edited": answers(words, 20_000, length, 1),
            "wholly different": answers(words, 20_000, length, 1, 1),
            "one paragraph": answers(words, 20_000, 40_000, 1),
        }.items():
            ours, theirs = milliseconds(compare_texts, pair, 9), milliseconds(with_difflib, pair, 2)
            greedy = milliseconds(greedy_difflib, pair, 2)
            print(f"| {language}, {shape} | {ours:.1f} | {theirs:.0f} | {theirs / ours:.1f} | {greedy:.0f} |")

    print("\n| 1 MB a side | ms | rows | changed |\n|---|---|---|---|")
    shapes = {
        "50,000 tiny paragraphs, all edited": [
            "".join(f"item {n} is {s}\n\n" for n in range(50_000)) for s in ("old", "new")
        ],
        "one paragraph 250,000 times": ("a.\n\n" * (MB // 4), "b.\n\n" * (MB // 4)),
        "125,000 distinct paragraphs, all edited": ["".join(f"{n:05x}{s}\n\n" for n in range(MB // 8)) for s in ".!"],
        "two words in random order": ["".join(RANDOM.choices(["a ", "b "], k=MB // 2)) for _ in "ab"],
    }
    numbers = [str(n) for n in range(MB // 8)]
    shapes["tiny paragraphs against one giant"] = "\n\n".join(numbers), " ".join(numbers)
    for language, words, chars in ("English", ENGLISH, MB), ("Chinese", CHINESE, MB // 3):
        shapes |= {
            f"{language}, every paragraph edited": answers(words, chars, 60, 1),
            f"{language}, wholly different": answers(words, chars, 60, 1, 1),
            f"{language}, tiny paragraphs": answers(words, chars, 4, 1, 0.3),
            f"{language}, one paragraph": answers(words, chars, 2 * chars, 1),
            f"{language}, one paragraph, wholly different": answers(words, chars, 2 * chars, 1, 1),
        }
    for shape, pair in shapes.items():
        stats = compare_texts(*pair).stats
        print(f"| {shape} | {milliseconds(compare_texts, pair, 1):.0f} | {stats.total} | {stats.changed} |")


if __name__ == "__main__":
    main()
