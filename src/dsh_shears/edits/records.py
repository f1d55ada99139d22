"""What the store keeps of an edit. Changing a field here changes the store's format."""

from msgspec import Struct, structs

from dsh_shears.condense.notes import Note
from dsh_shears.context.item import Key
from dsh_shears.log.model import Usage

OVERLAY_KINDS = ("drop", "rewrite", "pin")
LOG_KINDS = ("omit", "trim", "summarize", "shrink")
REOPEN = "reopen"  # the undo of a compaction or pruning that is not ours; `target` names it


class Fold(Struct):
    """One range that becomes a checkpoint."""

    op: str  # omit, trim or summarize
    covers: list[Key]  # groups
    at: Key  # the text takes this one's place
    blocks: list[str]


class Plan(Struct, omit_defaults=True):
    """What an edit writes to the host's log. It applies whole or not at all."""

    folds: list[Fold] = []
    stubs: list[tuple[Key, str]] = []

    def keys(self) -> set[Key]:
        return {key for fold in self.folds for key in fold.covers} | {key for key, _ in self.stubs}


class Edit(Struct, omit_defaults=True):
    """An edit is never deleted: undo sets `ended`. So the edits of any past moment are known, which forks need."""

    id: str
    kind: str
    by: str
    created: int = 0  # milliseconds since the epoch; no two changes to a session share one
    ended: int | None = None
    turns: list[int] = []  # every turn of a drop; else the first and the last; a pin follows its turn
    lifted: dict[int, int] = {}  # drop: turn -> when it was undropped
    target: str = ""  # rewrite: the message. pin: the first version's id
    text: str = ""  # rewrite, pin
    source: tuple[int, str] | None = None  # pin: the turn and message that its text came from
    ranges: int = 0
    covered: int = 0  # groups in its plan
    notes: dict[int, list[Note]] = {}  # by range
    withheld: list[Key] = []  # tool output that the user omitted from a summary
    route: tuple[str, str] | None = None
    usage: Usage | None = None
    tokens: tuple[int, int] | None = None  # before and after
    stale: bool = False  # its range changed before it reached the log
    served: bool = False  # while it was pending, the host summarized history with it applied
    inherited: bool = False

    def as_of(self, time: int) -> "Edit":
        return structs.replace(
            self,
            ended=self.ended if self.ended is not None and self.ended <= time else None,
            lifted={turn: at for turn, at in self.lifted.items() if at <= time},
        )

    @property
    def dropped(self) -> list[int]:
        return [turn for turn in self.turns if turn not in self.lifted]


class AutopilotChoice(Struct):
    """A session's own autopilot settings."""

    enabled: bool
    threshold: str | None = None
    target: str | None = None


def as_of(edits: list[Edit], time: int) -> list[Edit]:
    return [edit.as_of(time) for edit in edits if edit.created <= time]


def spans(turns: list[int]) -> list[tuple[int, int]]:
    """[1, 2, 3, 7] gives [(1, 3), (7, 7)]."""
    found: list[tuple[int, int]] = []
    for turn in sorted(turns):
        if found and turn <= found[-1][1] + 1:
            found[-1] = (found[-1][0], turn)
        else:
            found.append((turn, turn))
    return found


def name_turns(turns: list[tuple[int, int]]) -> str:
    listed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in turns)
    return f"turn {listed}" if listed.isdigit() else f"turns {listed}"
