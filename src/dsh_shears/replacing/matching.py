"""Finds a replaced text in every form that tools and digests give it: whole, escaped, over numbered lines, or cut.

A part of the old text counts only where it cannot be a chance likeness: when it is a long line or a key by itself, or
when the text around it shows that the rest was cut off.
"""

import html
import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from rapidfuzz.distance import Postfix, Prefix

from dsh_shears.text.secrets import keys_in
from dsh_shears.text.sentences import sentences

ELLIPSIS = "…"  # stands in where the new text would be too long
SHORTEST_WRAPPED = 16  # characters; a shorter text with its words on two lines is likely another text
SHORTEST_CUT, SHORTEST_CUT_KEY = 12, 8  # characters that a cut must have left
LONG_SENTENCE = 40  # bytes
KEY_SLICE = 40  # characters; a long key may be cut at both ends
LONGEST_FOR_PART = 40  # characters of a new text that also stands for a part of the old one
MOST_GROWTH = 200_000  # characters that one replacement may add to one text

# A line break, also as JSON writes it, with what `read`, `grep`, `cat -n` or a diff puts before the next line.
_NEW_LINE = r"(?:\n|\\+n)(?: *(?:Line )?\d+(?:[:\t]|  )|[^\s:]{1,200}[:-]\d+[:-]|[-+>#])?"
_BETWEEN_LINES = rf"(?:[^\S\n]|\\+[rt]|{_NEW_LINE}| / ){{1,200}}"
_BETWEEN_WORDS = rf"(?:[ \t]+|[ \r]*{_NEW_LINE} *)"
_COLOUR = r"\x1b\[[\d;]*[mK]"
_CUT_FOLLOWS = re.compile(_COLOUR + r"|\s*(?:…|\[?\.\.\.|[\[(<][^\n]{0,30}?(?:truncated|clipped|Showing lines))")
_CUT_PRECEDES = re.compile(rf"(?:(?:…|\.\.\.\]?|<content>\n(?!1:)\d+:)\s*|{_COLOUR})\Z")  # `<content>` starts a page
_LINE_ENDS = re.compile(r"[ \r]*(?:\n|\\+[rn]|\Z)")
_LINE_STARTS = re.compile(rf"(?:\A|{_NEW_LINE} *)\Z")
_LOOK_BACK = 250


def _as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


_ESCAPES: tuple[Callable[[str], str], ...] = (
    lambda text: text.strip("\r\n"),  # as it is pasted
    _as_json,
    lambda text: _as_json(_as_json(text)),
    lambda text: json.dumps(text)[1:-1],
    lambda text: text.replace("/", "\\/"),
    lambda text: text.replace("</", "<\\/"),
    html.escape,
    lambda text: html.escape(text, quote=False),
    lambda text: quote(text, errors="replace"),
    lambda text: quote(text, safe="", errors="replace"),
)


class Match(NamedTuple):
    start: int
    end: int
    stand_in: str


class _Part(NamedTuple):
    text: str
    alone: bool  # it counts wherever it stands whole
    key: bool  # the end of a line is sign enough of a cut
    before: str = ""  # for a slice of a key, the rest of it, which counts as far as it stands there too
    after: str = ""


class Matcher:
    def __init__(self, old: str, new: str) -> None:
        self._new, self._growth = new, len(new) - len(old)
        forms = {old: new}
        if sum(map(str.isalnum, old)) >= 2:
            forms = {escape(old): escape(new) for escape in reversed(_ESCAPES)} | forms
        self._quick_checks = list(forms)
        # Once Ann is Anna, the model writes Anna too, and that must not become Annaa.
        self._forms: dict[str, str | None] = {**forms, **{kept: None for form, kept in forms.items() if form in kept}}
        patterns = [re.escape(form) for form in sorted(self._forms, key=len, reverse=True)]
        words = re.split(r"(\s+)", old.strip())
        if words[1:] and ("\n" in old.strip() or len(old) >= SHORTEST_WRAPPED) and old not in new:
            self._quick_checks.append(max(words[::2], key=len))
            words[::2] = map(re.escape, words[::2])
            words[1::2] = [_BETWEEN_LINES if "\n" in gap else _BETWEEN_WORDS for gap in words[1::2]]
            patterns.append("".join(words))
        self._whole = re.compile("|".join(patterns))
        parts = (part for part in _parts(old.strip()) if part.text not in new)
        self._parts = [(part.text[:SHORTEST_CUT_KEY], part.text[-SHORTEST_CUT_KEY:], part) for part in parts]

    def matches(self, text: str) -> list[Match]:
        """In order, and none overlapping."""
        found, start = [], 0
        parts = [part for head, tail, part in self._parts if head in text or tail in text]
        for whole in self._whole.finditer(text) if any(hint in text for hint in self._quick_checks) else ():
            found += self._partial_matches(parts, text, start, whole.start())
            if (stand_in := self._forms.get(whole[0], self._new)) is not None:
                found.append(Match(*whole.span(), stand_in))
            start = whole.end()
        found += self._partial_matches(parts, text, start, len(text))
        if len(found) * self._growth > MOST_GROWTH:
            return [Match(each.start, each.end, ELLIPSIS) for each in found]
        return found

    def _partial_matches(self, parts: list[_Part], text: str, start: int, end: int) -> list[Match]:
        if not parts:
            return []
        stand_in, found = self._new if len(self._new) <= LONGEST_FOR_PART else ELLIPSIS, list[Match]()
        for first, last in sorted(span for part in parts for span in _spans(part, text, start, end)):
            if found and first <= found[-1].end:
                found[-1] = Match(found[-1].start, max(last, found[-1].end), stand_in)
            elif text[first:last] not in self._new:
                found.append(Match(first, last, stand_in))
        return found


matcher = lru_cache(maxsize=256)(Matcher)


def _parts(old: str) -> list[_Part]:
    if len(old) < SHORTEST_CUT:
        return []
    parts = {old: _Part(old, alone=False, key=False)}
    for sentence in sentences(old):
        if sentence != old and len(sentence.encode(errors="replace")) >= LONG_SENTENCE:
            parts[sentence] = _Part(sentence, alone=True, key=False)
    for key in keys_in(old):
        parts[key] = _Part(key, alone=True, key=True)
        if len(key) > 2 * KEY_SLICE:  # its first slice may be the same in every key of its kind
            for at in range(KEY_SLICE, len(key) - KEY_SLICE, KEY_SLICE // 2):
                before, text, after = key[:at], key[at : at + KEY_SLICE], key[at + KEY_SLICE :]
                parts[text] = _Part(text, alone=True, key=True, before=before, after=after)
    return list(parts.values())


def _spans(part: _Part, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Where the part stands whole, where its start stands before a cut, and where its end stands after one."""
    whole, least = part.text, SHORTEST_CUT_KEY if part.key else SHORTEST_CUT
    for at in _places(whole[:least], text, start, end):
        last = at + Prefix.similarity(whole, text[at : min(end, at + len(whole))])
        if last - at == len(whole):
            if part.alone:
                before = text[max(start, at - len(part.before)) : at]
                after = text[last : min(end, last + len(part.after))]
                yield at - Postfix.similarity(part.before, before), last + Prefix.similarity(part.after, after)
        elif _CUT_FOLLOWS.match(text, last) or (part.key and _LINE_ENDS.match(text, last)):
            yield at, last
    for at in _places(whole[-least:], text, start, end):
        last = at + least
        first = last - Postfix.similarity(whole, text[max(start, last - len(whole)) : last])
        before = text[max(0, first - _LOOK_BACK) : first]
        if last - first < len(whole) and (_CUT_PRECEDES.search(before) or (part.key and _LINE_STARTS.search(before))):
            yield first, last


def _places(needle: str, text: str, start: int, end: int) -> Iterator[int]:
    while (start := text.find(needle, start, end)) >= 0:
        yield start
        start += len(needle)
