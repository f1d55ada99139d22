"""Undo and redo, of our edits and of every compaction and pruning in the log, whoever made it."""

from collections.abc import Iterable

from msgspec.structs import replace

from dsh_shears.conversation.item import Op
from dsh_shears.conversation.model import Compaction
from dsh_shears.conversation.protection import extent
from dsh_shears.conversation.turns import TurnRange
from dsh_shears.edits.cut import LogEdit
from dsh_shears.edits.edit import UNASKED, Change, Details, Edit, Request, Snapshot, Status
from dsh_shears.edits.history import History, Undo
from dsh_shears.edits.omit import Omit
from dsh_shears.edits.retry import AttemptEdit
from dsh_shears.edits.shrink import Shrink
from dsh_shears.edits.summarize import Summarize, without_folds
from dsh_shears.edits.trim import Trim
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.params.declare import EditId
from dsh_shears.view.view import View

_REMADE_AS = {"omit": Omit, "trim": Trim, "shrink": Shrink, "prune": Shrink}


class LogOnlyEdit(LogEdit, frozen=True, kw_only=True):
    """What is in the log and not in the store: the host's, another plugin's, or ours from another home."""

    op: Op
    asked: bool = False  # the user ran a command for it
    error: str = ""

    @property
    def kind(self) -> str:
        return self.op

    def status(self, now: Snapshot) -> Status:
        return super().status(now) if self.id in now.view.landed else Status("never-applied")

    def again(self, now: Snapshot, then: View) -> Change:
        return _REMADE_AS.get(self.op, Summarize)(id=self.id, route=self.route).again(now, then)

    def subject(self) -> Phrase:
        """A compaction that failed covers no turns."""
        return super().subject() if self.extent() else phrase("subject.whole-session")

    def details(self, view: View, status: Status) -> Details:
        return replace(super().details(view, status), error=view.text(self.error) or None)

    def extent(self) -> TurnRange | None:
        return self.turns if self.turns[0] else None

    def words(self, view: View) -> str:
        return super().words(view) if self.id in view.landed else ""


def _found(view: View, name: str, compaction: Compaction | None) -> LogOnlyEdit:
    if name in view.landed:
        items, seq = view.layout.made[name], view.layout.landed[name]
        found = LogOnlyEdit(id=name, op=items[0].op, turns=extent(items), at=seq, time=view.log.nodes[seq].time)
    else:
        assert compaction
        found = LogOnlyEdit(id=name, op="compaction", at=compaction.seq, time=compaction.time)
    found = replace(found, by="unknown", inherited=found.at <= view.log.inherited_seq)
    if compaction is None:
        return found
    # The log names no author. The host compacts on its own command, and by itself inside a turn.
    automatic = compaction.turn is not None and not compaction.command
    return replace(
        found,
        by="host" if compaction.command == "compact" or automatic else "unknown",
        asked=bool(compaction.command),
        route=(compaction.provider, compaction.model) if compaction.model else None,
        usage=compaction.usage,
        error=compaction.error,
    )


def entries(now: Snapshot) -> list[Edit]:
    """The history as people see it, newest first by the log."""
    view = now.view
    compactions = {f"c{each.checkpoint or each.seq}": each for each in view.log.compactions}
    failed = {name for name, each in compactions.items() if each.checkpoint is None}
    found = [_found(view, name, compactions.get(name)) for name in (view.landed | failed) - now.edits.keys()]
    ours = [edit for edit in now.edits.values() if not edit.undoes]
    return sorted([*found, *ours], key=lambda edit: (edit.at, edit.stamp), reverse=True)


def find(now: Snapshot, name: str) -> Edit:
    for entry in entries(now):
        if entry.id == name:
            return entry
    raise ShearsError("edit-not-found", id=name)


def status(now: Snapshot, edit: Edit) -> Status:
    view = now.view
    if not (view.settings.enabled or edit.id in view.landed or isinstance(edit, LogOnlyEdit)):
        return Status("undone" if edit.id in view.edits.effects().undone else "off")
    return Status("undone") if edit.id in view.undone else edit.status(now)


def named(edit: Edit) -> Phrase:
    return phrase("subject.named", kind=phrase(f"kind.{edit.kind}"), id=edit.id, subject=edit.subject())


def _latest(now: Snapshot) -> Edit | None:
    """The last thing that the user did; or the automatic cut that covers it; or else the latest automatic cut.

    What the user took away with another plugin is left to that plugin.
    """
    automatic = None
    for entry in entries(now):
        state = status(now, entry)
        if entry.id in now.view.layout.sealed or not (state.undoable or state.under):
            continue
        if entry.asked if isinstance(entry, LogOnlyEdit) else entry.by not in UNASKED:
            while state.under and state.under not in now.view.layout.sealed:
                entry = find(now, state.under)
                state = status(now, entry)
            if state.undoable:
                return entry
        elif state.undoable and entry.IN_LOG:
            automatic = automatic or entry
    return automatic


class UndoRequest(Request, frozen=True, kw_only=True):
    COMMAND = "undo"

    id: EditId = None

    def plan(self, now: Snapshot) -> Change:
        entry = _latest(now) if self.id is None else find(now, self.id)
        if entry is None:
            raise ShearsError("nothing-to-do", "undo")
        state = status(now, entry)
        if state.under:
            raise ShearsError("covered", "edit", id=entry.id, checkpoint=state.under)
        if not state.undoable:
            raise ShearsError("nothing-to-do", "state", id=entry.id, state=phrase(f"state.{state.state}"))
        undo = Undo(target=entry.id)
        _, undos = without_folds(now, [entry.turn] if isinstance(entry, AttemptEdit) and entry.turn else [])
        return Change("undo", named(entry), undo, cautions=entry.undo_cautions(now), undos=undos, in_log=entry.IN_LOG)


def redoable(now: Snapshot) -> list[Undo]:
    """The undos that no redo has answered, newest first. Last come those that only the log shows, with no id."""
    view, redone = now.view, {edit.redoes for edit in now.edits.values()}
    undos = [edit for edit in now.edits.values() if isinstance(edit, Undo)]
    earliest = {undo.target: undo for undo in reversed(undos)}  # two homes may have undone the same edit
    unrecorded = view.landed - view.on_top - view.buried.keys() - view.undone - earliest.keys()
    found = [undo for undo in reversed(undos) if undo is earliest[undo.target]]
    found += [_undo_in_log(now, name) for name in sorted(unrecorded, key=view.layout.landed.__getitem__)]
    return [undo for undo in found if undo.target not in redone and not undo.inherited]


def _undo_in_log(now: Snapshot, name: str) -> Undo:
    """For a log that is newer than the store. It is placed just after the edit, since we know of nothing in between."""
    layout = now.view.layout
    at = max(seq for seq, items in layout.replacements.items() if any(item.edit == name for item in items))
    earlier = [now.edits[name]] if name in now.edits else [e for e in now.edits.values() if e.at < layout.landed[name]]
    stamp = max((edit.stamp for edit in earlier), default=0) + 1
    inherited = name not in now.edits and at <= layout.log.inherited_seq
    return Undo(target=name, at=at, stamp=stamp, inherited=inherited)


def view_before(undo: Undo, edits: Iterable[Edit], view: View) -> View:
    earlier = History((edit for edit in edits if edit.stamp < undo.stamp), view.edits.plan, view.effects.earlier_edits)
    return View(view.layout, earlier, view.settings, through=undo.at)


class RedoRequest(Request, frozen=True, kw_only=True):
    COMMAND = "redo"

    id: EditId = None

    def plan(self, now: Snapshot) -> Change:
        for undo in redoable(now):
            if self.id in (None, undo.target):
                entry = find(now, undo.target)
                change = entry.again(now, view_before(undo, now.edits.values(), now.view))
                if change.edit:
                    change.edit = replace(change.edit, redoes=entry.id)
                    change.kind, change.subject, change.must_shrink = "redo", named(entry), False
                    return change
        raise ShearsError("nothing-to-do", "redo")
