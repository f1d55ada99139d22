"""What the wording of a sentence says of its worth, in English and Chinese.

A cue is here only if digests measure worse without it. Add none for the sake of one example.
"""

import re
from math import prod

# Each is a pattern, and how much more or less a sentence is worth for it.
_SPECIFIC = r"[`\d\"「《]|[二两三四五六七八九十百千][个天日年月人把枚两更时岁次条块文]", 1.8
_EVENT = r"ed\b|\b(?:went|got|had|made|took|bought|met|won|lost|saw|began|left|gave|told)\b", 1.2
_QUESTION = r"[?？]$", 0.4
_ONESELF = r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur)\b|我", 1.3
_DEPENDENT = r"^(?:(?:It|That|This|They)\b|[这那它])", 0.8
_NAME = r"[a-z] [A-Z](?<!Hey .)(?<!Hi .)(?<!Thanks .)[a-z]{2}", 1.7  # not one that is only addressed
_TIME = (
    (
        r"\b(?:[Yy]esterday|[Tt]omorrow|ago|[Rr]ecently|[Ll]ast \w+|(?:day|week|month|year)s?)\b"
        r"|昨[天晚夜]|明[天晚早]|[去明今当]年|[年月天][前后]|[上下]个?[周月]|小时候"
    ),
    1.8,
)
_SCENERY = r"^[（(*]|仿佛|似的|宛如|像是|如同", 0.6

_IN_WORK = [(re.compile(cue).search, by) for cue, by in (_SPECIFIC, _EVENT)]
_IN_A_STORY = [
    (re.compile(cue).search, by) for cue, by in (_SPECIFIC, _QUESTION, _ONESELF, _DEPENDENT, _NAME, _TIME, _SCENERY)
]
_CORRECTION = re.compile(
    r"^(?:no|nope|wait|stop|sorry|actually|oops|不+|错了?|等等|算了|停|抱歉)[,.!，。！]"
    r"|\b(?:that's (?:not|wrong)|i meant|i said|instead|forget (?:that|about)|scratch that|correction)\b"
    r"|不对|不是[^。？]{1,20}[，而]是|我是说|我说的是|应该是|[更纠]正|[说记搞弄]错|作废|不算|[改换][成为用]"
)


def cue_factor(sentence: str, *, story: bool) -> float:
    """1 for a plain sentence. A figure or an event tells more; a question tells less."""
    return prod(factor for search, factor in (_IN_A_STORY if story else _IN_WORK) if search(sentence))


def corrects(sentence: str) -> bool:
    """Whether the user, in saying it, puts something right."""
    return _CORRECTION.search(sentence.lower()) is not None and not sentence.endswith(("?", "？"))
