"""What keyword pins cost in a prefix cache: where we put them, and in two other places.

    python benchmarks/lore.py LOG...

Each session gets pins of 200 tokens for terms drawn from its own talk. Every request is replayed, and the cache is
taken to hold the one before. The figure is the tokens sent uncached beyond those of the session with no pins.
"""

import random
import re
import sys
from collections import Counter
from itertools import takewhile
from operator import eq
from pathlib import Path

from dsh_shears.conversation.tokens import message_parts
from dsh_shears.dsh.log.reader import Log
from dsh_shears.dsh.tree import Tree
from dsh_shears.locale.errors import ShearsError
from dsh_shears.text.mentions import folded, mentions
from dsh_shears.view import content, pinning
from dsh_shears.view.measure import Measure

PIN_TOKENS, LEAST_TURNS = 200, 6
PLACES = ("before the latest prompt", "where it came up", "at the start")


def requests(items, texts, words, place):
    """Each as the indexes of its messages, with the words of its pins among them."""
    since = {}
    for end in (at for at, item in enumerate(items) if item.role == "assistant"):
        said = pinning.leading_up(items[:end])
        recent = " ".join(texts[item.seq] for each in said[-1 - pinning.RECENT : -1] for item in each.items)
        here = pinning.position(said, pinning.LORE_DEPTH)
        since = {word: since.get(word, here) for word in words if mentions(recent, word)}
        request = [*range(end)]
        for word, first in sorted(since.items(), key=lambda pair: pair[1] * (place == PLACES[1]))[::-1]:
            request.insert((here, first, 1)[PLACES.index(place)], word)
        yield request


def uncached(each, sizes):
    total, last = 0, []
    for request in each:
        same, last = sum(takewhile(bool, map(eq, last, request))), request
        total += sum(PIN_TOKENS if isinstance(part, str) else sizes[part] for part in request[same:])
    return total


def main(paths):
    totals, sessions = Counter(), 0
    for path in paths:
        try:
            log = Log(Path(path), message_parts)
        except ShearsError:
            continue
        if len(log.turns) < LEAST_TURNS:
            continue
        tree = Tree(log)
        tree.update()
        items = [tree.item(seq) for seq, node in log.nodes.items() if not (node.replaces or node.empty)]
        talk = [item for each in pinning.chat_messages(items) for item in each.items]
        texts = {item.seq: folded(each.text) for item, each in zip(talk, content.messages(log, talk), strict=True)}
        terms = sorted(re.findall(r"[a-z]{5,}|[\u4e00-\u9fff]{2}", " ".join(texts.values())))
        sizes, sessions = Measure(log).each(items), sessions + 1
        plain = uncached(requests(items, texts, [], PLACES[0]), sizes)
        for count in 1, 20:
            words = dict.fromkeys(random.Random(0).sample(terms, min(count, len(terms))))
            for place in PLACES:
                totals[count, place] += uncached(requests(items, texts, words, place), sizes) - plain
        totals["turns"] += len(log.turns)
    turns = totals.pop("turns")
    print(f"{sessions} sessions, {turns} turns")
    for (count, place), tokens in totals.items():
        print(f"{count:>2} pins, {place:<25} {tokens / turns:>9,.0f} tokens a turn")


if __name__ == "__main__":
    main(sys.argv[1:])
