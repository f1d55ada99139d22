"""Which sentences of the folded history a prompt depends on."""

from collections.abc import Sequence, Set
from itertools import accumulate
from typing import NamedTuple

from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.recall.index import Index
from dsh_shears.recall.ranking import rank
from dsh_shears.text.sentences import split_at_sentences
from dsh_shears.text.terms import terms

LABEL_TOKENS = 8  # of a line's start, such as "Turn 12, user: "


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
    quotes: list[Quote] = []
    if len(terms(prompt)) < 2:
        return quotes
    for hit in rank(index, prompt[:2000], order, folded, 20):
        if hit.text.encode() != index.documents[hit.seq].talk:
            continue
        ends = list(accumulate(map(len, split_at_sentences(hit.text))))
        quote = Quote(hit.seq, sum(end <= hit.start for end in ends), sum(end < hit.end for end in ends))
        text = quoted(hit.text, quote)
        if text not in present and (cost := LABEL_TOKENS + text_tokens(text)) <= budget:
            budget -= cost
            quotes.append(quote)
    return sorted(quotes)
