"""Small cuts of text. Each returns words of its source, with an ellipsis where some are left out."""

import re

_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|[.!?](?![\s\u3400-\u9fff]))+[.!?。！？]*[”」』]?")


def clip(text: str, limit: int) -> str:
    """`text` on one line of at most `limit` characters, cut between words where it can be."""
    line = " ".join(text[: 4 * limit + 200].split())
    if len(line) <= limit and len(text) <= 4 * limit + 200:
        return line
    if limit < 1:
        return ""
    space = line.rfind(" ", max(0, limit - 20), limit)
    return line[: space if space > limit // 2 else limit - 1] + "…"


def sentences(text: str) -> list[str]:
    """The sentences of Chinese or English text. A line break ends one; the dot in `a.py` does not."""
    return [sentence for found in _SENTENCE.findall(text) if (sentence := found.strip())]
