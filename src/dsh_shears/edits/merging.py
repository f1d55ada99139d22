"""Merge an exported history into a session's own, so that the edits of both homes reach the model.

Each home made its checkpoints without the other's edits. So a plan may no longer fit, and a checkpoint may tell of a
turn that the other home dropped or rewrote. Omits, stubs and unedited digests need no model: they are taken back and
planned again over the merged history. A summary keeps its text, and what clashes with it is named as lost.
"""

from collections.abc import Callable, Container, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.condense.digest import Size
from dsh_shears.condense.notes import Note
from dsh_shears.conversation.item import Item, Key, Op
from dsh_shears.conversation.protection import standing
from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.edits import undo
from dsh_shears.edits.cut import LogEdit, Said, talk
from dsh_shears.edits.edit import Edit, Snapshot
from dsh_shears.edits.history import History, Undo
from dsh_shears.edits.omit import Omit
from dsh_shears.edits.retry import Choose
from dsh_shears.edits.shrink import Shrink
from dsh_shears.edits.summarize import Summarize
from dsh_shears.edits.trim import Trim
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.view import ranges, sources, trimming
from dsh_shears.view.layout import beneath, seq_range, walk
from dsh_shears.view.plan import Plan, PlannedRange
from dsh_shears.view.refit import items_between, stubs_for
from dsh_shears.view.view import View

BY = "import"


class Range(Struct):
    """One range of a cut, by the seqs of its first and last original message."""

    cut: LogEdit
    fold: PlannedRange
    notes: list[Note]
    first: int
    last: int

    @property
    def texts(self) -> list[str]:
        """Its own text, and then any tool output that it keeps word for word."""
        return self.fold.blocks[: len(self.fold.blocks) - len(self.notes)]

    def holds(self, first: int, last: int) -> bool:
        return self.first <= first and last <= self.last

    def is_crossed_by(self, pieces: Sequence[Item]) -> bool:
        """Whether that checkpoint lies partly inside the range and partly outside."""
        first, last = seq_range(pieces)
        return first <= self.last and last >= self.first and not self.holds(first, last)


class OtherHome(Struct):
    """The history that is imported."""

    edits: Mapping[str, Edit]
    plans: Mapping[str, Plan]
    last_seq: int  # where its log ended


class Merge:
    """Works it out and records nothing. The entries that it adds of its own get stamps above `revision`."""

    def __init__(
        self, ours: Snapshot, other: OtherHome, new: Sequence[Edit], revision: int, signed: Callable[[Edit], Edit]
    ) -> None:
        """`new` has the other home's entries that we lack, each with its place in our log."""
        self._ours, self._other, self._signed, self.revision = ours, other, signed, revision
        self.edits = {**ours.edits, **{edit.id: edit for edit in new}}
        for name, edit in other.edits.items():  # whether a cut is stale, each home says for itself
            if isinstance(edit, LogEdit) and edit.served:
                self.edits[name] = replace(self.edits[name], served=True)
        self.plans = {name: plan for name, plan in other.plans.items() if name not in ours.edits}
        self.cautions: dict[str, Phrase] = {}
        self.lost: list[Phrase] = []
        self._remade: dict[str, str] = {}  # for each cut that was planned again, the one that it stands for
        self._named: dict[str, Edit] = {}
        self.view = self._view_of(self.edits)
        if self.news:
            self._named = {edit.id: edit for edit in undo.entries(self._now)}
            self._block_outdated_redos()
            self._plan_again(self._take_back_clashes())
            self._report_covered_edits()

    @property
    def news(self) -> list[Edit]:
        """The entries to store."""
        return [edit for edit in self.edits.values() if edit != self._ours.edits.get(edit.id)]

    @property
    def _now(self) -> Snapshot:
        return Snapshot(view=self.view, measure=self._ours.measure, edits=self._history(self.edits).edits)

    def _history(self, edits: Mapping[str, Edit]) -> History:
        stored, earlier = self._ours.view.edits.plan, self._ours.view.effects.earlier_edits
        return History(edits.values(), lambda name: self.plans.get(name) or stored(name), earlier)

    def _view_of(self, edits: Mapping[str, Edit], through: int | None = None) -> View:
        return View(self._ours.view.layout, self._history(edits), self._ours.view.settings, through)

    def _home_of(self, cut: str) -> Mapping[str, Edit]:
        """The history that a cut was made with.

        The log does not say where the host compacted: we take it to be there before the export, and here after it.
        Any other cut that neither home has an entry for gets the merged history, with which it cannot clash.
        """
        cut = self._remade.get(cut, cut)
        if cut in self._ours.edits:
            return self._ours.edits
        if cut in self._other.edits:
            return self._other.edits
        layout = self._ours.view.layout
        if layout.made[cut][0].op != "compaction":
            return self.edits
        return self._other.edits if layout.landed[cut] <= self._other.last_seq else self._ours.edits

    def _add(self, edit: Edit, plan: Plan | None = None) -> str:
        name = ""
        while not name or name in self.edits:
            name = (edit := self._signed(edit)).id
        self.revision += 1
        self.edits[name] = replace(edit, by=BY, stamp=self.revision)
        if plan:
            self.plans[name] = plan
        self.view = self._view_of(self.edits)
        return name

    def _undo_for_good(self, cut: str) -> str:
        """An undo that counts as its own redo leaves nothing to redo."""
        return self._add(Undo(target=cut, redoes=cut))

    def _name(self, name: str) -> Phrase:
        edit = self._named.get(self._remade.get(name, name)) or self.edits[name]
        return phrase("import.undo-of", edit=self._name(edit.undoes)) if edit.undoes else undo.named(edit)

    def _warn(self, code: str, names: list[str]) -> None:
        if names:
            self.cautions[code] = phrase(f"caution.{code}", edits=list(map(self._name, dict.fromkeys(names))))

    def _note_clash(self, name: str, other: str) -> None:
        if (words := phrase("import.clash", edit=self._name(name), other=self._name(other))) not in self.lost:
            self.lost.append(words)

    def _block_outdated_redos(self) -> None:
        """A redo uses the old text, so it must not bring back what the other home had edited by then."""
        outdated, in_log = [], []
        for each in undo.redoable(self._now):
            if isinstance(self._named.get(each.target), LogEdit):
                histories = self.edits, self._home_of(each.target)
                then, at_home = (undo.view_before(each, edits.values(), self.view) for edits in histories)
                told = [item for item in then.items if item.edit == each.target and not (item.is_omit or item.is_stub)]
                if talk(then, told) != talk(at_home, told):
                    outdated.append(each.target)
                elif not each.id and each.target in self._other.edits.keys() - self._ours.edits.keys():
                    in_log.append(each.target)
        for name in outdated:
            self._undo_for_good(name)
        self._warn("no-redo", outdated)
        self._warn("undone-in-log", in_log)

    def _ranges(self, name: str) -> list[Range]:
        cut, view = self.edits[name], self.view
        assert isinstance(cut, LogEdit)
        end = next(reversed(view.log.nodes)), len(view.log.turns)
        return [
            Range(cut, fold, cut.notes.get(index, []), *cut.seqs_of(fold, view, *end))
            for index, fold in enumerate(view.edits.plan(name).folds)
        ]

    def _take_back_clashes(self) -> dict[str, str]:
        """Digests go first, since an omit that one was in the way of then fits as it is. Returns each cut's undo."""
        taken: dict[str, str] = {}
        ours, theirs = self._ours.view, self._view_of(self._other.edits)
        exported = self._view_of(self._other.edits, through=self._other.last_seq)
        served = {name for view in (ours, exported) for name in view.misfits if view.effects.cuts[name].served}
        while True:
            misfits = [name for name in self.view.misfits if name not in served]
            wanted = [each for name in (*misfits, *taken) for each in self._ranges(name)]
            digests = [
                pieces[0].edit
                for pieces in _checkpoints(self.view, self.view.items, through=("trim", "omit"))
                if pieces[0].is_digest and pieces[0].edit in self.edits.keys() - self.view.undone
                if any(each.is_crossed_by(pieces) for each in wanted)
                or self._is_outdated(pieces, ours if pieces[0].edit in self._ours.edits else theirs)
            ]
            if not (digests or misfits):
                return taken
            taken |= {name: self._undo_for_good(name) for name in dict.fromkeys(digests or misfits)}

    def _is_outdated(self, digest: list[Item], at_home: View) -> bool:
        """It tells of other talk than there is now, or quotes a summary that the other home has undone."""
        if at_home.effects == self.view.effects:
            return False
        quoted = {each[0].edit for each in _checkpoints(at_home, digest, ("trim",)) if each[0].is_summary}
        return talk(self.view, digest) != talk(at_home, digest) or bool(quoted & self.view.undone - at_home.undone)

    def _plan_again(self, taken: dict[str, str]) -> None:
        """Omits first, since the others are made around them. A digest takes in the smaller ones that it holds."""
        every = [each for name in sorted(taken, key=lambda name: self.edits[name].stamp) for each in self._ranges(name)]
        omits, summaries, digests = ([r for r in every if r.fold.op == op] for op in ("omit", "summarize", "trim"))
        lost = set()
        for each in (*omits, *summaries, *sorted(digests, key=lambda each: each.first - each.last)):
            crossing = [pieces for pieces in _checkpoints(self.view, self.view.items) if each.is_crossed_by(pieces)]
            skips = {*each.fold.skips, *(seq_range(pieces)[0] for pieces in crossing)}
            items = items_between(self.view, each.first, each.last, skips)
            items = [] if all(map(standing, items)) else items
            in_the_way = [pieces[0] for pieces in crossing if pieces[0].is_summary]
            if each.fold.is_omit:
                if not all(item.is_omit or standing(item) for item in items):
                    self._remake(each, Omit(), items, each.texts)
            elif each.fold.op == "summarize":
                in_the_way = [pieces[0] for pieces in crossing] or self._new_omits(each, items)
                if items and not in_the_way:
                    notes = list(dict.fromkeys([*each.notes, *sources.carried_notes(self.view, items)]))
                    self._remake(each, Summarize(route=each.cut.route), items, each.texts, notes)
            elif items:
                self._digest(each, items, [other for other in digests if each.holds(other.first, other.last)])
                in_the_way = []
            beside = self._history(self._home_of(each.cut.id)).effects().cuts  # one of these covered it at home too
            for item in in_the_way:
                if self._remade.get(item.edit, item.edit) not in beside:
                    self._note_clash(each.cut.id, item.edit)
                    lost.add(each.cut.id)
        for name in taken:
            stubs, outputs = stubs_for(self.view, self.view.edits.plan(name).stubs)
            if stubs:
                self._add_again(name, Shrink(), Plan(stubs=stubs), outputs)
        # It is only stale here. An undo would travel back with the next export, and end it in its own home too.
        for name in lost - self.view.landed:
            self.edits[name] = replace(self.edits[name], stale=True)
            del self.edits[taken[name]]
        self.view = self._view_of(self.edits)
        self._warn("remade", [name for name in taken if name not in lost])

    def _new_omits(self, each: Range, items: list[Item]) -> list[Item]:
        """The omits among the items of turns that the summary tells of."""
        earlier = {name: edit for name, edit in self._home_of(each.cut.id).items() if edit.stamp < each.cut.stamp}
        then = self._view_of(earlier, through=each.cut.at)
        told = {seq for seq, _ in talk(then, then.items)}
        omits = (
            pieces
            for pieces in _checkpoints(self.view, items, ("trim", "summarize", "compaction"))
            if pieces[0].is_omit
        )
        return [pieces[0] for pieces in omits if any(item.origin in told for item in beneath(pieces))]

    def _digest(self, each: Range, items: list[Item], held: list[Range]) -> None:
        """With about the size of the old one, and the notes and options of all that it holds."""
        view = self.view
        carried = sources.carried_notes(view, items)
        notes = list(dict.fromkeys([*carried, *(note for other in held for note in other.notes)]))
        inside = {item.key for item in beneath(items)} - view.withheld
        withheld = sorted({key for other in held for key in other.cut.withheld} & inside, key=str)
        if (
            all(item.is_digest or item.is_omit or standing(item) for item in items)
            and notes == carried
            and not withheld
        ):
            return
        keeps_output = len(each.texts) > 1
        size = Size(text_tokens(each.fold.blocks[0]) + trimming.SMALL_DIGEST, text_tokens)
        text = trimming.digest_of(view, items, size, tool_output=not (withheld or keeps_output)).text
        output = trimming.kept_output(view, items) if keeps_output else ""
        if text or output or notes:
            self._remake(each, Trim(withheld=withheld), items, list(filter(None, [text, output])), notes)

    def _remake(
        self, old: Range, new: LogEdit, items: list[Item], texts: list[str], notes: Sequence[Note] = ()
    ) -> None:
        inside = {item.key for item in beneath(items)}
        withheld = new.withheld or [key for key in old.cut.withheld if key in inside]
        new = replace(new, notes={0: list(notes)} if notes else {}, withheld=withheld)
        blocks = [*texts, *trimming.note_blocks(self.view, notes)]
        self._add_again(old.cut.id, new, Plan([ranges.fold(self.view, items, old.fold.op, blocks)]), items)

    def _add_again(self, old: str, new: LogEdit, plan: Plan, items: list[Item]) -> None:
        self._remade[self._add(replace(new.covering(plan, items), redoes=old), plan)] = old

    def _report_covered_edits(self) -> None:
        """The other home's edits beneath a summary are lost. Beneath an omit, the model reads nothing either way."""
        omitted = []
        for pieces in list(_checkpoints(self.view, self.view.items, through=("trim",))):
            top, covers = pieces[0], [item for piece in pieces for item in piece.covers]
            if top.is_digest or top.edit in self.view.undone:
                continue
            home = self._home_of(top.edit)
            at_home = self._view_of(home)
            old, new = set(talk(at_home, covers)), set(talk(self.view, covers))
            if top.is_omit:
                omitted += self._causes(home, covers, new - old)
            elif old != new:
                for name in self._causes(home, covers, old ^ new):
                    self._note_clash(name, top.edit)
                self._keep_attempts(at_home, covers)
        self._warn("omitted", omitted)

    def _causes(self, home: Mapping[str, Edit], items: list[Item], changed: set[Said]) -> list[str]:
        """The entries, unknown to that home, that last changed what these messages say."""
        if not changed:
            return []
        edits, before = dict(home), set(talk(self._view_of(home), items))
        latest: dict[int, str] = {}
        for edit in self._history(self.edits).edits.values():
            if edit.id not in home:
                edits[edit.id] = edit
                after = set(talk(self._view_of(edits), items))
                latest |= {seq: edit.id for seq, _ in before ^ after}
                before = after
        return [latest[seq] for seq in sorted({seq for seq, _ in changed}) if seq in latest]

    def _keep_attempts(self, at_home: View, covers: list[Item]) -> None:
        """A summary holds the attempt that was chosen then. With another chosen, the model would read two or none."""
        turns = {item.turn for item in beneath(covers)}
        for first, question in at_home.questions.items():
            chosen = self.view.questions[first].chosen
            if chosen != question.chosen and turns & {chosen, question.chosen}:
                self._add(Choose(first=first, turn=question.chosen))


def _checkpoints(view: View, items: Sequence[Item], through: Container[Op] = ()) -> list[list[Item]]:
    """The pieces of each checkpoint among the items, and beneath those that are undone or have one of these ops."""
    groups: dict[Key, list[Item]] = {}
    for item in walk(items, lambda top: top.op in through or top.edit in view.undone):
        if item.is_checkpoint:
            groups.setdefault(item.group, []).append(item)
    return list(groups.values())
