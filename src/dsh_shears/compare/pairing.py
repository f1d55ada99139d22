"""Find the questions that were asked twice.

A user may drop one turn of a pair, so a false pair is worse than a missed one. Two prompts pair when they differ
only in case, spacing, punctuation, filler words and one mistyped ordinary word; any other word makes a new question.
"""

import re
import unicodedata
from collections.abc import Mapping

from rapidfuzz.distance import OSA

from dsh_shears.text.cjk import UNSPACED

_FILLER = re.compile(
    r"\b(?:please|pls|kindly|thanks|thank you|again|once more|(?:can|could|would) you|for me|just|now|hi|hey|ok|okay"
    r"|the|an?(?=\s+\w)|(?<=how )(?:do i|can i|to))\b"
    r"|请问|请你?|麻烦你?|[帮给]我|帮忙|谢谢|好的|重新|一[下遍次]|[再的地得了吗呢吧啊呀]"
)
_SPELLINGS = {"what's": "what is", "’": "'", "怎么样": "如何", "怎么": "如何", "怎样": "如何", "一个": "个"}
_WORD = re.compile(rf"[^\W{UNSPACED}]+(?:[./-][^\W{UNSPACED}]+)*|!=|[^\s.,;:!?'\"`。、…“”‘~]")
# What a prompt that only nudges the model on is made of.
_NUDGE = re.compile(
    r"\b(?:continue|proceed|resume|go|going|keep|carry|on|ahead|next|step|one|more|then|and|do|it|that|this|try|retry"
    r"|yes|yeah|no|sure|good|great|fine|looks|sounds|lgtm|done|all|right|alright|writing|story|with|from|where|you"
    r"|left|off|what|happens|tell|me)\b"
    r"|继续|接[着下]来?|然后|下一[步个章段]|往下|下去|可以|没问题|开始|执行|确认|同意|剧情|故事|推进|就这样|[好嗯行写说讲做来试]"
)
_SUBSTANCE = 3  # the least that a question holds, in Chinese characters; a word counts for two
_LOOKALIKES = 32  # earlier prompts whose words have the same initials, which are checked for a typo


def repeated_questions(prompts: Mapping[int, str]) -> list[tuple[int, int]]:
    """Pairs of (earlier turn, later turn), newest first. Each repeat pairs with the latest asking before it."""
    latest: dict[tuple[str, ...], int] = {}
    by_initials: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    pairs = []
    for turn in sorted(prompts):
        text = unicodedata.normalize("NFKC", prompts[turn])
        words = _words(text)
        if not _has_substance(words):
            continue
        lookalikes = by_initials.setdefault(tuple(word[0] if word.isalpha() else word for word in words), [])
        if words not in latest:
            words = next((old for old in lookalikes[-_LOOKALIKES:] if _mistyped(old, words, text)), words)
        if words in latest:
            pairs.append((latest[words], turn))
        else:
            lookalikes.append(words)
        latest[words] = turn
    return pairs[::-1]


def same_question(a: str, b: str) -> bool:
    """For two turns that the user picked. A short prompt such as "Why?" counts, though it is never suggested."""
    first, second = (unicodedata.normalize("NFKC", text) for text in (a, b))
    equal = (_words(first) or first.strip()) == (_words(second) or second.strip())
    return bool(first.strip()) and (equal or bool(repeated_questions({1: a, 2: b})))


def _words(text: str) -> tuple[str, ...]:
    text = text.casefold()
    for old, new in _SPELLINGS.items():
        text = text.replace(old, new)
    return tuple(_WORD.findall(_FILLER.sub(" ", text)))


def _has_substance(words: tuple[str, ...]) -> bool:
    opening = "".join(f" {word} " if word.isascii() or len(word) > 1 else word for word in words[:40])
    rest = [word for word in _WORD.findall(_NUDGE.sub(" ", opening)) if word[0].isalnum()]
    return sum(min(len(word), 2) for word in rest) >= _SUBSTANCE


def _mistyped(a: tuple[str, ...], b: tuple[str, ...], text: str) -> bool:
    """Whether one word has a letter added, lost or swapped, and `text` does not write it as a name or as code."""
    if OSA.distance(a, b, score_cutoff=1) > 1:
        return False
    x, y = next((x, y) for x, y in zip(a, b, strict=True) if x != y)
    slip = OSA.distance(x, y) == 1 and (len(x) != len(y) or sorted(x) == sorted(y))
    return slip and max(len(x), len(y)) >= 5 and y in (word.rstrip(".,;:!?") for word in text.split())
