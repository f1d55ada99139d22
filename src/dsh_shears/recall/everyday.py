"""The subjects of a text, told from the words that any talk or scene may have.

A session's own counts cannot do this: in a story of fifty turns, "window" and "thimble" may each occur once.
"""

import re
from importlib.resources import files

from dsh_shears.recall.query import IGNORED, narrow
from dsh_shears.text.terms import STOP_WORDS, chinese_among, terms

_LINES = files(__package__).joinpath("everyday.txt").read_text(encoding="utf-8").splitlines()
_WORDS = STOP_WORDS.union(IGNORED, *(line.split() for line in _LINES if not line.startswith("#")))
_CHARACTERS = "".join(word for word in _WORDS if len(word) == 1 and not word.isascii())
_CHINESE = re.compile(f"{chinese_among(word for word in _WORDS if len(word) > 1)}|[{_CHARACTERS}]")
_ENDING = re.compile(r"(?:ing|ed|ly|s)$")


def subjects(text: str) -> set[str]:
    """In Chinese, they are the pairs of characters between everyday words."""
    return {
        word
        for word in terms(_CHINESE.sub(" ", narrow(text)))
        if _WORDS.isdisjoint([word, _ENDING.sub("", word), _ENDING.sub("e", word)])
    }
