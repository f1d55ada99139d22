"""A session request by request: what each sent and cost, what happened before it, and where the cache broke."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from dsh_shears.conversation.model import ModelCall, Node, Usage
from dsh_shears.conversation.prices import Money
from dsh_shears.conversation.turns import name_turns, turn_ranges
from dsh_shears.locale.phrase import phrase
from dsh_shears.reports import spending
from dsh_shears.reports.cache_breaks import ESTIMATE_ERROR, LEAST, CacheBreak, Cause, cache_break, lost_tokens
from dsh_shears.reports.differences import Difference, Sent, differences, unchanged_tokens
from dsh_shears.reports.marks import Mark, MarkKind, Marks
from dsh_shears.reports.spending import SubagentRow, Totals
from dsh_shears.session import past_requests
from dsh_shears.session.session import Session
from dsh_shears.view.measure import Measure

SPOKEN = ("prompt", "answer", "result", "system")  # any other message was put in by the host or a plugin


class RequestRow(Struct, kw_only=True, gc=False):
    seq: int  # of its answer
    turn: int
    step: int
    time: int
    model: str
    uncached: int
    cached: int
    output: int
    reported: bool  # if not, those three are 0
    tokens: int  # all its input: as reported, else our estimate
    cost: float | None  # in dollars
    money: Money | None
    inherited: bool  # made by the session that this one was forked from
    cold: CacheBreak | None = None
    marks: list[Mark] = []  # since the request before


class TurnBar(Struct, kw_only=True):
    turn: int
    seq: int  # of its last request
    tokens: int  # the input of that request
    totals: Totals
    breaks: int
    cold_tokens: int
    marks: list[MarkKind]
    inherited: bool


class BreakTotal(Struct, kw_only=True):
    cause: Cause
    breaks: int
    tokens: int
    cost: float | None
    money: Money | None


class Timeline(Struct, kw_only=True):
    requests: list[RequestRow]
    turns: list[TurnBar]
    later: list[Mark]  # since the last request
    totals: Totals  # this session's own: `answers` and `summaries`
    answers: Totals
    summaries: Totals  # calls for a summary, the host's and ours
    delegated: Totals  # all of `subagents`
    overall: Totals  # `totals` and `delegated`
    inherited: Totals  # paid for by the session that this one was forked from, and in no other total
    subagents: list[SubagentRow]
    breaks: list[BreakTotal]  # of its own requests, largest first


def _reported(node: Node) -> Usage | None:
    return node.usage if node.usage and node.usage.total_input else None


def _steps(session: Session) -> Iterator[tuple[Node, list[Node]]]:
    """Each answer, with the messages logged since the request before, which begin with that one's answer."""
    fresh: list[Node] = []
    for node in session.log.nodes.values():
        if node.role == "assistant":
            yield node, fresh
            fresh = []
        fresh.append(node)


class _Rows:
    """Views are costly, so two requests are compared only if something happened between them."""

    def __init__(self, session: Session) -> None:
        self.session, self.log = session, session.log
        self.marks = Marks(session)
        self.reminders = {each.node: each for made in session.layout.reminders.values() for each in made if each.quotes}
        self._views: dict[int, Sent] = {}
        self._may_differ_at: dict[int, bool] = {}  # by the number of marks so far

    def _sent(self, answer: Node) -> Sent:
        """The latest two are kept."""
        if answer.seq not in self._views:
            self._views = dict(list(self._views.items())[-1:])
            self._views[answer.seq] = Sent(answer, past_requests.view_sent(self.session, answer))
        return self._views[answer.seq]

    def _may_differ(self, answer: Node) -> bool:
        """Whether an earlier edit could change that request by itself."""
        made = len(self.marks.between(-1, answer.asked))
        if made not in self._may_differ_at:
            self._may_differ_at[made] = self.session.view.edits.before(answer.asked).effects().vary_by_request
        return self._may_differ_at[made]

    def _changes(self, before: Node, after: Node, fresh: Sequence[Node]) -> list[Difference]:
        log, settings_at = self.log, self.session.workspace.settings_at
        nothing_happened = (
            not self.marks.between(before.asked, after.asked)
            and log.setup_at(before.asked) is log.setup_at(after.asked)
            and (before.provider, before.model) == (after.provider, after.model)
            and not any(node.replaces for node in fresh)
            and settings_at(before.asked_time) == settings_at(after.asked_time)
        )
        return [] if nothing_happened else differences(self.session, self.marks, self._sent(before), self._sent(after))

    def _added(self, fresh: Sequence[Node], view_of: Node | None = None) -> int:
        """The tokens of the new messages; only those that the request of `view_of` held, if that is given."""
        seqs = [node.seq for node in fresh if not node.replaces]
        if view_of:
            held = {item.key for item in self._sent(view_of).view.shown}
            seqs = [seq for seq in seqs if seq in held]
        reminded = sum(self.reminders[seq].tokens for seq in seqs if seq in self.reminders)
        return reminded + sum(map(sum, self.log.measures(seqs)))

    def _marks(self, after: int, answer: Node, fresh: Sequence[Node], changed: Sequence[Difference]) -> list[Mark]:
        marks = self.marks.between(after, answer.asked)
        marks += [Mark(each.kind, each.label) for each in changed if each.kind in ("model", "tools", "system")]
        for node in fresh:
            if reminder := self.reminders.get(node.seq):
                turns = name_turns(turn_ranges({self.log.nodes[seq].turn for seq, _, _ in reminder.quotes}))
                marks.append(Mark("context", phrase("mark.reminder", turns=turns, tokens=reminder.tokens)))
            if node.replaces:
                continue
            if node.nature not in SPOKEN:
                marks.append(Mark("context", phrase("mark.context", source=node.kind)))
            elif node.role == "system" and after >= 0:
                marks.append(Mark("system", phrase("mark.system")))
        return marks

    def _cache_break(
        self, before: Node, after: Node, fresh: Sequence[Node], changed: Sequence[Difference], *, gap: int
    ) -> CacheBreak | None:
        old, new = _reported(before), _reported(after)
        if not (old and new) or new.total_input - new.cache_read_tokens < LEAST:
            return None
        session = self.session
        if not changed and lost_tokens(old, new, None) and self._may_differ(before):
            changed = differences(session, self.marks, self._sent(before), self._sent(after))
        messages_changed = [each.kind in ("edit", "compaction") for each in changed]
        if not (tokens := lost_tokens(old, new, self._added(fresh, after) if any(messages_changed) else None)):
            return None
        found = cache_break(session, after, tokens, changed, gap=gap)
        if messages_changed and all(messages_changed):
            ahead, estimated = unchanged_tokens(session, self._sent(before), self._sent(after), new.total_input)
            if (missed := min(tokens, ahead - new.cache_read_tokens)) >= max(LEAST, ESTIMATE_ERROR * estimated):
                found.reasons.append(phrase("break.ahead", tokens=missed))
        return found

    def rows(self) -> list[RequestRow]:
        session, prices = self.session, self.session.workspace.settings.price_list
        steps = list(_steps(session))
        self.log.measures(node.seq for answer, fresh in steps if not _reported(answer) for node in fresh)  # in one pass
        # A provider that never reports its cache has none to break, as far as the log shows.
        caching = {n.provider for n, _ in steps if n.usage and n.usage.total_input > n.usage.input_tokens}
        rows: list[RequestRow] = []
        before: Node | None = None
        counted: Node | None = None  # the latest request with a reported usage
        since: list[Node] = []
        for answer, fresh in steps:
            changed = self._changes(before, answer, fresh) if before else []
            usage = answer.usage or Usage()
            money = prices.cost(answer.provider, answer.model, usage, answer.time) if usage.total_input else None
            since += fresh
            if usage.total_input:
                tokens = usage.total_input
            elif before and not changed:
                tokens = rows[-1].tokens + self._added(fresh)
            else:
                view = self._sent(answer).view
                tokens = Measure(view.log).total(view)
            row = RequestRow(
                seq=answer.seq,
                turn=answer.turn,
                step=answer.step,
                time=answer.time,
                model=answer.model,
                uncached=usage.total_input - usage.cache_read_tokens,
                cached=usage.cache_read_tokens,
                output=usage.output_tokens,
                reported=bool(usage.total_input),
                tokens=tokens,
                cost=money.usd if money else None,
                money=money,
                inherited=answer.seq <= self.log.inherited_seq,
                marks=self._marks(before.asked if before else -1, answer, fresh, changed),
            )
            if row.reported:
                if counted and not caching.isdisjoint((counted.provider, answer.provider)):
                    changed = changed if counted is before else self._changes(counted, answer, since)
                    gap = answer.asked_time - (before or counted).time
                    row.cold = self._cache_break(counted, answer, since, changed, gap=gap)
                counted, since = answer, []
            rows.append(row)
            before = answer
        return rows


def _requests(session: Session) -> tuple[list[RequestRow], list[Mark]]:
    made = _Rows(session)
    rows = made.rows()
    return rows, made.marks.between(session.log.nodes[rows[-1].seq].asked if rows else -1, session.log.last_seq + 1)


def _turns(session: Session, requests: Sequence[RequestRow]) -> list[TurnBar]:
    prices, bars = session.workspace.settings.price_list, []
    for (turn, inherited), group in groupby(requests, lambda row: (row.turn, row.inherited)):
        rows = list(group)
        cold = [row.cold.tokens for row in rows if row.cold]
        answers = (session.log.nodes[row.seq] for row in rows)
        calls = (ModelCall(each.id, each.time, each.provider, each.model, each.usage) for each in answers)
        bars.append(
            TurnBar(
                turn=turn,
                seq=rows[-1].seq,
                tokens=rows[-1].tokens,
                totals=spending.total(calls, prices),
                breaks=len(cold),
                cold_tokens=sum(cold),
                marks=list(dict.fromkeys(mark.kind for row in rows for mark in row.marks)),
                inherited=inherited,
            )
        )
    return bars


def _breaks(requests: Sequence[RequestRow]) -> list[BreakTotal]:
    found: dict[Cause, BreakTotal] = {}
    for cold in (row.cold for row in requests if row.cold and not row.inherited):
        each = found.setdefault(cold.cause, BreakTotal(cause=cold.cause, breaks=0, tokens=0, cost=None, money=None))
        each.breaks, each.tokens = each.breaks + 1, each.tokens + cold.tokens
        if cold.money:
            each.money = (each.money or Money()) + cold.money
            each.cost = each.money.usd
    return sorted(found.values(), key=lambda each: -each.tokens)


def timeline(session: Session) -> Timeline:
    """Subagents go on while the session stands still, so only its own requests are remembered."""
    prices = session.workspace.settings.price_list
    requests, later = session.cached(_requests)
    turns, calls, children = _turns(session, requests), spending.summaries(session), spending.subagents(session)
    answered = spending.added(bar.totals for bar in turns if not bar.inherited)
    summaries = spending.total((call for call in calls if not call.inherited), prices)
    delegated = spending.added(child.totals for child in children)
    earlier = spending.total((call for call in calls if call.inherited), prices)
    return Timeline(
        requests=requests,
        turns=turns,
        later=later,
        totals=spending.added([answered, summaries]),
        answers=answered,
        summaries=summaries,
        delegated=delegated,
        overall=spending.added([answered, summaries, delegated]),
        inherited=spending.added([earlier, *(bar.totals for bar in turns if bar.inherited)]),
        subagents=children,
        breaks=_breaks(requests),
    )
