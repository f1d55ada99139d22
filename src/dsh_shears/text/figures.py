"""Numbers in Chinese and English text, by value: 8,080 is 8080, and 50k is 50000 and 五万.

What only numbers a list or points into a text (turn 5, line 120, 第 3 步) is not a figure.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_DIGITS = dict(zip("零一二三四五六七八九〇两", (*range(10), 0, 2), strict=True))
_PLACES = {"十": 10, "百": 100, "千": 1_000, "万": 10_000, "亿": 100_000_000}
_SCALES = _PLACES | {"k": 1_000, "K": 1_000, "M": 1_000_000, "thousand": 1_000, "million": 1_000_000}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_SPELLED = dict(zip(f"{_SMALL} seventeen eighteen nineteen".split(), range(20), strict=True))
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_SPELLED |= _TENS | {"once": 1, "twice": 2, "dozen": 12, "hundred": 100, "thousand": 1_000}
_SPELLED |= {f"{ten}-{word}": _TENS[ten] + n for ten in _TENS for word, n in _SPELLED.items() if 0 < n < 10}
_SPELLED_WORD = re.compile(rf"\b(?!one|once)(?:{'|'.join(sorted(_SPELLED, key=len, reverse=True))})\b")

_UNIT = (
    r"%|°[CF]?|(?:[mµn]?s|secs?|seconds?|min|minutes?|h|hours?|days?|weeks?|months?|years?|[KMGT]i?B|bytes|px|x|km|kg"
    r"|times|retries|attempts|tokens|chars|characters|words|dollars|coins|gold)(?![A-Za-z])"
    r"|毫秒|分钟|小时|个月|公里|公斤|金币|[秒天周年岁元块两米斤倍次字人名枚层级号]"
)
_NUMERALS = "".join(_DIGITS | _PLACES)
# Each pattern starts with a character class, which lets the engine skip the text between numbers.
_DATE_OR_TIME = r"\d{3}[-/年]\d\d?[-/月]\d\d?+日?|\d?(?::\d\d){1,2}+(?!\d)"
_ARABIC = rf"\d(?:{_DATE_OR_TIME}|" r"(?<![\d.].)(?<!\d,.)\d{0,2}(?:,\d{3})++(?!\d)|\d*+)(?:\.\d++)*+"
_CHINESE = rf"[{_NUMERALS}](?:两(?=[百千万亿])|[{_NUMERALS.replace('两', '')}])*+"
_SCALE = r" ?(?:[千万亿]|(?:[kKM]|thousand|million)(?![A-Za-z]))"
_TAIL = rf"({_SCALE})?([ -]?(?:{_UNIT}))?"
_NUMBERS = (re.compile(rf"({_ARABIC}){_TAIL}"), re.compile(rf"({_CHINESE}){_TAIL}"))

_REFERENCE = re.compile(
    r"(?:(?:\b(?:turn|seq|event|step|part|phase|line|item|option|round)s?|第|（共|轮次|步骤|阶段|事件|行号?)"
    r"[ :=#~]*+(?:\d++ ?(?:[-–—~,、到至]|to|and|of) ?)*+"
    r"|\.(?!com|net|org|io|cn)[a-z]{1,4}:(?:\d++[-–:])?|\bL\d++[-–])\Z",
    re.IGNORECASE,
)
_REFERENCE_ENDS = "第共次骤段件行号–—、到至"
_LIST_MARK = re.compile(r"\d{1,3}(?:\.\d{1,2})*(?:[.)](?!\d)|[、）])|\d(?:\.\d)+ ")
_BEFORE_LIST_MARK = re.compile(r"(?:\A|[\n:;。：；(（])[ \t#>*-]*\Z")
_INSIDE_NAME = re.compile(
    r"(?:[A-Za-z_\\\[#]|[A-Za-z][-.]|\[\d++;|[A-Za-z]\d++[-.][\d.-]*+|[A-Za-z-]/[\w./-]*+)(?<!\bv)\Z", re.ASCII
)
_LOOK_BACK = 32
_LONGEST = 24  # anything longer is data

Value = float | tuple[int, ...]  # a date, a time, a version or an address has several parts


class Figure(NamedTuple):
    text: str  # as written, with its unit
    value: Value
    start: int


def figures(text: str) -> Iterator[Figure]:
    """The numbers that state something. A lone digit does so only with a unit."""
    for pattern in _NUMBERS:
        for match in pattern.finditer(text):
            digits, scale, unit = match.groups()
            if not digits[0].isdecimal():
                # 一次, 十分 and 千万 are ordinary words far more often than amounts
                if not unit or len(digits) < 2 or digits[0] in "百千万" or not _PLACES.keys() & set(digits):
                    continue
            elif (len(digits) < 2 and not (unit or scale)) or (digits[0] == "0" and digits[1:2].isdecimal()):
                continue
            start, end = match.span()
            before, after = text[max(0, start - _LOOK_BACK) : start], text[end : end + 1]
            if (
                len(digits) > _LONGEST
                or (after.isascii() and (after.isalpha() or after == "_"))
                or (before[-1:].isascii() and _INSIDE_NAME.search(before))
                or ((before[-1:].isascii() or before[-1] in _REFERENCE_ENDS) and _REFERENCE.search(before))
                or (_LIST_MARK.match(text, start) and _BEFORE_LIST_MARK.search(before))
            ):
                continue
            yield Figure(match[0], _value(digits, scale), start)


def values(text: str, words: set[str]) -> set[Value]:
    """Every value that `text` can be said to give, those spelled out among its `words` included."""
    found: set[Value] = {_SPELLED[word] for word in _SPELLED.keys() & words}
    for pattern in _NUMBERS:
        for digits, scale, _ in set(pattern.findall(text)):
            if len(digits) <= _LONGEST:
                found |= {_value(digits, scale), _value(digits, "")}
                parts = re.split("[-,/:年月日]", digits)  # 100,200 may be two numbers
                found.update(_value(part, "") for part in parts if part)
                found.add(_value(".".join(digits.split(".")[:2]), ""))  # version 3.11.4 is a 3.11
    return found


def among(figure: Figure, known: set[Value]) -> bool:
    """Whether `known` gives the figure. A date or a time may be put another way, so its parts will do."""
    value = figure.value
    return value in known or (
        isinstance(value, tuple) and "." not in figure.text and known.issuperset(filter(None, value))
    )


def in_digits(text: str) -> str:
    """Lower-case `text` with its amounts in plain digits. 一 and "one" stay, being mostly articles."""

    def plain(match: re.Match[str]) -> str:
        digits, scale, unit = match.groups()
        ordinal = match.string[match.start() - 1 : match.start()] == "第"
        if len(digits) > _LONGEST or digits[0] in "百千万亿" or (digits in "一十" and not ordinal):
            return match[0]
        value = _value(digits, scale)
        return match[0] if isinstance(value, tuple) else f" {value:.15g} {unit or ''}"

    for pattern in _NUMBERS:
        text = pattern.sub(plain, text)
    return _SPELLED_WORD.sub(lambda match: str(_SPELLED[match[0]]), text)


@lru_cache(maxsize=4096)
def _value(digits: str, scale: str | None) -> Value:
    if digits.count(".") > 1 or re.search("[-/:年]", digits):
        return tuple(map(int, re.findall(r"\d+", digits)))
    number = float(digits.replace(",", "")) if digits[0].isdecimal() else _chinese(digits)
    return round(number * _SCALES[scale.strip()], 6) if scale else number


def _chinese(numeral: str) -> int:
    total = group = digit = 0
    for char in numeral:
        if char in _DIGITS:
            digit = digit * 10 + _DIGITS[char]  # 二〇二四 has no place names
        elif _PLACES[char] < 10_000:
            group, digit = group + (digit or 1) * _PLACES[char], 0
        else:
            total, group, digit = total + (group + digit or 1) * _PLACES[char], 0, 0
    if digit and len(numeral) > 2:
        digit *= _PLACES.get(numeral[-2], 10) // 10  # 三百五 is 350
    return total + group + digit
