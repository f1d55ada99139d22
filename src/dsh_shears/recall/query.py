"""From a text to what SQLite's FTS5 indexes, and from a query to the terms that it looks up.

FTS5 stems English, and finds no word inside a Chinese sentence. So each Chinese character is indexed as a word, and a
query asks for its characters and for each pair of neighbours.
"""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from dsh_shears.text.cjk import UNSPACED
from dsh_shears.text.terms import GRAMMAR_WORDS, chinese_among

WORD_WEIGHT = 1.0
WORD_PAIR_WEIGHT = 0.2
PREFIX_WEIGHT, PREFIX_LETTERS = 0.4, 5  # joins what stemming does not, such as "allergy" and "allergic"
CHARACTER_WEIGHT = 0.5
CHARACTER_PAIR_WEIGHT = 0.5
MAX_TERMS = 120

_QUESTION_WORDING = """
during ever having kind kinds mention mentioned often tell told whom whose
为什么 怎么样 怎样 如何 哪个 哪些 哪里 哪儿 哪一 哪 多少 是否 谁
"""
IGNORED = GRAMMAR_WORDS.union(_QUESTION_WORDING.split())
_IGNORED_CHINESE = re.compile(chinese_among(IGNORED))
_RUN = re.compile(f"([{UNSPACED}]+)")
_TOKEN = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+")
_CAMEL = re.compile(r"[A-Z](?<=[a-z0-9][A-Z])[a-z]+|[A-Za-z][a-z]+(?=[A-Z])")
_NAME = re.compile(r"[\w./\\:@#=-]+", re.ASCII)
_WIDE = re.compile("[０-９Ａ-Ｚａ-ｚ]+")
_HUMP = re.compile("[A-Z](?<=[a-z][A-Z])")


class Term(NamedTuple):
    match: str  # in FTS5's syntax
    weight: float
    text: str  # to look for in a passage, for the place of an excerpt


def narrow(text: str) -> str:
    """With its full-width letters and digits as ASCII. Its length stays the same."""
    return text if text.isascii() else _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)


def indexed(text: str) -> str:
    """The text with its Chinese characters apart, then the parts of its camelCase names."""
    text = narrow(text)
    parts = _CAMEL.findall(text) if _HUMP.search(text) else []
    if not text.isascii():
        pieces = _RUN.split(text)
        pieces[1::2] = [run.replace("", " ") for run in pieces[1::2]]
        text = "".join(pieces)
    return " ".join([text, *parts])


def search_terms(query: str) -> list[Term]:
    """Only letters and digits of the query reach FTS5, so nothing in it acts as syntax."""
    query = narrow(query)
    tokens = _TOKEN.findall(query)
    if len(tokens) > 1 and _NAME.fullmatch(query.strip()):  # a path, an id or a version: all or nothing
        return [Term(f'"{" ".join(tokens)}"', WORD_WEIGHT, tokens[0])]
    found = _word_terms([token for token in tokens if not _RUN.match(token)], keep_all=len(tokens) == 1)
    for run in _RUN.findall(_IGNORED_CHINESE.sub(" ", query)):
        found += [Term(f'"{one} {other}"', CHARACTER_PAIR_WEIGHT, one + other) for one, other in pairwise(run)]
        found += [Term(f'"{character}"', CHARACTER_WEIGHT, character) for character in run]
    return list(dict.fromkeys(found))[:MAX_TERMS]


def _word_terms(tokens: list[str], *, keep_all: bool) -> list[Term]:
    words = [token.lower() for token in tokens if keep_all or token.lower() not in IGNORED]
    found = [Term(f'"{word}"', WORD_WEIGHT, word) for word in words]
    for word in words:
        if len(word) >= PREFIX_LETTERS and word.isalpha():
            start = word[:PREFIX_LETTERS]
            found.append(Term(f'"{start}"* NOT "{word}"', PREFIX_WEIGHT, start))
    parts = (part.lower() for token in tokens for part in _CAMEL.findall(token))
    found += [Term(f'"{part}"', PREFIX_WEIGHT, part) for part in parts if part not in IGNORED]
    return found + [Term(f'NEAR("{one}" "{other}", 2)', WORD_PAIR_WEIGHT, one) for one, other in pairwise(words)]
