"""Which passages a digest keeps when the talk does not fit.

Passages are taken greedily, by the rare words that they add for their cost, and each with all that it needs.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain
from math import fsum, log

from dsh_shears.condense.digest.passages import GAP, Passage
from dsh_shears.condense.digest.talk import Said

_REPEATED = 0.8  # what is left of a word's weight each time that it is kept
_FIXED_COST = 4  # in gaps, added to each passage's cost when ranking, so that scraps do not win
_ROUNDS = 4  # the passages are ranked again after each such part of the room
_SHORTLIST, _SPARE = 3, 100  # a passage has a chance only within so many times the room, or so many places more


class PassagePicker:
    def __init__(self, passages: Sequence[Passage], cost: Callable[[str], int], elsewhere: Iterable[str]) -> None:
        """`elsewhere` are sentences that another part of the digest already has."""
        self.chosen: set[int] = set()
        self._passages, self._cost = passages, cost
        self._gap = cost(GAP)
        self._started: set[Said] = set()  # the messages that have a line
        self._texts = set(elsewhere)
        counts = Counter(chain.from_iterable(each.terms for each in passages))
        self._weights = {term: log(1 + len(passages) / count) for term, count in counts.items()}
        self._costs = [cost(each.text) + self._gap for each in passages]
        self._waiting = [index for index, each in enumerate(passages) if each.worth][::-1]  # of equals, the later wins

    def keep(self, indexes: Iterable[int]) -> None:
        """Counts the passages as kept, whatever they cost."""
        for index in indexes:
            passage = self._passages[index]
            self.chosen.add(index)
            self._started.add(passage.said)
            self._texts.add(passage.text)
            for term in passage.terms:
                self._weights[term] *= _REPEATED

    def take(self, indexes: Iterable[int], room: int) -> None:
        """Takes those of the passages that fit, in order."""
        for index in indexes:
            room -= self._take(index, room)

    def fill(self, room: int) -> None:
        """Spends `room` on the best passages that are left."""
        for rounds_left in range(_ROUNDS, 0, -1):
            self._waiting = [each for each in self._waiting if each not in self.chosen and self._costs[each] <= room]
            self._waiting.sort(key=self._value, reverse=True)
            totals = list(accumulate(self._costs[each] for each in self._waiting))
            del self._waiting[bisect(totals, _SHORTLIST * room) + _SPARE :]
            kept_back = room - room // rounds_left
            for index in self._waiting:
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
        started: set[Said] = set()
        waiting, cost = [index], 0
        while waiting:
            if (each := waiting.pop()) in group or each in self.chosen:
                continue
            said = self._passages[each].said
            cost += self._costs[each]
            if said not in self._started and said not in started:
                cost += self._cost(f"\n[{said.turn}] {said.label}") - self._gap
            if cost > room:
                return 0
            group.add(each)
            started.add(said)
            waiting += self._passages[each].needs
        self.keep(group)
        return cost
