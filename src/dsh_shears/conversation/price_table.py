"""DeepSeek's published prices, as read on 2027-01-02. docs/dev/prices.md names the source of each row.

https://api-docs.deepseek.com/quick_start/pricing and https://api-docs.deepseek.com/zh-cn/quick_start/pricing
"""

from datetime import date, datetime, timedelta, timezone
from typing import NamedTuple

BEIJING = timezone(timedelta(hours=8))
PROVIDERS = ("deepseek-official", "deepseek-account", "deepseek")  # a reseller of the same models has its own prices
YUAN_PER_DOLLAR = 2 / 0.3  # as Flash is priced; for a price that the user gives in one currency


class Rates(NamedTuple):
    """For a million tokens."""

    uncached: float
    cached: float
    output: float
    cache_write: float | None = None  # None: as uncached


class Tariff(NamedTuple):
    cny: Rates
    usd: Rates
    since: float = 0  # milliseconds since the epoch
    off_peak: float = 1  # the share of these rates that is charged outside peak hours


_PEAK_BILLING = 1000 * datetime(2026, 8, 17, tzinfo=BEIJING).timestamp()
_FLASH_4_1 = 1000 * datetime(2026, 9, 10, 12, tzinfo=BEIJING).timestamp()
_FLASH = Tariff(cny=Rates(2, 0.04, 8), usd=Rates(0.3, 0.006, 1.2), since=_FLASH_4_1, off_peak=0.5)
_OLD_FLASH = (
    _FLASH,
    Tariff(cny=Rates(3, 0.1, 9), usd=Rates(0.44, 0.014, 1.32), since=_PEAK_BILLING, off_peak=0.5),
    Tariff(cny=Rates(1, 0.02, 2), usd=Rates(0.14, 0.0028, 0.28)),
)
TARIFFS = {  # newest first
    "deepseek-flash": (_FLASH._replace(since=0),),
    "deepseek-v4-flash": _OLD_FLASH,
    "deepseek-v4-flash-vision-exp": _OLD_FLASH,
    "deepseek-v4-pro": (
        Tariff(cny=Rates(9, 0.3, 27), usd=Rates(1.32, 0.044, 3.96), since=_PEAK_BILLING, off_peak=0.5),
        Tariff(cny=Rates(3, 0.025, 6), usd=Rates(0.435, 0.003625, 0.87)),
    ),
}

_PEAK_HOURS = frozenset([*range(9, 12), *range(14, 18)])  # in Beijing, Monday to Friday
_HOLIDAYS = frozenset(  # China's public holidays, to the end of 2027
    date.fromisoformat(first) + timedelta(day)
    for first, days in {
        "2026-09-25": 3,
        "2026-10-01": 7,
        "2027-01-01": 3,
        "2027-02-05": 8,
        "2027-04-03": 3,
        "2027-05-01": 5,
        "2027-06-09": 1,
        "2027-09-15": 1,
        "2027-10-01": 7,
    }.items()
    for day in range(days)
)


def is_peak(time: int) -> bool:
    """`time` is in milliseconds since the epoch."""
    moment = datetime.fromtimestamp(time // 1000, BEIJING)
    return moment.hour in _PEAK_HOURS and moment.weekday() < 5 and moment.date() not in _HOLIDAYS
