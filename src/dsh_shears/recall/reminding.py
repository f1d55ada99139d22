"""Which sentences of the folded history a prompt depends on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import accumulate, groupby
from math import log
from typing import NamedTuple

from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.recall.everyday import subjects
from dsh_shears.recall.index import Index
from dsh_shears.recall.query import narrow, search_terms
from dsh_shears.recall.ranking import CHANGE, Scores
from dsh_shears.text.clipping import ends
from dsh_shears.text.sentences import split_at_sentences

LABEL_TOKENS = 8  # of a line's start, such as "Turn 12, user: "
READ_CHARS = 600
ENOUGH = 0.3
UNKNOWN = 0.35
IN_HAND = 0.25
RECENT_WEIGHT = 0.2
RFLOOR = 0.15
MOST_PASSAGES = 40
FOLLOWED = 2
SHORT_CHARS = 8
GATE = True
EVERYDAY_WEIGHT = 1
_LOOKS_BACK = re.compile(
    r"[?？]|记得|想起|[之以先]前|上[次回]|当[初时年]|曾经|[说提]过|答应|那[把张枚封件本块次天晚]"
    r"|\b(?:remember|earlier|last time|you said|promised)\b"
)


class Quote(NamedTuple):
    """Sentences `first` to `last`, inclusive, of a message's talk."""

    seq: int
    first: int
    last: int


def quoted(talk: str, quote: Quote) -> str:
    """If the talk has since become shorter, this is what is left of the quote."""
    return "".join(split_at_sentences(talk)[quote.first : quote.last + 1]).strip()


def choose(
    index: Index,
    order: Sequence[int],
    folded: Set[int],
    *,
    prompt: str,
    recent: Sequence[str],
    present: str,
    budget: int,
) -> list[Quote]:
    """Quotes from `folded` that are not `present`, in time order, and within `budget` tokens with their labels."""
    prompt, before = narrow(ends(prompt, READ_CHARS)), narrow("\n".join(recent))
    if GATE and not _depends(index, folded, prompt, before, present):
        return []
    about = subjects(prompt)
    terms = {term.match: term._replace(weight=term.weight * RECENT_WEIGHT) for term in search_terms(" ".join(sorted(subjects(before[-RECENT_CHARS:])))) if len(term.text) > 1 and term.weight >= .5 and RECENT_WEIGHT}
    terms |= {term.match: term._replace(weight=term.weight * (1 if any(term.text in each for each in about) else EVERYDAY_WEIGHT)) for term in search_terms(prompt)}
    scores = Scores(index, list(terms.values()), order)
    best = [row for row in scores.best() if index.passages[row].seq in folded][:MOST_PASSAGES]
    best = [row for row in best if scores.talk[row] >= RFLOOR * scores.talk[best[0]]]
    changes = [change for row in best[:FOLLOWED] for change in _changes(index, scores, row, folded)]
    quotes: list[Quote] = []
    for row in dict.fromkeys([*best[:FOLLOWED], *changes, *best]):
        new = dict(_missing(index, row, present))
        if (cost := sum(LABEL_TOKENS + text_tokens(text) for text in new.values())) <= budget:
            budget -= cost
            quotes += new
            present = "\n".join([present, *new.values()])
    return sorted(quotes)


RECENT_CHARS = 200


def _depends(index: Index, folded: Set[int], prompt: str, before: str, present: str) -> bool:
    in_hand = subjects(before)
    looks_back = _LOOKS_BACK.search(prompt.lower())
    found = {subject: index.talk_with(subject) for subject in subjects(prompt)}
    known = "".join(subject for subject, rows in found.items() if rows)
    unknown = [s for s, rows in found.items() if not rows and (s.isascii() or not set(s) & set(known))]
    unknowns = sum(s.isascii() for s in unknown) + len(set("".join(s for s in unknown if not s.isascii()))) / 2
    signs: dict[int, float] = defaultdict(float)
    size = sum(map(len, index.talk_rows.values()))
    for subject, rows in found.items():
        for row in rows:
            signs[row] += (1 - log(len(rows), size + 1)) * (IN_HAND if subject in in_hand and not looks_back else 1)
    return any(
        sign > ENOUGH + UNKNOWN * unknowns and index.passages[row].seq in folded and any(_missing(index, row, present))
        for row, sign in signs.items()
    )


def _changes(index: Index, scores: Scores, row: int, folded: Set[int]) -> list[int]:
    later = []
    for subject in subjects(index.text(row)):
        if len(rows := index.talk_with(subject)) <= RARE:
            later += [
                each
                for each in rows
                if scores.places[each] > scores.places[row] and index.passages[each].seq in folded
                and any(subject in said and CHANGE.search(said) for said in split_at_sentences(narrow(index.text(each)).lower()))
            ]
    return sorted(set(later), key=scores.places.__getitem__)[-2:]


RARE = 6


def _missing(index: Index, row: int, present: str) -> Iterator[tuple[Quote, str]]:
    """The runs of a passage's sentences that are not `present`."""
    seq, _, start, end = index.passages[row]
    said = split_at_sentences(index.documents[seq].talk.decode())
    stops = accumulate(map(len, said))
    places = [at for at, stop in enumerate(stops) if start < stop - len(said[at]) // 2 <= end]
    for is_new, run in groupby(places, lambda at: len(said[at]) < SHORT_CHARS or said[at].strip() not in present):
        first, *_, last = [*run] * 2
        if is_new and (text := "".join(said[first : last + 1]).strip()) not in present:
            yield Quote(seq, first, last), text
