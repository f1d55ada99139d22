"""What the routes of a preview take and return."""

from typing import Literal

from msgspec import Struct

from dsh_shears.condense.loss import LossReport
from dsh_shears.condense.notes import Note
from dsh_shears.conversation.model import Usage
from dsh_shears.locale.phrase import Failure, Phrase
from dsh_shears.params.declare import Params
from dsh_shears.session.outcome import Outcome
from dsh_shears.summaries.selection import Action, GroupNote, Selection

Ending = Literal["replaced", "changed", "gone"]


class Quote(Struct, kw_only=True):
    """The footer: totals for a selection, before any work."""

    tokens: int
    ranges: int
    turns: Phrase | None
    calls: int  # paid model calls
    split: int  # ranges too large for one call
    reused: int  # ranges that take their text from an earlier preview
    skipped: list[Failure]  # why some of the selection will stay as it is
    route: str | None


class EarlierText(Struct, kw_only=True):
    """What was typed or paid for in an earlier preview of some of the same turns."""

    id: str
    first_turn: int
    last_turn: int
    text: str
    notes: list[Note]
    edited: bool


class RangePreview(Struct, kw_only=True):
    key: str
    action: Action
    first_turn: int
    last_turn: int
    text: str  # the exact replacement, editable
    kept_output: str  # tool output that follows it verbatim
    notes: list[Note]  # all that will follow it, carried ones included
    tokens_before: int
    tokens_after: int
    loss: LossReport | None  # None for omit, and once it has changed
    partial: bool  # it takes only some steps of its first or last turn
    changed: bool  # the model no longer reads there what the text was made from
    earlier: list[EarlierText]


class Preview(Struct, kw_only=True):
    id: str
    selection: Selection
    rows: list[str]  # of the selection, those that it replaces
    ranges: list[RangePreview]
    skipped: list[Failure]  # ranges that cannot shrink
    failed: list[Failure]  # ranges whose summary failed
    outcome: Outcome | None
    refusal: Failure | None  # why it cannot be applied, when there is no outcome
    precious: bool  # it holds text that was typed or paid for
    calls: int
    usage: Usage | None
    usage_complete: bool


class SessionPreview(Struct):
    preview: Preview | None


class PreviewStatus(Struct, kw_only=True):
    alive: bool
    reason: Ending | None


class Progress(Struct):
    call: int  # from 1
    calls: int
    text: str  # what arrived since the last line
    thinking: bool


class Removal(Struct, forbid_unknown_fields=True):
    key: str
    index: int


class Revision(Params, frozen=True, kw_only=True):
    preview_id: str
    texts: dict[str, str] = {}
    notes: list[GroupNote] = []
    remove: list[Removal] = []
    restore: dict[str, str] = {}  # range key -> the id of an earlier text
