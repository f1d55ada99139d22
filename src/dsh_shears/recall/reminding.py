"""Which sentences of the folded history a prompt depends on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from itertools import accumulate, groupby
from math import log
from typing import NamedTuple

from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.recall.everyday import subjects
from dsh_shears.recall.index import Index
from dsh_shears.recall.query import Term, narrow, search_terms
from dsh_shears.recall.ranking import CHANGE, FLOOR, Scores
from dsh_shears.text.clipping import ends
from dsh_shears.text.sentences import split_at_sentences

LABEL_TOKENS = 8  # of a line's start, such as "Turn 12, user: "
PROMPT_CHARS, RECENT_CHARS = 600, 200  # that are read
# Whether to remind is a sum, in which a subject that only one passage has counts about 1.
ENOUGH = 0.4
IN_HAND = 1 / 3  # the share that counts of a rare subject that the last few messages have too
HARKING_BACK = 0.6
NEW_WORD, NEW_PAIR = -0.35, -0.1  # a subject that the session has never had; many pairs of characters are no word
REGULAR_SHARE, REGULAR_PASSAGES = 0.05, 8  # a subject that is in so many passages is one of the session's regulars
RECENT_WEIGHT = 0.4  # of the talk before a prompt with no subject; it falls with each that the prompt has
MOST_PASSAGES = 40
REACH = 2  # passages, on each side of one that matches
LEADING = 5  # if the request has this many of the best passages already, it has enough
FOLLOWED = 2  # of the best passages and of the prompt's subjects, whose latest state is looked for
SHORT_CHARS = 8  # a shorter sentence can be in the request by chance
_YOU = re.compile(r"[你您]|\byour?\b", re.IGNORECASE)  # a question to a character is part of the scene
_HARKS_BACK = re.compile(
    r"记得|想起|[之以先]前|上次|当[初时年]|曾经|[说提]过|提到|答应|来着|那[把张枚封件本块次天晚]"
    r"|\b(?:remember|earlier|last time|you said|promised)\b",
    re.IGNORECASE,
)

Mentions = dict[str, list[int]]  # for each of a prompt's subjects, the rows of talk that have it


class Quote(NamedTuple):
    """Sentences `first` to `last`, inclusive, of a message's talk."""

    seq: int
    first: int
    last: int


@lru_cache(2048)  # each step reads every reminder that stands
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
    prompt, before = ends(prompt, PROMPT_CHARS), "\n".join(recent)
    named = {subject: index.talk_with(subject) for subject in sorted(subjects(prompt))}
    if not _looks_back(index, folded, prompt, named, before):
        return []
    scores = Scores(index, _terms(prompt, named, before), order)
    best = _best(scores, folded)
    latest = list(_latest_states(scores, folded, best[:FOLLOWED], named))
    if not any(any(_missing(index, row, present)) for row in best[:LEADING] + latest):
        return []
    quotes: list[Quote] = []
    for row in dict.fromkeys(best[:FOLLOWED] + latest + best):
        new = dict(_missing(index, row, present))
        if (cost := sum(LABEL_TOKENS + text_tokens(text) for text in new.values())) <= budget:
            budget -= cost
            quotes += new
            present = "\n".join([present, *new.values()])
        if budget < 2 * LABEL_TOKENS:
            break
    return sorted(quotes)


def _looks_back(index: Index, folded: Set[int], prompt: str, named: Mentions, before: str) -> bool:
    """Whether it names something old, and not just the scene in hand, which is the talk `before` it."""
    size, in_hand = sum(map(len, index.talk_rows.values())), narrow(before).lower()
    asks_about = re.search("[?？]", prompt) and not _YOU.search(prompt)
    if asks_about and any(len(rows) >= max(REGULAR_PASSAGES, REGULAR_SHARE * size) for rows in named.values()):
        return True
    shared: dict[int, float] = defaultdict(float)  # by row
    for subject, rows in named.items():
        share = 1 if asks_about or subject not in in_hand else IN_HAND * (len(rows) < REGULAR_PASSAGES)
        for row in rows:
            if index.passages[row].seq in folded:
                shared[row] += share * (1 - log(len(rows), size + 1))
    known = set("".join(subject for subject, rows in named.items() if rows))
    new = [subject for subject, rows in named.items() if not rows]
    against = sum(NEW_WORD if subject.isascii() else NEW_PAIR * known.isdisjoint(subject) for subject in new)
    return max(shared.values(), default=0) + HARKING_BACK * bool(_HARKS_BACK.search(prompt)) + against > ENOUGH


def _terms(prompt: str, named: Mentions, before: str) -> list[Term]:
    """The prompt's own, and at a share of their weight the subjects that a pronoun in it may stand for."""
    known = (subject for subject, rows in named.items() if rows)  # a long prompt has more terms than a query takes
    own = dict.fromkeys(term for text in (prompt, *known) for term in search_terms(text))
    lent = (search_terms(subject)[0] for subject in sorted(subjects(before[-RECENT_CHARS:])))
    share = RECENT_WEIGHT / (1 + len(named))
    return [*own, *(term._replace(weight=term.weight * share) for term in lent if term not in own)]


def _best(scores: Scores, folded: Set[int]) -> list[int]:
    """Rows that match well, and those beside them. A stray character, or a distant neighbour, is not enough."""
    rows = [row for row in scores.best() if scores.index.passages[row].seq in folded][:MOST_PASSAGES]
    own = {row: scores.own.get(row, 0) for row in rows}
    floor = FLOOR * max(own.values(), default=0)
    matches = [scores.places[row] for row in rows if own[row] >= floor]
    return [row for row in rows if any(abs(scores.places[row] - place) <= REACH for place in matches)]


def _latest_states(scores: Scores, folded: Set[int], best: list[int], named: Mentions) -> Iterator[int]:
    """The last mention of the prompt's rarest subjects, and the last change to what each of the `best` rows states."""
    index, place = scores.index, scores.places.__getitem__

    def old(rows: list[int]) -> list[int]:
        return sorted((row for row in rows if index.passages[row].seq in folded), key=place)

    for row in best:
        found = (index.talk_with(subject) for subject in subjects(scores.statements(row, about=row)))
        later = [each for rows in found if len(rows) < REGULAR_PASSAGES for each in rows if place(each) > place(row)]
        yield from [each for each in old(later) if CHANGE.search(index.text(each))][-1:]
    rarest_first = sorted(filter(None, map(old, named.values())), key=len)
    yield from list(dict.fromkeys(rows[-1] for rows in rarest_first))[:FOLLOWED]


def _missing(index: Index, row: int, present: str) -> Iterator[tuple[Quote, str]]:
    """The runs of a passage's sentences that are not `present`. A sentence belongs to the passage with its middle."""
    seq, _, start, end = index.passages[row]
    said = split_at_sentences(index.documents[seq].talk.decode())
    places = [at for at, stop in enumerate(accumulate(map(len, said))) if start < stop - len(said[at]) // 2 <= end]
    for is_new, group in groupby(places, lambda at: len(said[at]) < SHORT_CHARS or said[at].strip() not in present):
        run = list(group)
        if is_new and (text := "".join(said[run[0] : run[-1] + 1]).strip()) not in present:
            yield Quote(seq, run[0], run[-1]), text
