"""One open session: its log and its edits, kept up to date, and the one way to record an edit."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from msgspec.structs import replace

from dsh_shears.conversation.model import Visit
from dsh_shears.edits.edit import Edit, Snapshot
from dsh_shears.edits.history import History
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session import ancestry, choices, following
from dsh_shears.session.piloting import Autopilot, effective
from dsh_shears.store.flags import SOME_REVISION, Flag
from dsh_shears.store.store import AutopilotChoice, SessionRow, now
from dsh_shears.view.effects import EarlierEdit
from dsh_shears.view.layout import Layout, Reminder
from dsh_shears.view.measure import Measure
from dsh_shears.view.plan import Plan
from dsh_shears.view.view import View

if TYPE_CHECKING:
    from dsh_shears.session.workspace import Workspace

T = TypeVar("T")
P = ParamSpec("P")


class Session:
    def __init__(
        self, workspace: "Workspace", path: Path, visit: Visit | None = None, *, recovering: bool = False
    ) -> None:
        """It refuses to open if its edits are not all known, unless it is `recovering`."""
        self.workspace, self.host, self.store = workspace, workspace.host, workspace.store
        self.log = self.host.open(path, visit)
        self.id = self.log.header.id
        self.running: bool | None = None  # what the host says; None with no host to ask
        self.policy = self.host.default_policy  # until the running host has been asked for its own
        self.by = "cli"  # who the next edit is credited to
        self.edits: dict[str, Edit] = {}
        self.autopilot: AutopilotChoice | None = None
        self.revision = 0
        self.layout = self.host.layout(self.log)
        self._recovering = recovering
        self._epoch = self.log.epoch
        self._store_epoch = 0
        self._plans: dict[str, Plan] = {}
        self._sources: list[following.Source] = []  # as they were when it last followed them
        self._earlier_edits: list[EarlierEdit] = []
        self._reminded: Layout | None = None  # the layout into which the recorded reminders were read
        self._reminders = 0  # how often they have changed a request since
        self._state: object = None
        self._view: View | None = None
        self._measure: Measure | None = None
        self._results: dict[object, tuple[object, Any]] = {}
        self.refresh()

    def refresh(self) -> None:
        self.log.refresh()
        if self._epoch != self.log.epoch:
            self.layout, self._epoch = self.host.layout(self.log), self.log.epoch
        self.layout.update()
        try:
            self._read_edits()
            if self._recovering:
                handoffs = following.handoffs(self.workspace, self.edits.values())
                self._earlier_edits = following.earlier_edits(self.workspace, handoffs, self.log)
            elif not self.store.writing:
                self._follow()
        except ShearsError:
            if self.store.writing or self.revision or self._may_have_edits():
                raise
        if self._reminded is not self.layout and (self.revision or self.layout.made):
            self._reminded = self.layout
            for each in choices.recorded(self.workspace.audit, self.log, Reminder, self.log.last_seq):
                self.layout.reminders.setdefault(each.prompt, []).append(each)
        state = (self.history_state, self.log.tools, self.log.window)
        if state != self._state:
            self._state, self._view, self._measure = state, None, None

    def add_reminder(self, reminder: Reminder) -> None:
        """It takes the place of any earlier one for its prompt. That a prompt needs none is only remembered."""
        made = self.layout.reminders.setdefault(reminder.prompt, [])
        made.append(reminder)
        if any(each.quotes for each in made):
            choices.record(self.workspace.audit, self.log, reminder)
            self._reminders += 1
            self.refresh()

    def _read_edits(self) -> None:
        flags = self.store.flags
        flag = flags.get(self.id)  # first, since a flag gets its revision after the store does
        revision = self.store.revision(self.id)
        if not self._recovering:
            if not (revision or (flag and flag.revision)):
                revision = self._inherit()
            if not revision and self._log_has_drops() and not (flag and flag.required and flag.revision):
                with self.store.transaction():  # a flag with no store beside it would mean a damaged store
                    flags.set(self.id, flag := Flag(required=True, revision=SOME_REVISION))
            if flag and flag.required and flag.revision > revision:
                raise ShearsError("edits-lost", session=self.id, path=str(self.store.path))
        if self._store_epoch != self.store.epoch or revision < self.revision:
            self.edits, self._plans, self.autopilot, self.revision = {}, {}, None, 0
            self._store_epoch, self._state, self._sources = self.store.epoch, None, []
        if revision != self.revision:
            self.edits.update((edit.id, self._with_seq(edit)) for edit in self.store.edits(self.id, self.revision))
            self.autopilot = self.store.autopilot(self.id)
            self.revision = revision
            flags.restore([self._family_flag, self.id])

    def _with_seq(self, edit: Edit) -> Edit:
        """Format 1 kept only the time of an edit, and not its place in the log."""
        return edit if edit.at >= 0 else replace(edit, at=following.last_before(self.log, edit.time))

    def _follow(self) -> None:
        workspace = self.workspace
        if (sources := following.sources(workspace, self.log, self.edits)) == self._sources:
            return
        if following.copies(workspace, sources, self.edits, 0):
            with self.store.transaction():
                self._read_edits()
                copies = following.copies(workspace, sources, self.edits, max(0, self.log.last_seq))
                self.save(copies, {}, self.autopilot, required=True)
            self._read_edits()
        self._sources, self._earlier_edits = sources, following.earlier_edits(workspace, sources, self.log)

    @property
    def was_handed_off(self) -> bool:
        """It follows an earlier session, even once the hand-off is undone."""
        return any(source.handed_off for source in self._sources)

    def _may_have_edits(self) -> bool:
        """Told without the store: a session that has none can go on while the store cannot be read."""
        header = self.log.header
        names = [self.id, *[self._family_flag] * header.is_seeded]
        names += [header.parent_session] if header.origin == "subagent" and header.parent_session else []
        return any(map(self.store.flags.get, names)) or self._log_has_drops()

    def _log_has_drops(self) -> bool:
        return any(self.layout.muted.get(slot) for slot in self.log.surface)

    @property
    def _family_flag(self) -> str:
        return ancestry.family_flag(ancestry.family(self.log))

    def _inherit(self) -> int:
        """Give a fork its parent's edits, the first time that it is seen. Returns its revision."""
        if self.log.header.is_seeded and self.store.flags.get(self._family_flag):
            inherited = ancestry.inheritance(self.workspace, self.layout)
            with self.store.transaction():
                if not self.store.revision(self.id):
                    self.save(inherited.edits, inherited.plans, inherited.autopilot, required=bool(inherited.edits))
        return self.store.revision(self.id)

    @property
    def edit_state(self) -> tuple[object, ...]:
        """Changes with every edit and setting, and with all in the log but a plain new message."""
        log = self.log
        stored = self._store_epoch, self.revision, len(self._earlier_edits)
        return log.epoch, log.generation, len(log.unanswered), stored, self.workspace.settings

    @property
    def history_state(self) -> tuple[object, ...]:
        """Changes whenever the next request's messages may."""
        return self.edit_state, self.log.last_node, self._reminders

    @property
    def view(self) -> View:
        if self._view is None:
            self._plans = {edit: plan for edit, plan in self._plans.items() if edit not in self.layout.made}
            self._view = self.view_with()
        return self._view

    @property
    def measure(self) -> Measure:
        if self._measure is None:
            self._measure = Measure.of(self.view)
        return self._measure

    @property
    def answering(self) -> int | None:
        """The turn that is being answered. With no host to ask, any open turn may be."""
        return None if self.running is False else self.log.open_turn

    @property
    def now(self) -> Snapshot:
        view = self.view
        assert isinstance(view.edits, History)
        return Snapshot(view, self.measure, view.edits.edits, self.answering, self.notes_on)

    @property
    def piloting(self) -> Autopilot:
        return effective(self.workspace.settings, self.autopilot)

    @property
    def notes_on(self) -> bool:
        return self.workspace.settings.enabled and self.piloting.enabled and self.piloting.mode == "notes"

    def cached(self, operation: Callable[Concatenate["Session", P], T], /, *args: P.args, **options: P.kwargs) -> T:
        """The result of a read-only operation, once for each state of the session. No argument may alter it."""
        state = (self._state, self.running, self.log.open_turn, self.log.title, self.log.torn)
        if self._results.get(operation, (None,))[0] != state:
            self._results[operation] = state, operation(self, *args, **options)
        return cast(T, self._results[operation][1])

    def log_beside(self, name: str) -> tuple[Path, int, int]:
        """The path of a subagent's log, with the size and time by which to remember what was read of it."""
        path = self.host.locate(name, beside=self.log.path)
        stat = path.stat()
        return path, stat.st_size, stat.st_mtime_ns

    def require_idle(self) -> None:
        """For edits of the log. With no host to ask there is no need to wait: they are pending until the next step."""
        if self.running:
            raise ShearsError("busy")

    def view_with(self, new: Edit | None = None, plan: Plan | None = None, undos: Sequence[Edit] = ()) -> View:
        """The view once these are recorded."""
        plans, store, name = self._plans, self.store, self.id  # a view that held `self` would keep the session alive

        def plan_of(edit: str) -> Plan:
            if new and plan and edit == new.id:
                return plan
            if edit not in plans:
                plans[edit] = store.plan(name, edit)
            return plans[edit]

        edits = [*self.edits.values(), *map(self.signed, undos), new] if new else self.edits.values()
        view = View(self.layout, History(edits, plan_of, self._earlier_edits), self.workspace.settings)
        view.offers_fold = view.settings.enabled and self.piloting.enabled and not view.hides_fold
        return view

    def signed(self, edit: Edit) -> Edit:
        """A planned edit with its id, its author and its place in the history."""
        name = ""
        while not name or name in self.edits or name in self.layout.made:
            # Letters and digits alternate, so every id costs a stub the same tokens. The host's edits start with c.
            name = "".join("abdef"[byte % 5] + str(byte // 5 % 10) for byte in os.urandom(3))
        stamp = self.store.stamp if self.store.writing else self.revision + 1
        return replace(edit, id=name, by=self.by, time=now(), stamp=stamp, at=self.log.last_seq, inherited=False)

    @contextmanager
    def editing(self, dry: bool) -> Iterator[None]:
        """Plan and record inside this, so that no other process edits in between."""
        self.workspace.require_editable()
        self.refresh()
        with nullcontext() if dry else self.store.transaction():
            self.refresh()
            if not dry and self.log.is_compacting(now()):
                raise ShearsError("busy", "compacting")
            yield
        self.refresh()

    def record(self, edits: Sequence[Edit], plans: Mapping[str, Plan]) -> None:
        """Call inside a transaction of the store."""
        self.save([*self._newly_stale(), *edits], plans, self.autopilot, required=True)

    def _newly_stale(self) -> list[Edit]:
        """The waiting edits whose range has changed, marked so."""
        view = self.view
        return [replace(self.edits[edit], stale=True) for edit in view.misfits if not view.effects.cuts[edit].served]

    def set_autopilot(self, choice: AutopilotChoice | None) -> None:
        with self.editing(dry=False):
            self.save([], {}, choice, required=self.view.needs_engine)
        self.tidy()

    def save(
        self, edits: Sequence[Edit], plans: Mapping[str, Plan], autopilot: AutopilotChoice | None, *, required: bool
    ) -> None:
        """The flag is set before the change is stored. Only `tidy` clears it and gives it the new revision."""
        self.store.flags.restore([self._family_flag])
        self.store.flags.set(self.id, Flag(required, self.revision))
        row = SessionRow(
            id=self.id, autopilot=autopilot, family=ancestry.family(self.log), log=self.log.path, title=self.log.title
        )
        self.store.save(row, edits, plans, self.log.neighbours())

    def tidy(self) -> None:
        """Mark stale what no longer fits, and bring the flag up to date.

        Leaving both undone is safe, so a failure here is no failure of the edit before it.
        """
        with suppress(ShearsError):
            if not self.workspace.settings.enabled:
                return
            # An edit can come before the first message, which names the family.
            family_unknown = self.revision and self.id not in self.store.relatives(ancestry.family(self.log))
            if family_unknown or self._newly_stale():
                with self.store.transaction():
                    self.refresh()
                    self.record([], {})
                self.refresh()
            if self.store.flags.get(self.id) not in (None, self._flag()):
                with self.store.transaction():
                    self.refresh()
                    self.store.flags.set(self.id, self._flag())

    def _flag(self) -> Flag:
        return Flag(self.view.needs_engine, self.revision)
