"""What every kind of edit has: a request that plans it, and an entry that the history keeps of it."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Struct, field

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import ModelCall, Usage
from dsh_shears.conversation.turns import TurnRange
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase
from dsh_shears.params.declare import Arg, Params
from dsh_shears.view import ranges
from dsh_shears.view.effects import Effects
from dsh_shears.view.measure import Measure
from dsh_shears.view.plan import Plan
from dsh_shears.view.unlocked import Unlocked
from dsh_shears.view.view import View

EditState = Literal["active", "pending", "superseded", "undone", "stale", "never-applied", "off"]
UNASKED = ("autopilot", "model")  # who makes edits that the user did not ask for
Cautions = dict[str, Phrase]  # by code


class Status(Struct, frozen=True):
    state: EditState
    under: str | None = None  # the later edit that supersedes it

    @property
    def undoable(self) -> bool:
        return self.state in ("active", "pending")


def active_unless(under: str | None) -> Status:
    return Status("superseded", under) if under else Status("active")


class Snapshot(Struct, frozen=True):
    """A session at one moment. It is all that a planner sees."""

    view: View
    measure: Measure
    edits: Mapping[str, "Edit"]  # by id, oldest first
    answering: int | None = None  # the turn that is being answered
    notes_on: bool = False  # autopilot is set to have the model write notes
    unlocked: Unlocked = nullcontext  # only for a plan that will not be recorded

    def live(self) -> list["Edit"]:
        """The edits that were not undone."""
        return [edit for edit in self.edits.values() if edit.id not in self.view.undone]


class Fork(Struct):
    """What a fork shares with its parent, and what it has inherited so far."""

    seq: int  # the last event
    turn: int  # the last turn
    messages: set[str]  # by id
    view: View
    left_behind: set[str] = set()  # the parent's edits that it does not get
    diverged: set[int] = set()  # turns that it reads, and in whose place the parent reads one that the fork lacks


class Details(Struct, kw_only=True):
    """The part of a row of the history that depends on the kind of edit."""

    originals: int = 0  # messages that it stands for
    route: str | None = None  # provider/model, when a model wrote it
    usage: Usage | None = None
    settled: bool = False  # a drop that is written to the log as well
    partial: bool = False  # only some of it reached the log: `landed` of `planned` messages
    landed: int = 0
    planned: int = 0
    error: str | None = None


class Change(Struct):
    """An edit that is planned but not recorded."""

    kind: str
    subject: Phrase
    edit: "Edit | None"  # None if things already are as asked
    plan: Plan | None = None
    cautions: Cautions = {}
    undos: list["Edit"] = []  # recorded with it, and before it
    removed: list[Item] = []  # what the model will no longer read whole
    must_shrink: bool = False
    target: int | None = None  # the size that it should bring the request under
    talk_kept: float | None = None  # by its digest
    in_log: bool = False  # it has the host write to its log
    calls_model: bool = False  # a request follows at once
    stops_work: list[int] = []  # the turns whose subagents and jobs it stops
    pack: bool = False  # save a copy of what it removes


class Edit(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """One entry of a session's history. Entries are only ever added, so the edits of any past moment are known.

    A subclass's tag and fields are part of the store's format. The fields below are filled in when it is recorded.
    """

    IN_LOG: ClassVar[bool] = False  # it has a plan, which the host writes to its log
    LAPSES_AS: ClassVar[str] = ""  # if it would lapse without the plugin, what `shears uninstall` counts it among
    FOLLOWS_HANDOFF: ClassVar[bool] = False  # it also reaches the sessions that were handed off before it was made

    id: str = ""
    by: str = ""  # cli, panel, command, autopilot, model, import; or host or unknown, for what is only logged
    time: int = 0  # by the wall clock, to show to people
    stamp: int = 0  # grows with each change to the store, whatever the clock does
    at: int = -1  # the last event in the log when it was made
    tokens: tuple[int, int] | None = None  # before and after
    inherited: bool = False
    redoes: str = ""  # the undone edit that it makes again

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def undoes(self) -> str:
        """The entry that it takes back, if it is an undo."""
        return ""

    @abstractmethod
    def affect(self, effects: Effects) -> None:
        """Add its effect to those of the earlier edits. It is not called once the edit is undone."""

    @abstractmethod
    def inherit(self, fork: Fork) -> "Self | tuple[Self, Plan] | None":
        """What a fork gets of it. That is never anything from after the fork point."""

    @abstractmethod
    def status(self, now: Snapshot) -> Status:
        """Its state, given that it was not undone and that edits are switched on."""

    @abstractmethod
    def again(self, now: Snapshot, then: View) -> Change:
        """Plan it anew after an undo. `then` is the view just before that undo."""

    @abstractmethod
    def subject(self) -> Phrase:
        """What it is about, such as "turns 5-7"."""

    def extent(self) -> TurnRange | None:
        """The first and last turn that it concerns, if it concerns any in particular."""
        return None

    def rules(self, effects: Effects) -> list[TurnRange]:
        """A row of `shears rules` for each part of it that is in force, and would lapse without the plugin."""
        return [self.extent() or (0, 0)] if self.LAPSES_AS and self.id not in effects.undone else []

    def handed_on(self, effects: Effects) -> Self | None:
        """What a new session that carries this one on takes along of it."""
        return None

    def for_subagent(self) -> Self | None:
        """What each subagent of the session gets of it."""
        return None

    def recalled_turns(self, plan_of: Callable[[str], Plan]) -> TurnRange | None:
        """The turns in which it may change what recall finds."""
        return self.extent()

    def affect_undone(self, effects: Effects) -> None:
        """Called in the place of `affect` once the edit is undone."""

    def undo_cautions(self, now: Snapshot) -> Cautions:
        """What an undo of it will not take back."""
        return {}

    def paid_call(self) -> ModelCall | None:
        """The call that a model wrote its text in."""
        return None

    def words(self, view: View) -> str:
        """The text that it puts before the model, as that would read it."""
        return ""

    def originals(self, view: View) -> list[Item]:
        """The logged messages that it is about."""
        return []

    def details(self, view: View, status: Status) -> Details:
        return Details(originals=len(self.originals(view)))

    def items(self, view: View) -> list[Item]:
        """The checkpoints and stubs that it put in the log, or will."""
        return []


class WholeSessionEdit(Edit, frozen=True, kw_only=True):
    """It concerns no turn in particular, so no checkpoint covers it and a fork gets all of it."""

    def inherit(self, fork: Fork) -> Self:
        return self

    def status(self, now: Snapshot) -> Status:
        return Status("active")

    def again(self, now: Snapshot, then: View) -> Change:
        return Change(self.kind, self.subject(), self)


class Request(Params, frozen=True, kw_only=True):
    """The parameters of an edit, and its planner."""

    COMMAND: ClassVar[str] = ""  # its name as a command, if it has one
    EXPORTS: ClassVar[bool] = False  # whether the CLI offers to save a copy of what it removes
    AUDITED: ClassVar[bool] = True  # whether a dry run of it is noted in the audit trail

    dry: bool = False

    @abstractmethod
    def plan(self, now: Snapshot) -> Change: ...


class RangeRequest(Request, frozen=True, kw_only=True):
    """An edit of some turns in a row, which are named by their numbers or by their topic."""

    EXPORTS = True

    first: Annotated[int | None, Arg("N")] = field(default=None, name="from")
    last: Annotated[int | None, Arg("M", needs="first")] = field(default=None, name="to")
    topic: int | None = None

    def named_turns(self, view: View) -> range:
        """Empty if it names none."""
        if self.topic is None:
            return range(0) if self.first is None else ranges.check_turns(view, self.first, self.last)
        from dsh_shears.view.topics import topics_of  # late: every command loads this module

        topics = dict(enumerate(topics_of(view), 1))
        if self.topic not in topics:
            raise ShearsError("invalid-range", "topic", topic=self.topic, topics=len(topics))
        return range(topics[self.topic].first, topics[self.topic].last + 1)


def logged(view: View, *, turns: Iterable[int] = (), message: str | None = None) -> list[Item]:
    """The messages of these turns, or with this id, as they were logged."""
    wanted = set(turns)
    nodes = (node for node in view.log.nodes.values() if node.turn in wanted or node.id == message)
    return [view.layout.item(node.seq) for node in nodes if not node.replaces and node.role != "system"]
