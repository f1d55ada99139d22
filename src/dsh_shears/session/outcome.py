"""What an edit did, or with `dry` what it would do."""

from typing import Literal

from msgspec import Struct

from dsh_shears.edits.edit import EditState
from dsh_shears.locale.phrase import Phrase
from dsh_shears.view.cache_cost import CacheCost


class Outcome(Struct, kw_only=True):
    id: str | None = None  # of the new entry, or of the one that was undone; None when nothing was recorded
    kind: str  # a kind of edit, undo or redo
    subject: Phrase
    detail: str  # the subject in English, such as "turns 5-7"
    state: EditState | Literal["dry", "unchanged"] = "dry"
    tokens_before: int
    tokens_after: int
    window: int | None
    cache: CacheCost
    cautions: dict[str, Phrase] = {}  # by code
    warnings: dict[str, str] = {}  # the same in English
    ranges: int = 0  # checkpoint ranges in the edit
    landed: int = 0  # of those, how many are in the host's log
    talk_kept: float | None = None  # the share of the prompts and answers that its digest holds
    talk: Phrase | None = None  # the same in words
    saved_to: str | None = None  # an export, or the pack of a deep trim

    def warn(self, code: str, words: Phrase) -> None:
        self.cautions[code], self.warnings[code] = words, str(words)
