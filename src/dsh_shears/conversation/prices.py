"""What a call to a model costs, in yuan and in dollars: by the user's own prices, else by DeepSeek's table."""

import re
import unicodedata
from functools import lru_cache
from math import floor, log10

from msgspec import Struct

from dsh_shears.conversation.model import Usage
from dsh_shears.conversation.price_table import PROVIDERS, TARIFFS, YUAN_PER_DOLLAR, Rates, Tariff, is_peak
from dsh_shears.locale.words import Language

MILLION = 1_000_000
_FIGURE = r"[¥$]?\s*(\d{1,6}(?:\.\d{1,9})?)"
_OWN_PRICE = rf"([^\s=]+)\s*=\s*(?=([¥$])){_FIGURE}" + rf"[\s,/]+{_FIGURE}" * 2 + rf"(?:[\s,/]+{_FIGURE})?"


class Money(Struct, frozen=True, gc=False):
    """One amount in both currencies. `Money()` is zero. As a parameter of a phrase it is spelt by `text`."""

    cny: float = 0.0
    usd: float = 0.0

    def __add__(self, other: "Money") -> "Money":
        return Money(self.cny + other.cny, self.usd + other.usd)

    def __sub__(self, other: "Money") -> "Money":
        return Money(self.cny - other.cny, self.usd - other.usd)

    def __mul__(self, factor: float) -> "Money":
        return Money(self.cny * factor, self.usd * factor)

    def text(self, language: Language) -> str:
        """Yuan in Chinese and dollars in English, to the cent or to two figures."""
        sign, amount = ("¥", self.cny) if language == "zh" else ("$", self.usd)
        if not round(amount, 6):
            return f"{sign}0.00"
        decimals = min(6, max(2, 1 - floor(log10(abs(amount)))))
        return f"{'-' * (amount < 0)}{sign}{abs(amount):,.{decimals}f}"


class Prices:
    """`Settings.price_list` is the one in force. Times are in milliseconds since the epoch."""

    def __init__(self, own: str = "", cache_ratio: float | None = None) -> None:
        self._own = own_tariffs(own)
        self._ratio = cache_ratio

    def cost(self, provider: str, model: str, usage: Usage, time: int) -> Money | None:
        """None for a model whose prices are not known."""
        tariff = self._tariff(provider, model, time)
        if tariff is None:
            return None
        scale = (1 if is_peak(time) else tariff.off_peak) / MILLION
        return Money(self._charge(tariff.cny, usage) * scale, self._charge(tariff.usd, usage) * scale)

    def cache_ratio(self, provider: str, model: str, time: int) -> float | None:
        """The price of a cached token over an uncached one, if that is known."""
        tariff = self._tariff(provider, model, time)
        if self._ratio is None and tariff and tariff.cny.uncached:
            return tariff.cny.cached / tariff.cny.uncached
        return self._ratio

    def _tariff(self, provider: str, model: str, time: int) -> Tariff | None:
        if self._own and (own := self._own.get(f"{provider}/{model}".lower()) or self._own.get(model.lower())):
            return own
        for tariff in TARIFFS.get(model, ()) if provider in PROVIDERS else ():
            if tariff.since <= time:
                return tariff
        return None

    def _charge(self, rates: Rates, usage: Usage) -> float:
        cached = rates.cached if self._ratio is None else rates.uncached * self._ratio
        written = rates.uncached if rates.cache_write is None else rates.cache_write
        return (
            usage.input_tokens * rates.uncached
            + usage.cache_read_tokens * cached
            + usage.cache_write_tokens * written
            + usage.output_tokens * rates.output
        )


@lru_cache(maxsize=8)
def own_tariffs(text: str) -> dict[str, Tariff]:
    """Read "MODEL = ¥UNCACHED CACHED OUTPUT [CACHE-WRITE]; ...". A ValueError holds the entry that is wrong."""
    tariffs = {}
    for entry in filter(None, map(str.strip, re.split(r"[;\n]", unicodedata.normalize("NFKC", text)))):
        found = re.fullmatch(_OWN_PRICE, entry)
        if not found or {"¥", "$"} <= set(entry):
            raise ValueError(entry)
        model, sign, *written = found.groups()
        figures = [float(figure) for figure in written if figure]
        if figures[1] > figures[0]:  # the order in which DeepSeek lists them
            raise ValueError(entry)
        yuan = 1 if sign == "¥" else YUAN_PER_DOLLAR
        tariffs[model.lower()] = Tariff(
            cny=Rates(*(figure * yuan for figure in figures)),
            usd=Rates(*(figure * (yuan / YUAN_PER_DOLLAR) for figure in figures)),
        )
    return tariffs
