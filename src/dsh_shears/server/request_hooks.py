"""The two moments before a request: the step, where the log may be changed, and the call, where messages are swapped.

Both run for every request of an edited session, so each remembers enough to do nothing while plain messages arrive.
"""

import itertools
import time
from contextlib import suppress
from functools import partial
from weakref import WeakKeyDictionary

import msgspec
from msgspec.structs import replace

from dsh_shears.bridge import live
from dsh_shears.bridge.rpc import Caller
from dsh_shears.conversation.model import Filter
from dsh_shears.conversation.protection import standing
from dsh_shears.conversation.transcript import Transcript
from dsh_shears.conversation.turns import turn_ranges
from dsh_shears.dsh import marks
from dsh_shears.dsh.commit import settle_swaps
from dsh_shears.locale.errors import ShearsError
from dsh_shears.server.provider_rules import ProviderRules
from dsh_shears.server.reminding import remind
from dsh_shears.session import autopilot, failed_retry
from dsh_shears.session.session import Session
from dsh_shears.store.audit import AuditRow
from dsh_shears.store.store import now
from dsh_shears.summaries import notes_ahead
from dsh_shears.view import content, fold_tool, recall_tool
from dsh_shears.view.overlay import Overlay, overlay

ONE_STEP = 100_000  # tokens; more than a step can be expected to add
REMEMBERED_SESSIONS = 256  # whose last request is kept; an older one goes on as after a restart
METER_LIFE = 30_000  # milliseconds for which the host's policy is taken as unchanged


class RequestPlan(msgspec.Struct):
    """What was worked out for a session, and the state that it holds for."""

    state: object
    last_seq: int
    tag: int
    overlay: Overlay
    dropped: list[tuple[int, int]]
    filters: tuple[Filter, ...]  # those that concern new messages
    guarded: bool  # it has had a replacement, so the model may write a stand-in
    pins_move: bool
    reminds: bool  # a new prompt may get a reminder
    offers_recall: bool
    switches_tools: bool  # a tool that appears later may be hidden too
    all_written: bool  # the log lacks nothing that is to go into it
    preempts_compaction: bool  # it has dropped turns or slots, which need work before the host compacts
    awaits_retry: bool  # a retry's prompt is not logged yet, so any new message may change what is dropped
    attempts: set[int]  # if such a turn fails, history comes back with no new edit to tell the bridge
    reminded: bool = False  # its latest prompt has been looked at


class AgentTools(msgspec.Struct):
    offered: list[object]  # the definitions of our own
    hidden: list[str]


class MeterReading(msgspec.Struct):
    """The host's meter, as last asked."""

    state: object
    time: int
    last_seq: int
    total: int
    threshold: int | None


class RequestHooks:
    def __init__(self) -> None:
        self._planned: WeakKeyDictionary[Session, RequestPlan] = WeakKeyDictionary()
        self._readings: WeakKeyDictionary[Session, MeterReading] = WeakKeyDictionary()
        self._rules: dict[str, ProviderRules] = {}  # by id, since they must outlast an open session
        self._noting: set[str] = set()  # the sessions for which notes are being written
        self._tags = itertools.count(now() * 1000)
        self._audit_queue: list[tuple[Session, AuditRow]] = []

    def _plan(self, session: Session) -> RequestPlan:
        log, planned = session.log, self._planned.get(session)
        if planned and planned.state == (session.edit_state, log.tools) and not planned.awaits_retry:
            added = [
                session.layout.item(seq) for seq in range(planned.last_seq + 1, log.last_seq + 1) if seq in log.nodes
            ]
            last_dropped = planned.dropped[-1][1] if planned.dropped else 0
            changed = any(content.recipes(log, [replace(item, filters=planned.filters) for item in added]))
            # Only the steps of one answer leave the pins that move as they were.
            changed |= planned.pins_move and any(item.role != "tool" and not item.calls for item in added)
            if not (changed or any(standing(item) or item.turn <= last_dropped for item in added)):
                planned.last_seq = log.last_seq
                planned.reminded &= not any(item.is_prompt for item in added)
                return planned
        session.tidy()
        view = session.view
        all_written = not (view.pending or view.misfits or any(item.edit in view.undone for _, item in view.logged))
        planned = self._planned[session] = RequestPlan(
            state=(session.edit_state, log.tools),
            last_seq=log.last_seq,
            tag=next(self._tags),
            overlay=overlay(view, pins=True),
            dropped=turn_ranges(list(view.dropped)),
            filters=(view.replacements,) if view.replacements else (),
            guarded=bool(view.effects.substitutions),
            pins_move=view.pins_move,
            reminds=view.shortened and view.settings.enabled,
            offers_recall=view.offers_recall,
            switches_tools=bool(view.effects.tools),
            all_written=all_written and view.muted <= view.dropped.keys() and not failed_retry.history_came_back(view),
            awaits_retry=any(question.awaited for question in view.questions.values()),
            attempts=set(view.attempts),
            preempts_compaction=any(map(view.is_dropped, view.items))
            or any(slot != item.seq for slot, item in view.logged),
        )
        return planned

    def before_call(self, session: Session, call: Caller, purpose: str | None, tag: int | None) -> dict[str, object]:
        """The overlay, or only its tag if the bridge already has it. The agent's own requests have no `purpose`."""
        planned = self._plan(session)
        if planned.reminds and not (purpose or planned.reminded):
            before = session.history_state
            remind(session, call.unlocked)
            if session.history_state != before:
                self._planned.pop(session, None)
            planned = self._plan(session)
            planned.reminded = True
        result, summary = planned.overlay, purpose == "compaction"
        if summary:
            result = overlay(session.view, pins=False)
            if unserved := [edit for edit in session.view.pending if not session.view.effects.cuts[edit].served]:
                with session.store.transaction():
                    session.refresh()
                    session.record([replace(session.edits[name], served=True) for name in unserved], {})
        if result.removed or result.replaced or result.restored or result.pinned:
            row = AuditRow(
                time=now(),
                session=session.id,
                event="compaction" if summary else "request",
                turn=session.log.open_turn,
                dropped_turns=planned.dropped,
                removed=result.removed,
                replaced=result.replaced,
                restored=result.restored,
                pinned=result.pinned,
            )
            self._audit_queue.append((session, row))
        reply: dict[str, object] = {"replacing": bool(planned.filters), "guarded": planned.guarded}
        rules = self._rules_of(session)
        if purpose:
            return reply | {"overlay": rules.for_other_call(session.log, result)}
        reply["overlay"] = rules.for_request(session, result, planned.tag, tag)
        return reply | {"tag": planned.tag, "skipSteps": self._may_skip_step(session, planned)}

    def too_many_images(self, session: Session, count: int) -> bool:
        """Whether the request has fewer now, and is worth sending again."""
        self._planned.pop(session, None)
        return self._rules_of(session).offload_images(session, count)

    def _rules_of(self, session: Session) -> ProviderRules:
        rules = self._rules.pop(session.id, None) or ProviderRules(session)
        self._rules[session.id] = rules
        if len(self._rules) > REMEMBERED_SESSIONS:
            del self._rules[next(iter(self._rules))]
        return rules

    def _may_skip_step(self, session: Session, planned: RequestPlan) -> bool:
        """Whether the next step can go without us, unless an edit is made first."""
        if not planned.all_written or planned.switches_tools or session.log.open_turn in planned.attempts:
            return False
        if session.piloting.enabled:
            return False
        if session.was_handed_off:  # the earlier session's edits change no flag here, and must precede the step
            return False
        reading = self._last_reading(session)
        if not (planned.preempts_compaction and reading):
            return not planned.preempts_compaction
        return reading.threshold is None or reading.threshold - reading.total > max(ONE_STEP, reading.threshold // 2)

    def write_audit(self) -> None:
        """After the reply, off the request's path. The audit must never fail a request."""
        while self._audit_queue:
            time.sleep(0.001)  # the host, woken by the reply, may be waiting for this core
            session, row = self._audit_queue.pop(0)
            with suppress(ShearsError):
                session.workspace.audit.add(row)

    def before_step(self, session: Session, call: Caller) -> AgentTools:
        """Write what is pending, then act ahead of the host's compaction."""
        turn = session.log.open_turn
        refused = session.host.refusal or session.host.log_refusal
        if turn is not None and session.log.open_step is None and not refused:
            if not self._plan(session).all_written:
                failed_retry.make_room(session)
                live.commit(session, call, turn)
            autopilot_on = session.piloting.enabled
            if autopilot_on or self._plan(session).preempts_compaction:
                self._preempt_compaction(session, call, turn, autopilot_on)
        return self.tools(session, call)

    def after_turn(self, session: Session, call: Caller) -> None:
        """History that a failed retry brought back goes to the log at once, where it outlasts the plugin."""
        if session.view.attempts and failed_retry.history_came_back(session.view) and not session.host.log_refusal:
            failed_retry.make_room(session)
            live.commit(session, call)
        refused = session.host.refusal or session.host.log_refusal
        if autopilot.writes_notes(session) and not (refused or session.id in self._noting):
            self._noting.add(session.id)
            try:
                self._note_and_swap(session, call)
            finally:
                self._noting.remove(session.id)

    def _note_and_swap(self, session: Session, call: Caller) -> None:
        """A cut that is made while the user reads the answer pauses no step. A turn may begin at any time in this."""
        notes_ahead.write_due(session, call, partial(self._rules_of(session).for_continuation, session.log))
        reading = self._read_meter(session, call)
        live.sync(session, call)
        if session.running is False and autopilot.writes_notes(session):
            autopilot.cut_if_due(session, reading.threshold, _compaction_due(reading), between_turns=True)
            if session.view.pending:
                with suppress(ShearsError):  # then the next step writes it
                    live.commit(session, call)

    def tools(self, session: Session, call: Caller) -> AgentTools:
        """The host leaves a tool's instructions out of the system prompt only if the agent lacks that tool."""
        planned = self._plan(session)
        names = call.ask("toolNames", list[str], sessionId=session.id) if planned.switches_tools else []
        offered: list[object] = [recall_tool.DEFINITION] * planned.offers_recall
        offered += [fold_tool.DEFINITION] * (session.workspace.settings.enabled and session.piloting.enabled)
        return AgentTools(offered, session.view.hidden_among(names) if names else [])

    def _preempt_compaction(self, session: Session, call: Caller, turn: int, autopilot_on: bool) -> None:
        reading = self._read_meter(session, call)
        if _compaction_due(reading) and (swaps := settle_swaps(session.view)):
            live.append(session, call, swaps, turn)
            reading = self._read_meter(session, call)
        if autopilot_on:
            revision = session.revision
            autopilot.cut_if_due(session, reading.threshold, _compaction_due(reading))
            if session.revision != revision:
                live.commit(session, call, turn)
                reading = self._read_meter(session, call)
        if _compaction_due(reading):
            _compact_through_large_slot(session, call)

    def _last_reading(self, session: Session) -> MeterReading | None:
        """The last reading, raised by the most that new messages can have added; None if it no longer holds."""
        log, reading = session.log, self._readings.get(session)
        if not reading or reading.state != _meter_state(log) or now() - reading.time >= METER_LIFE:
            return None
        for seq in range(reading.last_seq + 1, log.last_seq + 1):
            if node := log.nodes.get(seq):
                used = node.usage.total_input + node.usage.output_tokens if node.usage else 0
                reading.total = max(reading.total + node.size, used)  # a token is never under a byte
        reading.last_seq = log.last_seq
        return reading

    def _read_meter(self, session: Session, call: Caller) -> MeterReading:
        """Asking costs the host a pass over its surface, so skip that while the total cannot be at the threshold."""
        reading = self._last_reading(session)
        if reading is None or _compaction_due(reading):
            log, meter = session.log, live.measure_host(session, call)
            limits = meter.policy.limits(log)
            reading = MeterReading(_meter_state(log), now(), log.last_seq, meter.total, limits and limits[0])
            self._readings[session] = reading
        return reading


def _meter_state(log: Transcript) -> object:
    return log.epoch, log.generation, log.route, log.window, log.tools


def _compaction_due(reading: MeterReading) -> bool:
    return reading.threshold is not None and reading.total >= reading.threshold


def _compact_through_large_slot(session: Session, call: Caller) -> None:
    """The host keeps the node that crosses the start of its tail. If that is a slot so large that compacting all
    before it would not do, have the host compact through the slot. Undoing its own compaction makes such a slot."""
    meter = live.measure_host(session, call)
    limits = meter.policy.limits(session.log)
    if not limits:
        return
    kept = 0
    for seq, tokens in reversed(meter.nodes[1:]):
        kept += tokens
        if kept >= limits[1]:
            freed = sum(tokens for _, tokens in meter.nodes[1:]) - kept
            if session.log.nodes[seq].kind == marks.KIND and tokens > freed and meter.total - freed >= limits[0] // 2:
                call.do("compact", sessionId=session.id, start=meter.nodes[1][0], end=seq)
                session.refresh()
            return
