"""The user's standing rules: sentences that bind later turns, not only the one they were typed in."""

import re
from collections.abc import Sequence

from msgspec import Struct

from dsh_shears.condense.prose import sentences
from dsh_shears.context.entry import PROMPT, Entry

_CUE = re.compile(
    r"\b(?:always|never|from now on|must|do not|don't)\b|以后|始终|永远|一律|不要|不许|禁止|必须|记住|扮演", re.I
)


class Rule(Struct, frozen=True):
    text: str  # word for word
    turn: int
    seq: int


def standing_rules(entries: Sequence[Entry]) -> list[Rule]:
    """The rules that the person typed, best first."""
    found = {
        sentence: Rule(sentence, entry.turn, entry.seq)
        for entry in entries
        if entry.kind == PROMPT
        for sentence in sentences(entry.message.text)
        if len(sentence) <= 400 and _CUE.search(sentence)
    }
    return list(found.values())
