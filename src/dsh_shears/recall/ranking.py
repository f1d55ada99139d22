"""Which messages answer a query, best first: those that hold it exactly, and then the others by BM25."""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

from dsh_shears.recall.index import PASSAGE_BYTES, Document, Index, passage_chars
from dsh_shears.recall.query import Term, search_terms

WORK_WEIGHT = 0.35  # tool traffic, against talk
WORKING_WEIGHT = 0.7  # talk on the way to a tool call
QUESTION_WEIGHT = 0.9  # talk that ends by asking
SHORTNESS_POWER = 0.25  # BM25 favours short texts, and a short remark seldom holds the answer
SHORTEST_BYTES = 100  # anything shorter weighs the same
# An answer often leaves its subject to the messages round it. So talk gets a share of the score of its neighbours'
# terms, by how many messages after them it stands.
NEIGHBOUR_SHARE = dict.fromkeys(range(-10, 11), 0.15) | dict.fromkeys(range(-6, 7), 0.25)
NEIGHBOUR_SHARE |= {-2: 0.4, -1: 0.5, 0: 1.0, 1: 0.7, 2: 0.6}
QUESTION_NEIGHBOUR_SHARE = NEIGHBOUR_SHARE | {1: 1.0}
FLOOR = 0.2  # of the best score; an inexact hit below it is noise
MOST_SHARED = 200  # only the strongest matches are shared with neighbours, which bounds the time


class Match(Enum):
    EXACT = auto()  # it holds the whole query
    TERMS = auto()
    NEIGHBOURS = auto()  # only the talk round it has terms of the query


class RankedMessage(NamedTuple):
    seq: int
    match: Match
    text: str  # the message's talk or its work, whichever matched
    start: int  # of the passage that matched best
    end: int
    at: int  # where the query, or its rarest term, stands


class _Scores:
    def __init__(self, index: Index, query: str) -> None:
        self.index = index
        self.by_term: dict[Term, dict[int, float]] = {}  # rarest first; row -> score
        self.by_row: dict[int, float] = defaultdict(float)
        for term, rows in index.scores(search_terms(query)):
            self.by_term[term] = dict(rows)
            for row, score in rows:
                self.by_row[row] += score
        self.talk: dict[int, int] = {}  # seq -> its best row
        self.work: dict[int, int] = {}
        for row in sorted(self.by_row, key=self.by_row.__getitem__):
            passage = index.passages[row]
            (self.talk if passage.talk else self.work)[passage.seq] = row

    def of_talk(self, order: Sequence[int]) -> dict[int, float]:
        """Each term counts once for a message: as its own, or, in a query of several, as a neighbour's."""
        documents = self.index.documents
        said = [seq for seq in order if documents[seq].talk]
        places = dict(zip(said, count()))
        totals = defaultdict(float, {seq: self.by_row[row] for seq, row in self.talk.items()})
        lenders = {row: seq for seq, row in self.talk.items()} if len(self.by_term) > 1 else {}
        matches = [
            {lenders[row]: scores[row] for row in scores.keys() & lenders.keys()} for scores in self.by_term.values()
        ]
        weakest = min(sorted(score for own in matches for score in own.values())[-MOST_SHARED:], default=0)
        for own in matches:
            lent: dict[int, float] = {}  # by place
            for seq, score in own.items():
                if score >= weakest:
                    here = places[seq]
                    shares = QUESTION_NEIGHBOUR_SHARE if _asks(documents[seq].talk) else NEIGHBOUR_SHARE
                    for distance, share in shares.items():
                        if share * score > lent.get(here + distance, 0):
                            lent[here + distance] = share * score
            for place, score in lent.items():
                if 0 <= place < len(said) and (gain := score - own.get(said[place], 0)) > 0:
                    totals[said[place]] += gain
        return {seq: total * documents[seq].weight for seq, total in totals.items()}

    def found(self, seq: int, *, talk: bool) -> RankedMessage:
        data = self.index.documents[seq].talk if talk else self.index.documents[seq].work
        text = data.decode()
        row = (self.talk if talk else self.work).get(seq)
        if row is None:  # only its neighbours match
            return RankedMessage(seq, Match.NEIGHBOURS, text=text, start=0, end=passage_chars(text, data), at=0)
        _, _, start, end = self.index.passages[row]
        folded = text[start:end].lower()
        at = next((at for term in self.by_term if (at := folded.find(term.text)) >= 0), 0)
        return RankedMessage(seq, Match.TERMS, text=text, start=start, end=end, at=start + at)


def _asks(talk: bytes) -> bool:
    return talk.endswith((b"?", "？".encode()))


def document(seq: int, *, talk: str, work: str, calls_a_tool: bool) -> Document:
    said = talk.encode()
    weight: float = min(1.0, max(SHORTEST_BYTES, len(said)) / PASSAGE_BYTES) ** SHORTNESS_POWER
    weight *= (QUESTION_WEIGHT if _asks(said) else 1) * (WORKING_WEIGHT if calls_a_tool else 1)
    return Document(seq=seq, talk=said, work=work.encode(), weight=weight)


def _containing(texts: dict[int, bytes], needle: bytes) -> set[int]:
    """In any case of its ASCII letters. Most texts are passed over by a part of it that has no case."""
    caseless = max(re.split(b"[a-z]+", needle), key=len)
    return {seq for seq, data in texts.items() if data.find(caseless) >= 0 and data.lower().find(needle) >= 0}


def _exact(seq: int, data: bytes, needle: bytes) -> RankedMessage:
    text, at = data.decode(), len(data[: data.lower().find(needle)].decode())
    size = passage_chars(text, data)
    start = max(0, at - size // 3)
    end = max(start + size, at + len(needle.decode()))
    return RankedMessage(seq, Match.EXACT, text=text, start=start, end=end, at=at)


def rank(index: Index, query: str, order: Sequence[int], among: Set[int], limit: int) -> list[RankedMessage]:
    """`order` is the seq of every document, oldest first. Only those `among` are returned. In a tie the later wins."""
    scores, documents = _Scores(index, query), index.documents
    talk = scores.of_talk(order)
    work = {seq: scores.by_row[row] * WORK_WEIGHT for seq, row in scores.work.items()}
    best = defaultdict(float, talk | {seq: score for seq, score in work.items() if score > talk.get(seq, 0)})

    def top(seqs: Set[int], room: int) -> list[int]:
        return sorted(sorted(seqs, reverse=True), key=best.__getitem__, reverse=True)[:room]

    needle = query.strip().encode().lower()
    in_talk = _containing({seq: data for seq in among if (data := documents[seq].talk)}, needle)
    in_work = _containing({seq: data for seq in among if (data := documents[seq].work)}, needle) - in_talk
    exact = [_exact(seq, documents[seq].talk, needle) for seq in top(in_talk, limit)]
    exact += [_exact(seq, documents[seq].work, needle) for seq in top(in_work, limit - len(exact))]

    scored = best.keys() & among
    floor = FLOOR * max(map(best.__getitem__, scored), default=0)
    others = top(scored - in_talk - in_work, limit - len(exact))
    inexact = [scores.found(seq, talk=best[seq] == talk.get(seq)) for seq in others if best[seq] >= floor]
    return exact + [each for each in inexact if not exact or each.match != Match.NEIGHBOURS]
