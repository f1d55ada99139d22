"""Calls to a model, added up in tokens and in money."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import astuple

from dsh_shears.conversation.model import LogUsage, ModelCall, Usage
from dsh_shears.conversation.prices import Money, Prices
from dsh_shears.edits.summarize import our_summaries
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Failure
from dsh_shears.session.host import Host
from dsh_shears.session.session import Session

QUARTER_MS = 15 * 60_000  # within one, no price changes and no day begins
REMEMBERED_LOGS = 256  # of subagents, whose usage is read again only when they grow


class Totals(Struct, kw_only=True):
    """As the provider reported them. What it wrote to its cache counts as uncached."""

    calls: int = 0
    uncached: int = 0
    cached: int = 0
    output: int = 0
    hit_rate: float | None = None  # cached over all input
    cost: float | None = None  # in dollars; None if no call has a known price
    money: Money | None = None  # the same, in both currencies
    unpriced: int = 0  # calls that the cost leaves out, as their model's prices are not known
    unreported: int = 0  # calls for which the provider reported nothing


class SubagentRow(Struct, kw_only=True):
    id: str
    label: str
    totals: Totals
    problem: Failure | None = None  # why its log could not be read


def by_quarter(calls: Iterable[ModelCall]) -> dict[tuple[int, str, str], list[Usage | None]]:
    """By the start of their quarter of an hour, their provider and their model."""
    grouped: dict[tuple[int, str, str], list[Usage | None]] = defaultdict(list)
    for call in calls:
        grouped[call.time - call.time % QUARTER_MS, call.provider, call.model].append(call.usage)
    return grouped


def priced(time: int, provider: str, model: str, usages: Sequence[Usage | None], prices: Prices) -> Totals:
    """Calls that all have the same prices."""
    reported = [figures for usage in usages if usage and any(figures := astuple(usage))]
    usage = Usage(*map(sum, zip(*reported, strict=True)))
    money = prices.cost(provider, model, usage, time) if reported else None
    return Totals(
        calls=len(usages),
        uncached=usage.total_input - usage.cache_read_tokens,
        cached=usage.cache_read_tokens,
        output=usage.output_tokens,
        money=money,
        unpriced=0 if money else len(reported),
        unreported=len(usages) - len(reported),
    )


def total(calls: Iterable[ModelCall], prices: Prices) -> Totals:
    return added(priced(*key, usages, prices) for key, usages in by_quarter(calls).items())


def added(parts: Iterable[Totals]) -> Totals:
    whole = Totals()
    for part in parts:
        whole.calls += part.calls
        whole.uncached += part.uncached
        whole.cached += part.cached
        whole.output += part.output
        whole.unpriced += part.unpriced
        whole.unreported += part.unreported
        if part.money:
            whole.money = (whole.money or Money()) + part.money
    whole.cost = whole.money.usd if whole.money else None
    whole.hit_rate = whole.cached / (whole.cached + whole.uncached) if whole.cached + whole.uncached else None
    return whole


def summaries(session: Session) -> list[ModelCall]:
    log = session.log
    return our_summaries(session.edits.values()) + [
        ModelCall(c.id, c.time, c.provider, c.model, c.usage, summary=True, inherited=c.seq <= log.inherited_seq)
        for c in log.compactions
        if c.usage
    ]


@lru_cache(maxsize=REMEMBERED_LOGS)
def _usage_of(host: Host, path: Path, size: int, modified: int) -> LogUsage:
    return host.read_usage(path)


def subagents(session: Session) -> list[SubagentRow]:
    """Those that it started, then theirs. Each has a log of its own, unless another program ran it."""
    prices = session.workspace.settings.price_list
    waiting, rows = list(session.log.subagents.items()), {}
    for name, label in waiting:
        if name in rows or name == session.id:
            continue
        rows[name] = row = SubagentRow(id=name, label=session.view.text_again(label), totals=Totals())
        try:
            found = _usage_of(session.host, *session.log_beside(name))
        except ShearsError as error:
            row.problem = Failure.of(error)
            continue
        row.totals = total((call for call in found.calls if not call.inherited), prices)
        waiting += found.subagents.items()
    return list(rows.values())
