"""Split a session into topics, locally and always the same way.

Each turn is a vector of the rarer terms in its prompt, its answer and the files that it touches. The cuts are those
that leave turns most like the others in their topic, each cut having a price (kernel change-point detection).
A label is a clause that the user wrote, so it reads well in any language.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from math import log, sqrt
from operator import add, mul

from msgspec import Struct

from dsh_shears.conversation.entry import PROMPT, Entry
from dsh_shears.text.terms import terms

MAX_TURNS = 60  # in one topic
LABEL_WIDTH = 48  # columns, a Chinese character taking two
_CUT_PRICE = 0.6  # a higher one gives fewer, longer topics
_SESSION_CHARS = 600_000  # read in all, so a very long session is sampled more thinly
_TURN_CHARS = (240, 2400)

_PATH = re.compile(r'path"\s*:\s*"([^"]*)')
_FOLDERS = re.compile(r"(?<![!-~])[!-~]*[/\\](?=[\w-]+\.\w)|(?<![\w.~-])(?:[\w.~-]*+/){3,}")
_CLAUSE_END = re.compile(r"[\n，。！？；：]|[,.!?;:](?:\s|$)")


class Topic(Struct):
    first: int
    last: int
    label: str  # empty if its turns have no text


class _Turn(Struct):
    prompt: str = ""
    answer: str = ""
    files: str = ""


def topics(entries: Sequence[Entry]) -> list[Topic]:
    """Runs of turns that cover every turn of `entries`, in order."""
    numbers = sorted({entry.turn for entry in entries} - {0})
    if not numbers:
        return []
    turns = _sample(entries, numbers)
    term_sets = [terms(f"{turn.prompt}\n{turn.answer}\n{turn.files}") for turn in turns]
    counts = Counter(chain.from_iterable(term_sets))
    rarity = {term: log((len(turns) + 1) / count) for term, count in counts.items()}
    distinctive = {term for term, count in counts.items() if 1 < count <= max(MAX_TURNS, len(turns) // 16)}
    likeness = _likeness([sorted(own & distinctive) for own in term_sets], rarity)
    cuts = _cuts(likeness, [bool(terms(turn.prompt[:40])) for turn in turns])
    return [
        Topic(numbers[start], numbers[end - 1], _label(turns[start:end], term_sets[start:end], rarity))
        for start, end in pairwise(cuts)
    ]


def _sample(entries: Sequence[Entry], numbers: list[int]) -> list[_Turn]:
    """The start of what each turn asks, of its last words and of its file names. Tool output is mostly noise."""
    limit = min(max(_SESSION_CHARS // len(numbers), _TURN_CHARS[0]), _TURN_CHARS[1]) // 2
    turns = {number: _Turn() for number in numbers}
    for entry in entries:
        if not (turn := turns.get(entry.turn)):
            continue
        if entry.nature == PROMPT:
            turn.prompt = f"{turn.prompt}{entry.message.text[:limit]}\n"[:limit]
        elif entry.message.role == "assistant":
            for block in entry.message.content:
                if block.type == "text":
                    turn.answer = f"{block.text[:limit]}\n{turn.answer}"[:limit]
                elif len(turn.files) < limit // 2 and (path := _PATH.search(block.arguments, 0, 400)):
                    turn.files += " " + path[1].replace("\\", "/").rpartition("/")[2]
    return list(turns.values())


def _likeness(term_sets: list[list[str]], rarity: dict[str, float]) -> list[list[float]]:
    """For each turn, its likeness to the turns before it, by distance.

    Likeness is the root of the cosine, so that many faint echoes outweigh one repeated sentence.
    """
    seen: dict[str, list[int]] = {}
    scales: list[float] = []
    rows = []
    for turn, own in enumerate(term_sets):
        row = [0.0] * min(turn + 1, MAX_TURNS)
        total = 0.0
        for term in own:
            weight = rarity[term]
            total += weight
            earlier = seen.setdefault(term, [])
            for other in reversed(earlier):
                if turn - other >= MAX_TURNS:
                    break
                row[turn - other] += weight
            earlier.append(turn)
        scale = 1 / sqrt(total) if total else 0.0
        scales.append(scale)
        rows.append([sqrt(shared * scale * other) for shared, other in zip(row, reversed(scales), strict=False)])
    return rows


def _cuts(likeness: list[list[float]], names_a_subject: list[bool]) -> list[int]:
    """Where topics start, and the end. A cut costs more before a prompt that names nothing, such as "continue"."""
    shares = [2 / length for length in range(1, MAX_TURNS + 1)]
    within: list[float] = []  # by length: the similarity of all pairs in a topic that ends at this turn
    offers: list[float] = []  # by start: the best score up to there, less the price of the cut
    starts, best = [], 0.0
    for turn, row in enumerate(likeness):
        offers.append(best - (_CUT_PRICE if names_a_subject[turn] else 2 * _CUT_PRICE))
        within = list(map(add, accumulate(row), [0.0, *within]))
        scores = list(map(add, map(mul, within, shares), reversed(offers)))
        best = max(scores)
        starts.append(turn - scores.index(best))
    cuts = [len(likeness)]
    while cuts[-1]:
        cuts.append(starts[cuts[-1] - 1])
    return cuts[::-1]


def _label(turns: list[_Turn], term_sets: list[set[str]], rarity: dict[str, float]) -> str:
    """The clause that holds most of what the topic keeps coming back to, early ones first."""
    counts = Counter(chain.from_iterable(term_sets))
    texts = [turn.prompt for turn in turns if terms(turn.prompt[:40])][:6]
    label, best = "", -1.0
    for rank, text in enumerate(texts or [turns[0].prompt, turns[0].answer]):
        for clause in filter(None, map(_as_label, _CLAUSE_END.split(_FOLDERS.sub("", text[:200]))[:4])):
            score = sum((counts[term] - 0.8) * rarity[term] for term in sorted(terms(clause)) if term in counts)
            if score / (4 + rank) > best:
                label, best = clause, score / (4 + rank)
    return label


def _as_label(clause: str) -> str:
    """One printable line without Markdown marks, cut between words to the label's width."""
    line = "".join(filter(str.isprintable, " ".join(re.sub(r"[`*#]", "", clause).split()))).strip("-> ")
    widths = list(accumulate(1 if char < "\u1100" else 2 for char in line[: LABEL_WIDTH + 1]))
    if not widths or widths[-1] <= LABEL_WIDTH:
        return line
    kept = line[: sum(width < LABEL_WIDTH for width in widths)]
    return re.sub(r" [!-~]{0,20}$", "", kept) + "…"
