"""The language of a session, so that what we write for the model does not pull it into another one."""

import re
from collections.abc import Sequence

from dsh_shears.conversation.entry import CHECKPOINT, PROMPT, Entry
from dsh_shears.locale.words import Language
from dsh_shears.text.cjk import HAN, KANA

_CHINESE = re.compile(f"[{HAN}]")
_KANA = re.compile(f"[{KANA}]")
_ENGLISH = re.compile(r"(?<!\S)[A-Za-z']{2,}[,.?!]?(?!\S)")
_EDGE = 200  # people type at the start or the end of a message; its middle is often pasted
_VOTERS = 200


def _vote(text: str) -> int:
    """1 for Chinese, -1 for English, 0 for a message too short to tell, such as "ok"."""
    edges = (text[:_EDGE].strip().partition("\n")[0], text[-_EDGE:].strip().rpartition("\n")[2])
    words = [len(_ENGLISH.findall(edge)) for edge in edges]
    for edge, count in zip(edges, words, strict=True):
        if len(_CHINESE.findall(edge)) >= max(2, count / 3) and not _KANA.search(edge):
            return 1
    return -1 if max(words) >= 3 else 0


def language(entries: Sequence[Entry]) -> Language:
    """What the person's latest messages are written in. When they do not tell, the answers and summaries do."""
    typed = [entry for entry in entries if entry.nature == PROMPT]
    written = [entry for entry in entries if entry.message.role == "assistant" or entry.nature == CHECKPOINT]
    for voters in (typed, written):
        if total := sum(_vote(entry.message.text) for entry in voters[-_VOTERS:]):
            return "zh" if total > 0 else "en"
    return "en"
