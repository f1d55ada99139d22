"""The threshold `auto`: when a cut pays. tests/wire/test_autopilot_bill.py has the same on the real host."""

import time

import pytest
from support.logs import LogBuilder
from support.offline import opened

from dsh_shears.session.autopilot import cut_if_due

STEP = 4_700  # about the tokens that a turn adds


def under(target):
    """A cut takes whole tool results."""
    return pytest.approx(target - STEP / 2, abs=0.6 * STEP)


class Piloted:
    def __init__(self, home, name="session-test", **settings):
        self.log = LogBuilder(home, name)
        self.settings = {"autopilot": True, "autopilot_threshold": "auto", **settings}

    def grow(self, turns, lost=lambda turn: False, idle_hours=0):
        log = self.log
        for turn in range(log.turn_number + 1, log.turn_number + turns + 1):
            cached = 0 if lost(turn) else (turn - 1) * STEP
            usage = {"inputTokens": turn * STEP - cached, "cacheReadTokens": cached}
            log.start_turn()
            log.user(f"q{turn}.")
            log.assistant(calls=[(f"call{turn}", "read", {"file_path": f"{turn}.py"})], usage=usage)
            log.result(f"call{turn}", "line of text\n" * 1650)
            log.end_turn()
        for event in log.events[log.written :]:
            event["time"] = int(1000 * (time.time() - 3600 * idle_hours))
        log.write()
        return self

    def cut(self, host_due=False):
        """The tokens that are left, or None if it does not cut."""
        session = opened(self.log, **self.settings)
        before = session.revision
        cut_if_due(session, 800_000, host_due)
        return session.measure.total(session.view) if session.revision != before else None


def test_a_warm_cheap_cache_is_left_alone_until_carrying_has_cost_as_much_as_a_cut(home):
    run = Piloted(home)
    assert run.grow(22).cut() is None
    assert run.grow(38).cut() == under(60 * STEP / 4)
    assert run.cut() is None


def test_it_cuts_sooner_where_the_cache_loses_requests_or_is_dear(home):
    assert Piloted(home, "lossy").grow(22, lost=lambda turn: turn % 5 == 0).cut() == under(30_000)
    assert Piloted(home, "dear", cache_price_ratio=0.25).grow(22).cut()


def test_it_takes_a_moment_when_the_cache_is_cold_anyway(home):
    assert Piloted(home, "idle").grow(22, idle_hours=20).cut()
    switched = Piloted(home, "switched").grow(22)
    switched.log.event("model/selection", {"provider": "deepseek-official", "model": "deepseek-v4-pro"})
    assert switched.grow(0).cut()


def test_a_short_session_is_never_cut_for_money(home):
    assert Piloted(home).grow(8, lost=lambda turn: True, idle_hours=20).cut() is None


def test_a_target_in_tokens_is_kept_to(home):
    assert Piloted(home, autopilot_target="12k").grow(22, idle_hours=20).cut() == under(12_000)


def test_it_still_cuts_when_the_host_is_about_to_compact(home):
    assert Piloted(home).grow(8).cut(host_due=True) < 8 * STEP / 3


def test_work_in_hand_that_nearly_fills_the_target_does_not_squeeze_the_talk_out(home):
    run = Piloted(home, autopilot_threshold="50k", autopilot_target="15k")
    for n in range(12):
        run.log.start_turn()
        run.log.user(f"Why does job {n} fail?")
        run.log.assistant(calls=[(f"look{n}", "read", {"file_path": f"{n}.py"})])
        run.log.result(f"look{n}", "line of text\n" * 1650)
        run.log.next_step()
        run.log.assistant(" ".join(f"Job {n} fails in stage {k} since lock{n}x{k} is held." for k in range(12)))
        run.log.end_turn()
    run.log.start_turn()
    run.log.user("Read this. " + "word " * 15_000)
    run.log.end_turn()
    assert run.grow(0).cut()
    view = opened(run.log, **run.settings).view
    sent = "\n".join(message.text for message in view.messages(view.shown))
    assert "# Digest" in sent and all(f"lock{n}x{k} " in sent for n in range(12) for k in range(12))
