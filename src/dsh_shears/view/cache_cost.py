"""What an edit costs in the prompt cache and what it saves, in tokens, in money and in words."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import takewhile
from math import ceil
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from dsh_shears.conversation.prices import Money
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.view.cache import IDLE_MS, Cache
from dsh_shears.view.view import View

LEAST_REQUESTS_AHEAD = 30  # a session is expected to make as many requests again as it has made, and at least these
HOUR = 3_600_000


class CacheFigures(Struct, kw_only=True):
    cold_tokens: int  # cached now, and sent uncached once because of the edit
    payback_requests: int | None  # requests until the edit has paid for itself; None if it saves nothing
    price_ratio: float  # cached over uncached price
    hit_rate: float | None  # of the tokens that this session repeats; None until its usage shows that
    cold_anyway: Literal["model", "change", "idle"] | None  # "idle" is only likely, so the figures ignore it
    buys: Literal["money", "room"] | None  # room: the session will probably end before the payback
    cost: Money | None  # of the cold tokens, beyond what they would have cost; None for an unknown model
    saving: Money | None  # on each request; negative for an edit that adds tokens
    summary_cold_tokens: int  # what a pin makes the host's next summary call send uncached


class CacheCost(CacheFigures, kw_only=True):
    effect: Phrase  # the figures in words
    basis: Phrase | None  # what they assume, the same for every edit; None if they assume nothing

    def words(self) -> Phrase:
        return _joined(filter(None, [self.effect, self.basis]))


def cache_cost(cache: Cache, after: View, saving: int, summarized: int | None) -> CacheCost:
    """`summarized` is about how many tokens the host's next summary call will hold, if it is going to make one."""
    already = cache.uncached(cache.view)
    cold = max(0, cache.uncached(after) - already)
    extra, saved = cold * (1 - cache.carrying), saving * cache.carrying
    payback = ceil(round(extra / saved, 6)) if saved > 0 else None
    pays = payback is not None and payback <= max(LEAST_REQUESTS_AHEAD, len(cache.answers))
    figures = CacheFigures(
        cold_tokens=cold,
        payback_requests=payback,
        price_ratio=round(cache.ratio, 6),
        hit_rate=cache.hit_rate,
        cold_anyway=_cold_anyway(cache, covered=already > 0 and not (cold or cache.view.pins_move)),
        buys=None if saving <= 0 else "money" if pays else "room",
        cost=cache.money(extra),
        saving=cache.money(saved),
        summary_cold_tokens=_summary_cold(cache, after, summarized) if summarized else 0,
    )
    basis = _joined(_basis(cache, figures)) if cold or (figures.buys and figures.saving) else None
    return CacheCost(**asdict(figures), effect=_joined(_effect(cache, figures)), basis=basis)


def call_cost(cache: Cache, after: View) -> CacheCost:
    """For an edit that has the model called at once. What it frees is no saving, since the answer takes its place."""
    figures, tokens, cold = cache_cost(cache, after, 0, None), cache.measure.total(after), cache.uncached(after)
    cost = cache.money(cold + (tokens - cold) * cache.carrying if cache.answers else tokens)
    effect = phrase("cache.call.priced", tokens=tokens, cost=cost) if cost else phrase("cache.call", tokens=tokens)
    return replace(figures, effect=effect)


def _cold_anyway(cache: Cache, *, covered: bool) -> Literal["model", "change", "idle"] | None:
    if cache.other_model:
        return "model"
    return "change" if covered else "idle" if cache.idle >= IDLE_MS else None


def _summary_cold(cache: Cache, after: View, summarized: int) -> int:
    """A summary call leaves pins out, so it misses the cache from the first pin on. Later pins add nothing to that.

    Those that move stand after what it summarizes.
    """
    if not all(pin.moves for pin in cache.view.pins.values()) or all(pin.moves for pin in after.pins.values()):
        return 0
    ahead = list(takewhile(lambda item: not item.is_pin, (item for _, item in after.steady)))
    return max(0, summarized - cache.measure.tokens(ahead) - cache.measure.tools(after))


def _joined(sentences: Iterable[Phrase]) -> Phrase:
    return reduce(lambda first, second: phrase("cache.sentences", first=first, second=second), sentences)


def _effect(cache: Cache, figures: CacheFigures) -> Iterator[Phrase]:
    cold, payback = figures.cold_tokens, figures.payback_requests
    if not cold:
        anyway = figures.cold_anyway
        yield phrase(f"cache.anyway.{anyway}") if anyway in ("model", "change") else phrase("cache.warm")
    elif figures.cost and figures.cost.cny:
        yield phrase("cache.cold.priced", n=cold, cost=figures.cost)
    else:
        yield phrase("cache.cold", n=cold)
    if figures.buys == "room":
        yield phrase("cache.room", n=payback) if payback else phrase("cache.room.only")
    elif payback:
        yield phrase("cache.pays", n=payback)
    elif figures.buys:
        yield phrase("cache.saves", saving=figures.saving) if figures.saving else phrase("cache.pays.at-once")
    if missed := figures.summary_cold_tokens:
        cost = cache.money(missed * (1 - cache.carrying))
        yield phrase("cache.pin.priced", tokens=missed, cost=cost) if cost else phrase("cache.pin", tokens=missed)


def _basis(cache: Cache, figures: CacheFigures) -> Iterator[Phrase]:
    share = f"{100 * cache.ratio:.2g}%" if cache.ratio < 0.1 else f"{cache.ratio:.0%}"
    if cache.view.settings.cache_price_ratio:
        yield phrase("cache.ratio.set", share=share)
    elif cache.known_ratio is None:
        yield phrase("cache.ratio.unknown", share=share)
    else:
        yield phrase("cache.ratio", share=share, model=cache.route.model)
    if figures.hit_rate is not None and (percent := round(100 * figures.hit_rate)) < 100:
        yield phrase("cache.hit-rate", percent=percent)
    if figures.cold_anyway == "idle" and figures.cold_tokens:
        hours = cache.idle // HOUR
        idle = phrase("cache.hours", hours=hours) if hours < 48 else phrase("cache.days", days=hours // 24)
        yield phrase("cache.idle", idle=idle)
