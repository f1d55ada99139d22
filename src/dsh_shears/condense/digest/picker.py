"""Which passages a digest keeps when the talk does not fit.

Passages are taken greedily, by the rare words that they add for their cost. A passage is never taken without its
lead-in, or without the later passage that takes it back.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain
from math import fsum, log

from dsh_shears.condense.digest.passages import GAP, Passage

_REPEATED = 0.8  # what is left of a word's weight each time that it is kept
_CHANCE_PAIR = 0.5  # a pair of Chinese characters that occurs once is often not a word
_FIXED_COST = 4  # in gaps, added to each passage's cost when ranking, so that scraps do not win
_SAME_SUBJECT = 0.3  # of the weight of a revision's words, or of the earlier passage's, which the two must share
_TERSE = 4  # words; a shorter revision needs its neighbours to be understood
_LARGEST_GROUP = 12  # a passage that needs more than this to be true is left out
_ROUNDS = 16  # the passages are ranked again after each such part of the room
_SHORTLIST = 3  # times the room; passages beyond that have no chance
_SPARE = 100  # further passages on the shortlist, for the last scraps of room
_REVISIONS_A_TERM = 20  # the latest


class PassagePicker:
    def __init__(self, passages: Sequence[Passage], cost: Callable[[str], int], elsewhere: Iterable[str]) -> None:
        """`elsewhere` are sentences that another part of the digest already has."""
        self.chosen: set[int] = set()
        self._passages, self._cost = passages, cost
        self._gap = cost(GAP)
        self._started_lines: set[int] = set()  # the places of the messages that have a line
        self._texts = set(elsewhere)
        counts = Counter(chain.from_iterable(each.terms for each in passages))
        self._rarity = {
            term: log(1 + len(passages) / count) * (_CHANCE_PAIR if count == 1 and not term.isascii() else 1)
            for term, count in counts.items()
        }
        self._weights = dict(self._rarity)
        self._costs = [cost(each.text) + self._gap for each in passages]
        self._shortlist = list(reversed(range(len(passages))))  # of equals, the later wins
        self._total_rarity = [fsum(map(self._rarity.__getitem__, each.terms)) for each in passages]
        self._revisers: dict[int, int | None] = {}  # `_revised_by`, which every round asks for again
        self._revisions: dict[str, list[int]] = defaultdict(list)
        for index, each in enumerate(passages):
            if each.revises or each.states:
                for term in self._subject(index):
                    self._revisions[term].append(index)

    def keep(self, indexes: Iterable[int]) -> None:
        """Counts the passages as kept, whatever they cost."""
        for index in indexes:
            passage = self._passages[index]
            self.chosen.add(index)
            self._started_lines.add(passage.said.place)
            self._texts.add(passage.text)
            for term in passage.terms:
                self._weights[term] *= _REPEATED

    def take(self, indexes: Iterable[int], room: int) -> None:
        """Takes those of the passages that fit, in order."""
        for index in indexes:
            room -= self._take(index, room)

    def revisions(self, indexes: Iterable[int]) -> list[int]:
        """What may take those passages back."""
        return [later for later in map(self._revised_by, indexes) if later is not None]

    def fill(self, room: int) -> None:
        """Spends `room` on the best passages that are left."""
        for rounds_left in range(_ROUNDS, 0, -1):
            ranked = sorted(
                (each for each in self._shortlist if each not in self.chosen), key=self._value, reverse=True
            )
            count = bisect(list(accumulate(map(self._costs.__getitem__, ranked))), _SHORTLIST * room)
            self._shortlist = ranked[: count + _SPARE]
            kept_back = room - room // rounds_left
            for index in self._shortlist:
                if room <= kept_back:
                    break
                if self._costs[index] <= room and self._passages[index].text not in self._texts:
                    room -= self._take(index, room)

    def _value(self, index: int) -> float:
        passage = self._passages[index]
        novelty = fsum(map(self._weights.__getitem__, passage.terms))
        return passage.worth * novelty / (self._costs[index] + _FIXED_COST * self._gap)

    def _take(self, index: int, room: int) -> int:
        """Keeps a passage with all that it needs, if that fits. Gives the room that was spent."""
        group: set[int] = set()
        places: set[int] = set()
        waiting, cost = [index], 0
        while waiting:
            if (each := waiting.pop()) in group or each in self.chosen:
                continue
            said = self._passages[each].said
            cost += self._costs[each]
            if said.place not in self._started_lines and said.place not in places:
                cost += self._cost(f"\n[{said.turn}] {said.label}") - self._gap
            if cost > room or len(group) == _LARGEST_GROUP:
                return 0
            group.add(each)
            places.add(said.place)
            waiting += self._needs(each)
        self.keep(group)
        return cost

    def _needs(self, index: int) -> list[int]:
        passage = self._passages[index]
        needs = [each for each in (passage.lead, self._revised_by(index)) if each is not None]
        return needs + self._neighbours(index)

    def _neighbours(self, index: int) -> list[int]:
        """What stands around a terse revision, such as "He is alive.", in the same message."""
        passage = self._passages[index]
        if not (passage.revises or passage.states) or len(passage.terms) >= _TERSE:
            return []
        near = (each for each in (index - 1, index + 1) if 0 <= each < len(self._passages))
        return [each for each in near if self._passages[each].said is passage.said]

    def _subject(self, index: int) -> set[str]:
        return self._passages[index].terms.union(*(self._passages[each].terms for each in self._neighbours(index)))

    def _revised_by(self, index: int) -> int | None:
        """The next passage, of a later message, that may take this one back. It may be taken back in its turn."""
        if index not in self._revisers:
            self._revisers[index] = self._find_reviser(index)
        return self._revisers[index]

    def _find_reviser(self, index: int) -> int | None:
        passage = self._passages[index]
        shared: dict[int, list[float]] = defaultdict(list)
        for term in self._subject(index):
            for later in self._revisions.get(term, ())[-_REVISIONS_A_TERM:]:
                if self._passages[later].said.place > passage.said.place:
                    shared[later].append(self._rarity[term])
        for later in sorted(shared):
            other = self._passages[later]
            if passage.states & other.states:
                return later
            least = min(self._total_rarity[index], self._total_rarity[later])
            if other.revises and fsum(shared[later]) >= _SAME_SUBJECT * least:
                return later
        return None
