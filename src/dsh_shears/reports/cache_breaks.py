"""A cache break: text that the provider had been sent before, and charged as new. Its cause is what the log shows."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from dsh_shears.conversation.model import Node, Usage
from dsh_shears.conversation.prices import Money
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.reports.differences import Difference
from dsh_shears.reports.offers import Offer
from dsh_shears.session.session import Session
from dsh_shears.view import recall_tool

LEAST = 256  # tokens; DeepSeek caches in units, so up to 128 of a healthy request miss
ESTIMATE_ERROR = 0.3  # of the tokens of new messages
IDLE_MS = 60 * 60_000
SHORT_IDLE_MS = 5 * 60_000  # where writing to the cache is charged, as at Anthropic, it lasts only this long

Cause = Literal["model", "edit", "compaction", "tools", "system", "idle", "unchanged"]


class CacheBreak(Struct, kw_only=True):
    tokens: int
    cause: Cause
    cost: float | None  # in dollars, above what they would have cost cached
    money: Money | None
    reasons: list[Phrase]  # all that changed, the cause first
    edit: str | None  # the entry of the history that caused it
    offer: Offer | None  # makes the next such break cheaper, or prevents it


def lost_tokens(before: Usage, after: Usage, new: int | None) -> int:
    """If earlier messages changed, the two sizes do not compare, and `new` estimates what was added in between."""
    if new is None:
        lost = min(before.total_input, after.total_input) - after.cache_read_tokens
        return lost if lost >= LEAST else 0
    lost = after.total_input - new - after.cache_read_tokens
    return lost if lost >= max(LEAST, ESTIMATE_ERROR * new) else 0


def cache_break(session: Session, after: Node, tokens: int, changed: Sequence[Difference], *, gap: int) -> CacheBreak:
    """`gap` is the milliseconds from the answer before to this request."""
    writes = bool(after.usage and after.usage.cache_write_tokens)
    reasons = [each.label for each in changed]
    idle = gap >= (SHORT_IDLE_MS if writes else IDLE_MS)
    if idle:
        hours, minutes = divmod(gap // 60_000, 60)
        reasons.append(
            phrase("break.idle.hours", n=hours) if hours > 1 else phrase("break.idle", n=60 * hours + minutes)
        )
    cause: Cause = changed[0].kind if changed else "idle" if idle else "unchanged"
    prices = session.workspace.settings.price_list
    cold, warm = (
        prices.cost(after.provider, after.model, usage, after.time)
        for usage in (
            Usage(cache_write_tokens=tokens) if writes else Usage(input_tokens=tokens),
            Usage(cache_read_tokens=tokens),
        )
    )
    money = cold - warm if cold and warm else None
    return CacheBreak(
        tokens=tokens,
        cause=cause,
        cost=money.usd if money else None,
        money=money,
        reasons=reasons or [phrase("break.unchanged")],
        edit=changed[0].edit if changed else None,
        offer=_offer(session, cause, changed),
    )


def _offer(session: Session, cause: Cause, changed: Sequence[Difference]) -> Offer | None:
    if cause in ("idle", "unchanged"):
        return Offer(phrase("offer.smaller"), "trim/run", {})
    if cause == "tools":
        now = session.view.offered_tools.keys() - {recall_tool.NAME}
        unused = [name for each in changed for name in each.tools if name in now and not session.log.tool_calls[name]]
        if unused:
            return Offer(phrase("offer.hide-unused", n=len(unused)), "tools/switch", {"hide": unused})
    return None
