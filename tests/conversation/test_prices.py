"""Prices by model and by hour. The expected figures are worked out from DeepSeek's pricing page."""

from datetime import datetime

import pytest

from dsh_shears.conversation.model import Usage
from dsh_shears.conversation.prices import Money, Prices, own_tariffs

USAGE = Usage(input_tokens=1_000_000, cache_read_tokens=10_000_000, output_tokens=100_000)


def cost(when, model="deepseek-flash", provider="deepseek-official", usage=USAGE, **given):
    money = Prices(**given).cost(provider, model, usage, int(datetime.fromisoformat(when).timestamp() * 1000))
    return money and (round(money.cny, 6), round(money.usd, 6))


@pytest.mark.parametrize(
    ("when", "peak"),
    [
        ("2027-01-04T00:59:59Z", False),
        ("2027-01-04T01:00Z", True),
        ("2027-01-04T03:59:59Z", True),
        ("2027-01-04T04:00Z", False),
        ("2027-01-08T06:00Z", True),
        ("2027-01-08T10:00Z", False),
        ("2027-01-09T02:00Z", False),  # a Saturday
        ("2026-10-07T02:00Z", False),  # the last day of a holiday
        ("2026-10-08T02:00Z", True),
    ],
)
def test_flash_costs_half_outside_peak_hours(when, peak):
    assert cost(when) == ((3.2, 0.48) if peak else (1.6, 0.24))


def test_a_request_has_the_price_of_its_model_and_its_day():
    assert cost("2027-01-04T02:00Z", "deepseek-v4-pro", "deepseek-account") == (14.7, 2.156)
    assert cost("2027-01-04T02:00Z", "deepseek-v4-flash") == (3.2, 0.48)
    assert cost("2026-09-01T02:00Z", "deepseek-v4-flash") == (4.9, 0.712)
    assert cost("2026-08-01T22:00Z", "deepseek-v4-flash") == (1.4, 0.196)


def test_an_unknown_model_or_a_reseller_has_no_price():
    assert cost("2027-01-04T02:00Z", "other") is None
    assert cost("2027-01-04T02:00Z", provider="gateway") is None
    assert Prices().cache_ratio("gateway", "deepseek-flash", 0) is None


def test_the_cache_ratio_goes_by_model_unless_it_is_set():
    now = 1_800_000_000_000
    assert Prices().cache_ratio("deepseek-official", "deepseek-flash", now) == pytest.approx(1 / 50)
    assert Prices().cache_ratio("deepseek-official", "deepseek-v4-pro", now) == pytest.approx(1 / 30)
    assert Prices(cache_ratio=0.1).cache_ratio("deepseek-official", "deepseek-flash", now) == 0.1
    assert cost("2027-01-04T02:00Z", cache_ratio=0.1) == (4.8, 0.72)


@pytest.mark.parametrize(
    "own",
    ["a/K3 = ¥4 1 16", "x=$1 1 1；ａ/k3＝￥4，1，16；", "a/k3 = ¥9 9 9\ngw/a/k3 = ¥4/¥1/¥16", "a/k3=$0.6 0.15 2.4"],
)
def test_the_users_own_price_holds_at_any_hour_however_it_is_typed(own):
    assert cost("2027-01-09T02:00Z", "a/k3", "gw", own=own) == (15.6, 2.34)


def test_a_cache_write_costs_as_uncached_input_unless_it_has_a_price():
    written = Usage(cache_write_tokens=1_000_000)
    assert cost("2027-01-04T02:00Z", "m", usage=written, own="m = $3 0.3 15")[1] == 3
    assert cost("2027-01-04T02:00Z", "m", usage=written, own="m = $3 0.3 15 3.75")[1] == 3.75


@pytest.mark.parametrize("own", ["m = 1 0.1 2", "m = $1 2", "$1 0.1 2", "m = $1 ¥0.1 2", "m = $0.1 1 2", "m = $-1 0 2"])
def test_a_price_that_could_be_misread_is_refused(own):
    with pytest.raises(ValueError, match="1"):
        own_tariffs(own)


def test_money_is_spelt_in_the_readers_currency():
    assert [Money(1234.5, 0.00312).text(language) for language in ("zh", "en")] == ["¥1,234.50", "$0.0031"]
    assert [(Money() - Money(0, usd)).text("en") for usd in (0, 0.25, 0.012)] == ["$0.00", "-$0.25", "-$0.012"]
    assert [Money(0, usd).text("en") for usd in (4e-7, -1e-18, 6e-7)] == ["$0.00", "$0.00", "$0.000001"]
