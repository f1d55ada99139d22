"""The ways in which edits can change what the model reads. Each edit writes its part, and the view applies them all."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Protocol

from msgspec import Struct

from dsh_shears.condense.notes import Note
from dsh_shears.conversation.item import Key
from dsh_shears.conversation.model import Filter
from dsh_shears.conversation.turns import TurnRange
from dsh_shears.replacing.replacements import Replacements, Substitution
from dsh_shears.view.plan import Plan


class Rewritten(Struct, frozen=True):
    edit: str
    turn: int
    text: str


class Pinned(Struct, frozen=True, kw_only=True):
    edit: str
    text: str
    after: int  # the turn that it follows
    source: tuple[int, str] | None = None  # the turn and the message that its text was copied from
    when: tuple[str, ...] = ()  # it is sent only while one of these words is in the last few messages
    depth: int | None = None  # it stays this many messages from the end
    title: str = ""  # that it had in a lorebook

    @property
    def moves(self) -> bool:
        return bool(self.when) or self.depth is not None


class WantedCut(Struct, frozen=True):
    """An edit that belongs in the log, whether or not it has got there."""

    at: int  # the log's last event when it was made
    turn: int  # the first that it covers
    notes: dict[int, list[Note]]  # by range
    withheld: list[Key]  # tool output that the user left out of a summary
    route: tuple[str, str] | None  # the provider and model that wrote its text
    served: bool  # while it was pending, the host summarized history with it applied


class ShrunkImages(Struct, frozen=True):
    seqs: frozenset[int]  # of their messages
    lines: Filter


class ToolSwitch(Struct, frozen=True):
    edit: str
    pattern: str
    hidden: bool


class AttemptChoice(Struct, frozen=True):
    """Which of a question's attempts the model is to read. See `view/attempts.py`."""

    edit: str
    first: int  # the turn of the first attempt
    turn: int
    prompt: str = ""  # if the edit asked for this attempt, the id of its prompt
    at: int = -1  # and the last event before that prompt


class EarlierEdit(Struct, frozen=True):
    """An edit that was made in an earlier session after the hand-off. It changes what recall finds there."""

    session: str
    revision: int  # of that session, once it had the edit
    turns: TurnRange
    at: int  # the last event in this session's log when it was made, by the clock


class Effects(Struct):
    undone: set[str] = set()  # edits, and compactions that are not ours
    dropped: dict[int, str] = {}  # turn -> edit
    rewrites: dict[str, Rewritten] = {}  # by message id
    pins: dict[str, Pinned] = {}  # by the id of the pin's first version
    cuts: dict[str, WantedCut] = {}  # by edit, oldest first
    redone_compactions: set[str] = set()  # summaries of ours whose text is the host's, and so holds no notes
    images: dict[str, ShrunkImages] = {}  # by edit
    substitutions: dict[Substitution, bool] = {}  # in the order that they apply, and whether each is in force
    tools: list[ToolSwitch] = []  # oldest first
    earlier_sessions: list[str] = []  # those that this one carries on, nearest first
    earlier_edits: list[EarlierEdit] = []
    choices: list[AttemptChoice] = []  # oldest first, undone retries included

    @property
    def replacements(self) -> Replacements:
        return Replacements(tuple(each for each, in_force in self.substitutions.items() if in_force))

    @property
    def vary_by_request(self) -> bool:
        """Whether requests can differ with no new edit: a pin may move, and a retry may fail."""
        return bool(self.choices) or any(pin.moves for pin in self.pins.values())

    def hidden_among(self, tools: Iterable[str]) -> list[str]:
        """The latest switch that matches a tool decides."""
        latest_first = self.tools[::-1]
        return [name for name in tools if next((s.hidden for s in latest_first if fnmatchcase(name, s.pattern)), False)]


class Edits(Protocol):
    """A session's edits, as the view needs them."""

    def effects(self) -> Effects: ...

    def before(self, seq: int) -> "Edits":
        """Those that were made before that event was logged. If that is all of them, this same object."""

    def places(self) -> list[int]:
        """For each edit, the log's last event when it was made."""

    def plan(self, edit: str) -> Plan: ...
