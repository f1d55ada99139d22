"""Autopilot: a deep cut at a threshold or when it pays, so that the host never has to summarize.

The cut calls no model. It leaves a digest, or the notes that `summaries.notes_ahead` had the model write beforehand.
"""

from contextlib import suppress
from itertools import accumulate

from msgspec import Struct

from dsh_shears.conversation.protection import standing
from dsh_shears.conversation.tokens import parse_amount
from dsh_shears.edits import notes, swapped_notes
from dsh_shears.edits.edit import Change, Snapshot
from dsh_shears.edits.trim import plan_fit
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.params.shared import AutopilotParams
from dsh_shears.session.editing import carry_out, price
from dsh_shears.session.piloting import Autopilot, effective
from dsh_shears.session.session import Session
from dsh_shears.settings import LARGEST_WINDOW, autopilot_problems, is_auto
from dsh_shears.store.store import AutopilotChoice, now
from dsh_shears.view.cache import IDLE_MS, Cache

QUIET_TURNS = 3  # after the user brings history back
LEAST_SAVING = 0.2  # of the context; a smaller cut would cost the cache and be due again soon
STRETCHES = 5  # under a low threshold, notes are written this many times on the way to it
NEARLY = 0.95  # of the threshold: from here on the next prompt may reach it, so notes are swapped in while nobody waits
SPARED = 0.25  # of the target: the latest tool output stays whole
AUTO_LEAST_KEPT = 30_000  # tokens of conversation that a cut for money leaves
AUTO_RECALL_COST = 20_000  # uncached tokens; what the model is expected to spend on looking up what a cut took


class ModelNotes(Struct):
    price: Phrase
    sheets: list[swapped_notes.Sheet]
    failure: Phrase | None  # of the last call


def writes_notes(session: Session) -> bool:
    return session.notes_on and not _problem(session, session.piloting)


def stretch_size(session: Session) -> int:
    """The tokens of history that one call writes notes on."""
    window, threshold = session.log.window or LARGEST_WINDOW, session.piloting.threshold
    return min(notes.STRETCH, (window if is_auto(threshold) else parse_amount(threshold, window)) // STRETCHES)


def model_notes(session: Session) -> ModelNotes:
    failed = notes.latest_failures(session.now) if writes_notes(session) else []
    return ModelNotes(
        notes.price(session.now, stretch_size(session)),
        swapped_notes.sheets(session.now),
        phrase("autopilot.failed", cause=session.view.text(failed[0].error)) if failed else None,
    )


def _problem(session: Session, config: Autopilot) -> ShearsError | None:
    problems = autopilot_problems(config.threshold, config.target, session.log.window)
    if not problems and not is_auto(config.threshold):  # no cut can get under the instructions and the tools
        view, tokens = session.view, parse_amount(config.threshold, session.log.window)
        system = [item for item in view.shown if item.role == "system"][-1:]  # at a cut the host keeps only the last
        others = [item for item in view.shown if standing(item) and item.role != "system"]
        least = session.measure.tokens(system + others) + session.measure.tools(view)
        if tokens < least:
            words = phrase("settings.amount.small", value=config.threshold, tokens=tokens, least=least)
            problems["autopilotThreshold"] = words
    return next((ShearsError("invalid-amount", "autopilot", field=k, problem=v) for k, v in problems.items()), None)


def configure(session: Session, asked: AutopilotParams) -> Autopilot:
    """It can be switched off whatever the amounts are."""
    choice, enabled, threshold, target = None, asked.enabled, asked.threshold, asked.target
    if enabled is not None:
        own = session.autopilot or AutopilotChoice(enabled)
        choice = AutopilotChoice(enabled, threshold or own.threshold, target or own.target, asked.mode or own.mode)
    config = effective(session.workspace.settings, choice)
    if choice and (enabled or threshold or target) and (problem := _problem(session, config)):
        raise problem
    if not asked.dry:
        session.set_autopilot(choice)
    return config


def _recently_undone(session: Session) -> bool:
    """Whether the user has lately brought back history that was cut."""
    undos = [edit.at for edit in session.edits.values() if edit.undoes in session.view.landed]
    if not undos:
        return False
    undone = max(undos)
    since = {node.turn for node in session.log.nodes.values() if node.seq > undone and not node.replaces}
    return len(since | {session.log.open_turn}) <= QUIET_TURNS


def _asked_target(config: Autopilot, threshold: int) -> int:
    return min(parse_amount(config.target, threshold), int(threshold * (1 - LEAST_SAVING)))


def target_for_model(session: Session) -> int:
    """For a cut that the model asks for. It is refused whenever autopilot itself would not cut."""
    config = session.piloting
    if not config.enabled or _recently_undone(session):
        raise ShearsError("nothing-to-do", "fold-unwanted")
    if is_auto(config.threshold):
        return _auto_target(session, config, session.measure.total(session.view))
    return _asked_target(config, parse_amount(config.threshold, session.log.window))


def _auto_target(session: Session, config: Autopilot, total: int) -> int:
    """A share is of the present size, which is where this cut starts, and leaves room for the work in hand."""
    target = parse_amount(config.target, total)
    if not config.target.strip().endswith("%"):
        return target
    fixed = [item for item in session.view.shown if standing(item) or item.is_pin]
    return max(target, session.measure.tools(session.view) + session.measure.tokens(fixed) + AUTO_LEAST_KEPT)


def _cut_pays(session: Session, size: int) -> bool:
    """Whether to cut down to `size` now. All costs are in uncached tokens.

    Nobody knows how long a session will last, so it cuts once carrying the excess has cost as much as the cut will.
    Under steady growth that is the cheapest rhythm, and a session that ends early never pays for a cut that it did not
    need. What is cold anyway counts for the cut, since the next request would pay for it in full.
    """
    view, measure = session.view, session.measure
    cache = Cache(view, measure, now())
    cuts = (edit.at for edit in session.edits.values() if edit.IN_LOG)
    last_cut = max([*cuts, *view.layout.replacements], default=-1)
    if not cache.answers or cache.answers[-1].seq <= last_cut:  # that cut has not even been sent
        return False
    sizes = accumulate(measure.each(view.shown), initial=measure.tools(view))  # of the request before each message
    asked = (
        sent for item, sent in zip(view.shown, sizes, strict=False) if item.role == "assistant" and item.seq > last_cut
    )
    carried = cache.carrying * sum(max(0, sent - size) for sent in asked)
    cold_anyway = measure.total(view) if cache.idle >= IDLE_MS else cache.uncached(view)
    return carried >= (size - cold_anyway) * (1 - cache.carrying) + AUTO_RECALL_COST


def cut_if_due(session: Session, host_threshold: int | None, host_due: bool, *, between_turns: bool = False) -> None:
    """`host_due` says that the host is about to compact. Between turns it only swaps in notes that are ready."""
    config = session.piloting
    if _problem(session, config):  # amounts that an earlier release saved, or that a smaller window made too small
        return
    total = session.measure.total(session.view)
    for_money = is_auto(config.threshold) and not host_due
    if for_money:
        target = _auto_target(session, config, total)
        due = target <= total * (1 - LEAST_SAVING) and _cut_pays(session, target)
    else:
        threshold = total if is_auto(config.threshold) else parse_amount(config.threshold, session.log.window)
        target = _asked_target(config, min(threshold, host_threshold or threshold))
        due = host_due or total >= threshold * (NEARLY if between_turns else 1)
    if not due or _recently_undone(session):
        return
    session.by, kept = "autopilot", []
    if config.mode == "notes":
        with suppress(ShearsError):
            carry_out(session, lambda snapshot: swapped_notes.plan_swap(snapshot, target))
        left = session.measure.total(session.view)
        if between_turns or left <= (1 - LEAST_SAVING) * total:
            return
        total, kept = left, notes.chain(session.now).swapped  # the digest stands in for the notes that are missing

    def plan(snapshot: Snapshot) -> Change:
        slack = max(0, int((1 - LEAST_SAVING) * total) - target) // 2
        change = plan_fit(snapshot, target, spare=int(SPARED * target), slack=slack, kept=kept)
        after = price(session, change).tokens_after
        if after > (1 - LEAST_SAVING) * total or (for_money and after > target and not _cut_pays(session, after)):
            change.edit = None
        return change

    with suppress(ShearsError):
        carry_out(session, plan)
