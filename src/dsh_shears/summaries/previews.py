"""Previews of what is to replace ticked rows: make one, let the user change it, and apply it once.

A session has at most one preview. It is kept in the store, and holds for as long as its own ranges are unchanged.
What was typed or paid for in an earlier preview is kept too: a new one uses it again, or else offers it.
"""

from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct, field
from msgspec.structs import astuple, replace

from dsh_shears.bridge.rpc import Caller
from dsh_shears.condense.loss import loss_report
from dsh_shears.condense.notes import Note
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Usage
from dsh_shears.conversation.protection import extent, standing
from dsh_shears.conversation.turns import name_turns, turn_ranges
from dsh_shears.edits.cut import LogEdit
from dsh_shears.edits.edit import Change
from dsh_shears.edits.notes import offer
from dsh_shears.edits.omit import Omit
from dsh_shears.edits.summarize import Summarize
from dsh_shears.edits.trim import Trim
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Failure, Phrase
from dsh_shears.session.editing import carry_out, price
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.session import Session
from dsh_shears.summaries import range_text
from dsh_shears.summaries.model_calls import Reply, Tick, Writer, ask_model, choose_writer, session_model
from dsh_shears.summaries.preview_types import (
    EarlierText,
    Ending,
    Preview,
    PreviewStatus,
    Progress,
    Quote,
    RangePreview,
    Revision,
)
from dsh_shears.summaries.range_text import Job, RangeText, new_id
from dsh_shears.summaries.selection import GroupNote, Range, Selection, check_notes, make_note, to_ranges
from dsh_shears.view import ranges, sources
from dsh_shears.view.layout import beneath
from dsh_shears.view.plan import Plan
from dsh_shears.view.view import View

N = TypeVar("N", Note, GroupNote)
# These errors concern one range, and the others go on.
RANGE_FAILURES = ("summary-cut-off", "summary-empty", "summary-failed", "summary-larger", "preview-ended")
RANGE_REFUSALS = ("not-smaller", "nothing-to-do")


class Draft(Struct, kw_only=True):
    id: str = field(default_factory=new_id)
    selection: Selection
    ranges: list[RangeText]
    skipped: list[Failure]
    failed: list[Failure]


class Stored(Struct, kw_only=True):
    """What the store holds for a session."""

    draft: Draft | None = None
    earlier: list[RangeText] = []  # newest first

    @property
    def texts(self) -> list[RangeText]:
        return [*(self.draft.ranges if self.draft else ()), *self.earlier]


def _load(session: Session) -> Stored:
    return session.store.preview(session.id, Stored) or Stored()


def _save(session: Session, stored: Stored) -> None:
    session.store.save_preview(session.id, stored, session.log.path, session.log.title)


def _named_draft(stored: Stored, name: str) -> Draft:
    if stored.draft is None or stored.draft.id != name:
        reason = "replaced" if stored.draft else "gone"
        raise ShearsError("preview-ended", reason, reason=reason)
    return stored.draft


def _name_turns(some: Iterable[RangeText]) -> Phrase:
    """Such as "turns 1-3, 5"."""
    turns = {turn for each in some for turn in range(each.recipe.first_turn, each.recipe.last_turn + 1)}
    return name_turns(turn_ranges(turns))


def _changed(each: RangeText) -> ShearsError:
    return ShearsError("preview-ended", "changed", reason="changed", turns=_name_turns([each]))


def _unchanged_items(session: Session, each: RangeText) -> list[Item]:
    if (items := each.items(session)) is None:
        raise _changed(each)
    return items


def status(session: Session, name: str | None) -> PreviewStatus:
    """Of the preview with that id, or else of the one that the session has."""
    draft = _load(session).draft
    reason: Ending | None = None
    if draft is None:
        reason = "gone"
    elif name not in (None, draft.id):
        reason = "replaced"
    elif any(each.items(session) is None for each in draft.ranges):
        reason = "changed"
    return PreviewStatus(alive=reason is None, reason=reason)


def current(session: Session) -> Preview | None:
    stored = _load(session)
    return _describe(session, stored.draft, stored.earlier) if stored.draft else None


def _plan(session: Session, call: Caller, selection: Selection) -> tuple[Writer, list[Job], list[ShearsError]]:
    """The model that would write, the ranges that can shrink, and why the others cannot."""
    summarizes = any(choice.action == "summarize" for choice in selection.choices)
    writer = choose_writer(session, call, selection.model) if summarizes else session_model(session)
    earlier = _load(session).texts
    jobs, skipped = [], []
    for each in to_ranges(session, selection):
        try:
            jobs.append(range_text.plan(session, selection, each, earlier, writer.window))
        except ShearsError as error:
            if error.code not in RANGE_REFUSALS:
                raise
            skipped.append(error)
    return writer, jobs, skipped


def quote(session: Session, call: Caller, selection: Selection) -> Quote:
    writer, jobs, skipped = _plan(session, call, selection) if selection.choices else (session_model(session), [], [])
    return Quote(
        tokens=sum(job.result.tokens for job in jobs),
        ranges=len(jobs),
        turns=_name_turns(job.result for job in jobs) if jobs else None,
        calls=sum(len(job.prompts) for job in jobs),
        split=sum(len(job.prompts) > 1 for job in jobs),
        reused=sum(job.source is not None for job in jobs),
        skipped=[Failure.of(error) for error in skipped],
        route=writer.id,
    )


def create(session: Session, call: Caller, selection: Selection) -> Preview:
    """A range that fails is left out. If none is left, the session keeps the preview that it had."""
    session.workspace.require_editable()
    session.require_idle()
    writer, jobs, skipped = _plan(session, call, selection)
    _save(session, _load(session))  # find out before paying that the result could not be kept
    made: list[RangeText] = []
    used: list[RangeText | None] = []
    failed: list[ShearsError] = []
    total, done = sum(len(job.prompts) for job in jobs), 0
    for job in jobs:
        try:
            _get_replies(session, call, job, writer, calls_before=done, total=total)
            made.append(range_text.finish(session, job))
            used.append(job.source)
            if job.prompts:
                _save_progress(session, job, made[-1])
        except ShearsError as error:
            if error.code not in (*RANGE_FAILURES, *RANGE_REFUSALS):
                raise
            if error.code == "summary-larger":
                _save_progress(session, job, None)
            (failed if error.code in RANGE_FAILURES else skipped).append(error)
        done += len(job.prompts)
    if not made:
        raise [*failed, *skipped][0]
    draft = Draft(
        selection=selection, ranges=made, skipped=list(map(Failure.of, skipped)), failed=list(map(Failure.of, failed))
    )
    earlier = [old for old in _load(session).texts if old.precious and old not in made and old not in used]
    _save(session, Stored(draft=draft, earlier=earlier))
    return _describe(session, draft, earlier)


def _save_progress(session: Session, job: Job, progress: RangeText | None) -> None:
    """Store how far a job has got, so that a cancel, a failure or a crash after this loses no paid reply."""
    stored = _load(session)
    others = [old for old in stored.earlier if old.id != job.result.id and old != job.source]
    _save(session, replace(stored, earlier=[progress, *others] if progress else others))


def _get_replies(session: Session, call: Caller, job: Job, writer: Writer, *, calls_before: int, total: int) -> None:
    new, number = job.result, calls_before + 1

    def report(tick: Tick) -> None:
        call.emit({"progress": Progress(call=number, calls=total, text=tick.text, thinking=tick.thinking)})

    try:
        for reply in ask_model(
            session,
            call,
            writer,
            job.prompts,
            replacements=job.replacements,
            turns=ranges.describe(job.items),
            still_wanted=lambda: new.items(session) is not None,
            on_tick=report,
        ):
            new.replies.append(reply)
            _save_progress(session, job, new)
            number += 1
    except ShearsError as error:
        if error.code != "changed":
            raise
        raise _changed(new) from error


def revise(session: Session, revision: Revision) -> Preview:
    """A new preview in the old one's place. If the change is refused, the old one stays."""
    stored = _load(session)
    draft = _named_draft(stored, revision.preview_id)
    by_key = {each.key: each for each in draft.ranges}
    keys = {*revision.texts, *revision.restore, *(n.key for n in revision.notes), *(r.key for r in revision.remove)}
    if unknown := keys - by_key.keys():
        raise ShearsError("invalid-body", "range", key=min(unknown))
    for key, text in revision.texts.items():
        if not text.strip():
            raise ShearsError("invalid-text", "replacement")
        text = session.view.to_store(text, by_key[key].text)
        by_key[key].edited |= text != by_key[key].text
        by_key[key].text = text
    for key in keys:
        each = by_key[key]
        notes = each.notes
        gone = {removal.index for removal in revision.remove if removal.key == key}
        each.notes = [note for index, note in enumerate(notes) if index not in gone]
        if key in revision.restore:
            _restore(stored, each, revision.restore[key])
        added = [note for note in revision.notes if note.key == key]
        if added or set(each.notes) - set(notes):
            items = _unchanged_items(session, each)
            each.notes = list(dict.fromkeys([*each.notes, *(make_note(session, n, items[0].origin) for n in added)]))
            check_notes(session, Range(key=key, action=each.recipe.action, items=items, notes=each.notes))
    draft.id = new_id()
    _save(session, stored)
    return _describe(session, draft, stored.earlier)


def _restore(stored: Stored, each: RangeText, name: str) -> None:
    """Take an earlier text and the notes kept with it. The text that it replaces is offered in its place."""
    old = next((old for old in _offered(each, stored.earlier) if old.id == name), None)
    if old is None:
        raise ShearsError("invalid-body", "earlier", id=name)
    stored.earlier.remove(old)
    if each.precious:
        stored.earlier.insert(0, replace(each, id=new_id()))
    each.text, each.edited, each.notes = old.text, True, list(dict.fromkeys([*each.notes, *old.own_notes]))


def _offered(each: RangeText, earlier: list[RangeText]) -> list[RangeText]:
    return [old for old in earlier if old.text and old.overlaps(each) and each.recipe.action != "omit"]


def _close(session: Session, stored: Stored, draft: Draft) -> None:
    """The earlier texts that it offered go with it."""
    offered = {old.id for each in draft.ranges for old in _offered(each, stored.earlier)}
    _save(session, Stored(earlier=[old for old in stored.earlier if old.id not in offered]))


def discard(session: Session, name: str) -> None:
    stored = _load(session)
    if stored.draft and stored.draft.id == name:
        _close(session, stored, stored.draft)


def apply(session: Session, name: str) -> Outcome:
    session.require_idle()

    def plan(_: object) -> Change:
        stored = _load(session)
        draft = _named_draft(stored, name)
        change = _change(session, draft)
        _close(session, stored, draft)  # in the edit's own transaction, so both happen or neither
        return change

    return carry_out(session, plan)


def _usage(replies: Iterable[Reply]) -> Usage | None:
    usages = [reply.usage for reply in replies if reply.usage]
    reported = [astuple(usage) for usage in usages if usage.total_input + usage.output_tokens]
    return Usage(*map(sum, zip(*reported, strict=True))) if reported else None


def _change(session: Session, draft: Draft) -> Change:
    view = session.view
    folds, items = [], []
    for each in draft.ranges:
        own = _unchanged_items(session, each)
        folds.append(ranges.fold(view, own, each.op, each.blocks(view)))
        items += own
    notes = {index: each.notes for index, each in enumerate(draft.ranges) if each.notes}
    kinds: dict[str, type[LogEdit]] = {"summarize": Summarize, "trim": Trim, "omit": Omit}
    edit = next(kind for op, kind in kinds.items() if any(fold.op == op for fold in folds))(notes=notes)
    if replies := [reply for each in draft.ranges for reply in each.replies]:
        edit = replace(edit, route=replies[-1].route, usage=_usage(replies))
    if draft.selection.tool_output == "omit":
        results = [item.key for item in beneath(items) if item.role == "tool"]
        edit = replace(edit, withheld=results)
    cautions = offer(session.now) if any(each.loses_story for each in draft.ranges) else {}
    return replace(edit.over(Plan(folds), items), subject=_name_turns(draft.ranges), cautions=cautions)


def _leaves_steps(session: Session, items: list[Item]) -> bool:
    ends, groups = extent(items), {item.group for item in items}
    return any(item.turn in ends and item.group not in groups and not standing(item) for item in session.view.items)


def _shown(view: View, notes: Iterable[N]) -> list[N]:
    return [replace(note, text=view.text(note.text)) for note in notes]


def _describe_range(session: Session, each: RangeText, earlier: list[RangeText]) -> RangePreview:
    view, items, loss = session.view, each.items(session), None
    if items and each.recipe.action != "omit":
        beside = view.text("\n".join([each.kept_output, *(note.text for note in each.notes)]))
        entries = sources.for_summary(view, items)
        loss = loss_report(entries, view.log.exchanges(entries), view.text(each.text), beside=beside)
    return RangePreview(
        key=each.key,
        action=each.recipe.action,
        first_turn=each.recipe.first_turn,
        last_turn=each.recipe.last_turn,
        text=view.text(each.text),
        kept_output=view.text(each.kept_output),
        notes=_shown(view, each.notes),
        tokens_before=session.measure.tokens(view.read(items)) if items else each.tokens,
        tokens_after=each.tokens_after(session),
        loss=loss,
        partial=items is not None and _leaves_steps(session, items),
        changed=items is None,
        earlier=[
            EarlierText(
                id=old.id,
                first_turn=old.recipe.first_turn,
                last_turn=old.recipe.last_turn,
                text=view.text(old.text),
                notes=_shown(view, old.own_notes),
                edited=old.edited or bool(old.own_notes),
            )
            for old in _offered(each, earlier)
        ],
    )


def _describe(session: Session, draft: Draft, earlier: list[RangeText]) -> Preview:
    view, selection, outcome, refusal = session.view, draft.selection, None, None
    try:
        outcome = price(session, _change(session, draft))
    except ShearsError as error:
        refusal = Failure.of(error)
    shown = [_describe_range(session, each, earlier) for each in draft.ranges]
    replies = [reply for each in draft.ranges for reply in each.replies]
    return Preview(
        id=draft.id,
        selection=replace(selection, instruction=view.text(selection.instruction), notes=_shown(view, selection.notes)),
        rows=[row for each in draft.ranges for row in each.rows],
        ranges=shown,
        skipped=draft.skipped,
        failed=draft.failed,
        outcome=outcome,
        refusal=refusal,
        precious=any(each.precious for each in draft.ranges) or any(each.earlier for each in shown),
        calls=len(replies),
        usage=_usage(replies),
        usage_complete=all(reply.usage and reply.usage.total_input for reply in replies),
    )
