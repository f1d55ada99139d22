"""The one path of every edit: plan it, price it, check it, and record it unless it is a dry run."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from dsh_shears.edits.edit import UNASKED, Change, Request, Snapshot
from dsh_shears.locale.phrase import phrase
from dsh_shears.session import saved_originals
from dsh_shears.session.checks import check
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.session import Session
from dsh_shears.store.audit import AuditRow
from dsh_shears.store.store import now
from dsh_shears.view.cache import Cache
from dsh_shears.view.cache_cost import cache_cost, call_cost
from dsh_shears.view.view import View


def _summarized(session: Session) -> int | None:
    """About how many tokens the host's next summary call will hold. Under autopilot it makes none."""
    limits = session.policy.limits(session.log)
    return limits[0] - limits[1] if limits and not session.piloting.enabled else None


def price(session: Session, change: Change) -> Outcome:
    """What the change would do. It raises if the change may not be made."""
    after = session.view_with(change.edit and session.signed(change.edit), change.plan, change.undos)
    return weigh(session, change, after)


def weigh(session: Session, change: Change, after: View) -> Outcome:
    before, measure = session.view, session.measure
    tokens = measure.total(before), measure.total(after)
    cache, saving = Cache(before, measure, now()), tokens[0] - tokens[1]
    outcome = Outcome(
        kind=change.kind,
        subject=change.subject,
        detail=str(change.subject),
        state="dry" if change.edit else "unchanged",
        tokens_before=tokens[0],
        tokens_after=tokens[1],
        window=session.log.window,
        cache=call_cost(cache, after) if change.calls_model else cache_cost(cache, after, saving, _summarized(session)),
        ranges=len(change.plan.folds) if change.plan else 0,
        talk_kept=change.talk_kept,
    )
    if (kept := change.talk_kept) is not None:
        outcome.talk = phrase("talk-kept.all") if kept == 1 else phrase("talk-kept", percent=int(100 * kept))
    for code, words in check(session, change, after, *tokens):
        outcome.warn(code, words)
    return outcome


def carry_out(
    session: Session, plan: Callable[[Snapshot], Change], *, dry: bool = False, export: Path | None = None
) -> Outcome:
    """If a copy of what it removes cannot be written, nothing is edited."""
    with session.editing(dry):
        change = plan(session.now)
        in_log = change.in_log or bool(change.undos)
        if in_log and session.host.log_refusal:
            raise session.host.log_refusal
        if in_log and not dry and session.by not in UNASKED:  # those reach the log between two steps
            session.require_idle()
        outcome = price(session, change)
        edit = change.edit and session.signed(
            replace(change.edit, tokens=(outcome.tokens_before, outcome.tokens_after))
        )
        if export:
            outcome.saved_to = saved_originals.write_export(session, change, export)
        if edit and not dry:
            if change.pack:
                pack = saved_originals.write_pack(session, change, edit.id)
                outcome.saved_to = outcome.saved_to or pack
            session.record([*map(session.signed, change.undos), edit], {edit.id: change.plan} if change.plan else {})
            outcome.id = edit.undoes or edit.id
            outcome.state = "undone" if edit.undoes else "pending" if change.plan else "active"
    if outcome.id:
        session.tidy()
    return outcome


def perform(session: Session, request: Request, *, export: Path | None = None) -> Outcome:
    """What a person asked for. A dry run is noted in the audit trail."""
    outcome = carry_out(session, request.plan, dry=request.dry, export=export)
    if request.dry and request.AUDITED:
        detail = f"{outcome.kind} {outcome.detail}: {outcome.tokens_before} -> {outcome.tokens_after} tokens"
        session.workspace.audit.add(AuditRow(time=now(), session=session.id, event="dry-run", detail=detail))
    return outcome
