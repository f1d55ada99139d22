"""Which messages answer a query, best first: those that hold it exactly, and then the others by BM25."""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from enum import Enum, auto
from heapq import nlargest
from itertools import count, takewhile
from typing import NamedTuple

from dsh_shears.recall.index import PASSAGE_BYTES, Document, Index, passage_chars
from dsh_shears.recall.query import Term, narrow, search_terms
from dsh_shears.text.figures import values
from dsh_shears.text.sentences import sentences

WORK_WEIGHT = 0.35  # tool traffic, against talk
WORKING_WEIGHT = 0.7  # talk on the way to a tool call
QUESTION_WEIGHT = 0.9  # talk that ends by asking
SHORTNESS_POWER = 0.25  # BM25 favours short texts, and a short remark seldom holds the answer
SHORTEST_BYTES = 100  # anything shorter weighs the same
# An answer often leaves its subject to the messages round it. So talk gets a share of the score of its neighbours'
# terms, by how many passages after them it stands.
NEIGHBOUR_SHARE = dict.fromkeys(range(-10, 11), 0.15) | dict.fromkeys(range(-6, 7), 0.25)
NEIGHBOUR_SHARE |= {-2: 0.4, -1: 0.5, 0: 1.0, 1: 0.7, 2: 0.6}
QUESTION_NEIGHBOUR_SHARE = NEIGHBOUR_SHARE | {1: 1.0}
FLOOR = 0.2  # of the best score; an inexact hit below it is noise
MOST_SHARED = 200  # only the strongest matches are shared with neighbours, which bounds the time
RIVALS = 5  # of the best passages, among which a later state of a thing is looked for
SAME_TERMS = 0.25  # of a passage's score, for another to be about the same thing
CHANGE = re.compile(
    r"\b(?:chang(?:ed|es)|moved|raised|lowered|renamed|replaced|resets?|reverted|switched|instead|no longer|any ?more"
    r"|turn(?:s|ed) out)\b|[改换变调涨降搬挪][了成为用到叫]|不再|作废|取消|只剩|其实|原来|[说记搞弄]错"
)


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


class Scores:
    """How well each passage answers some terms. `order` is the seq of every document, oldest first."""

    def __init__(
        self, index: Index, terms: list[Term], order: Sequence[int], *, echoes: Set[int] = frozenset()
    ) -> None:
        """`echoes` are messages that hold the whole query. They only repeat it, so only their replies gain by them."""
        self.index, self._echoes = index, echoes
        self.by_term = {term: dict(rows) for term, rows in index.scores(terms)}  # rarest first; row -> score
        self.own: dict[int, float] = defaultdict(float)  # by row
        for scores in self.by_term.values():
            for row, score in scores.items():
                self.own[row] += score
        self._said = [row for seq in order for row in index.talk_rows[seq]]
        self.places = dict(zip(self._said, count()))  # of the rows of talk
        self.talk = self._with_neighbours()
        self._put_change_first()

    def _with_neighbours(self) -> dict[int, float]:
        """Each term counts once for a passage: as its own, or, in a query of several, as a neighbour's."""
        documents, passages, said, places = self.index.documents, self.index.passages, self._said, self.places
        totals = defaultdict(float, {row: score for row, score in self.own.items() if row in places})
        matches = list(self.by_term.values()) if len(self.by_term) > 1 else []
        lendable = sorted(score for own in matches for row, score in own.items() if row in places)
        weakest = min(lendable[-MOST_SHARED:], default=0)
        for own in matches:
            lent: dict[int, float] = {}  # by place
            for row, score in own.items():
                if score >= weakest and row in places:
                    here, seq = places[row], passages[row].seq
                    shares = QUESTION_NEIGHBOUR_SHARE if _asks(documents[seq].talk) else NEIGHBOUR_SHARE
                    for distance, share in [(1, shares[1])] if seq in self._echoes else shares.items():
                        if share * score > lent.get(here + distance, 0):
                            lent[here + distance] = share * score
            for place, score in lent.items():
                if 0 <= place < len(said) and (gain := score - own.get(said[place], 0)) > 0:
                    totals[said[place]] += gain
        return {row: total * documents[passages[row].seq].weight for row, total in totals.items()}

    def best(self) -> list[int]:
        """The rows of talk, best first. In a tie the later wins."""
        latest_first = sorted(self.talk, key=self.places.__getitem__, reverse=True)
        return sorted(latest_first, key=self.talk.__getitem__, reverse=True)

    def _put_change_first(self) -> None:
        """The last passage that gives the best one's terms a change or a new figure ties with it, and so leads it."""
        rows = nlargest(RIVALS, self.own.keys() & self.talk.keys(), key=self.own.__getitem__)
        old = max(rows, key=self.talk.__getitem__, default=0)
        for new in takewhile(old.__ne__, sorted(rows, key=self.places.__getitem__, reverse=True)):
            if now := self.statements(new, about=old):
                was = values(self.statements(old, about=old), set()) - {1}  # 一 is mostly an article
                said_of_it = now[min(now.find(term.text) for term in self.by_term if term.text in now) :]
                if CHANGE.search(now) or (was and values(said_of_it, set()) - was - {1}):
                    self.talk[new] = self.talk[old]
                    return

    def statements(self, row: int, *, about: int) -> str:
        """Those sentences of a passage that ask nothing, and have much of what another passage was found by."""
        terms = [(term.text, own[about]) for term, own in self.by_term.items() if about in own and row in own]
        return " ".join(
            each
            for each in sentences(narrow(self.index.text(row)).lower())
            if not each.endswith(("?", "？"))
            and sum(score for text, score in terms if text in each) > SAME_TERMS * self.own.get(about, 0)
        )

    def found(self, row: int) -> RankedMessage:
        seq, talk, start, end = self.index.passages[row]
        text = (self.index.documents[seq].talk if talk else self.index.documents[seq].work).decode()
        folded = narrow(text[start:end]).lower()
        at = next((at for term in self.by_term if (at := folded.find(term.text)) >= 0), 0)
        match = Match.TERMS if row in self.own else Match.NEIGHBOURS
        return RankedMessage(seq, match, text=text, start=start, end=end, at=start + at)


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
    documents, needle = index.documents, query.strip().encode().lower()
    echoes = _containing({seq: data for seq in order if (data := documents[seq].talk)}, needle)
    in_talk = echoes & among
    in_work = _containing({seq: data for seq in among if (data := documents[seq].work)}, needle) - in_talk
    scores = Scores(index, search_terms(query), order, echoes=echoes)
    by_row = {row: score * WORK_WEIGHT for row, score in scores.own.items()} | scores.talk
    ascending = sorted(sorted(by_row), key=lambda row: (row in scores.own, by_row[row]))
    rows = {index.passages[row].seq: row for row in ascending}  # the best of each message, with terms if any has them
    best = defaultdict(float, {seq: by_row[row] for seq, row in rows.items()})

    def top(seqs: Set[int], room: int) -> list[int]:
        return sorted(sorted(seqs, reverse=True), key=best.__getitem__, reverse=True)[:room]

    exact = [_exact(seq, documents[seq].talk, needle) for seq in top(in_talk, limit)]
    exact += [_exact(seq, documents[seq].work, needle) for seq in top(in_work, limit - len(exact))]

    scored = rows.keys() & among
    floor = FLOOR * max(map(best.__getitem__, scored), default=0)
    others = top(scored - in_talk - in_work, limit - len(exact))
    inexact = [scores.found(rows[seq]) for seq in others if best[seq] >= floor]
    return exact + [each for each in inexact if not exact or each.match != Match.NEIGHBOURS]
