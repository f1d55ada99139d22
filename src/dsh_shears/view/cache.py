"""The provider's prompt cache as a session meets it: what it holds, how often it hits, and what a hit is worth."""

from bisect import bisect_left
from functools import cached_property
from itertools import pairwise, takewhile

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Route, Usage
from dsh_shears.conversation.prices import Money
from dsh_shears.view.measure import Measure
from dsh_shears.view.view import View

USUAL_RATIO = 0.1  # cached over uncached price, for a model whose prices are not known
IDLE_MS = 12 * 3_600_000  # DeepSeek clears an unused cache after hours or days
RECENT_REQUESTS = 200  # those that the hit rate is taken from
LEAST_REQUESTS = 5  # fewer say too little about it
ROUNDING = 256  # tokens; providers cache whole blocks, so this much may be missing from a full hit


class Cache:
    """Providers cache a request's prefix. The cache is taken to hold the session's last request."""

    def __init__(self, view: View, measure: Measure, time: int) -> None:
        self.view, self.measure, self.time = view, measure, time
        self.answers = [node for node in view.log.nodes.values() if node.role == "assistant"]
        self.route = view.log.route or Route("", "")
        self.prices = view.settings.price_list
        self.known_ratio = self.prices.cache_ratio(self.route.provider, self.route.model, time)
        self.ratio = USUAL_RATIO if self.known_ratio is None else self.known_ratio
        self.idle = time - self.answers[-1].time if self.answers else 0  # milliseconds

    @property
    def other_model(self) -> bool:
        """Whether the next request goes to a model that has cached nothing of the last."""
        return bool(self.answers and self.view.log.picked)

    @cached_property
    def hit_rate(self) -> float | None:
        """Of the tokens that the latest requests repeated from the one before, the share that was billed as cached.

        A request after an edit, a compaction or a change of model is left out: the provider did not lose that cache.
        """
        changes = sorted([*self.view.edits.places(), *self.view.layout.replacements])
        repeated, lost = [], 0
        for earlier, later in pairwise(self.answers[-RECENT_REQUESTS:]):
            changed = bisect_left(changes, earlier.asked) != bisect_left(changes, later.seq)
            if earlier.usage and later.usage and earlier.model == later.model and not changed:
                repeated.append(min(earlier.usage.total_input, later.usage.total_input))
                missed = repeated[-1] - later.usage.cache_read_tokens
                lost += missed if missed > ROUNDING else 0
        return 1 - lost / sum(repeated) if sum(each > ROUNDING for each in repeated) >= LEAST_REQUESTS else None

    @property
    def carrying(self) -> float:
        """What a repeated token costs on average, as a share of the uncached price."""
        return self.ratio if self.hit_rate is None else self.ratio + (1 - self.hit_rate) * (1 - self.ratio)

    def money(self, uncached_tokens: float) -> Money | None:
        """At this hour's price."""
        one = self.prices.cost(self.route.provider, self.route.model, Usage(input_tokens=1), self.time)
        return one * uncached_tokens if one else None

    def uncached(self, view: View) -> int:
        """The tokens of the view's request from its first difference on; 0 if it only adds to the last request."""
        if not self.answers:
            return 0
        last, sent = self._last
        if self.other_model or not _same_tools(view, last):
            return self.measure.total(view)  # tools come first in a request
        same = sum(takewhile(bool, map(view.same, sent, view.shown)))
        return self.measure.tokens(view.shown[same:]) if same < len(sent) else 0

    @cached_property
    def _last(self) -> tuple[View, list[Item]]:
        seq = self.answers[-1].seq
        last = self.view.at(seq)
        return last, [item for slot, item in last.request if slot <= seq]


def _same_tools(one: View, other: View) -> bool:
    if one.tool_changes != other.tool_changes:
        return False
    return one.replacements == other.replacements or one.tool_definitions == other.tool_definitions
