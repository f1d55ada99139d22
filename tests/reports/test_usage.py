"""Usage over all the sessions of a home."""

import json
import os
import shutil
from contextlib import closing

import pytest
from support.billing import PEAK, BilledLog, used

from dsh_shears.dsh.host import DshHost
from dsh_shears.reports.usage import usage
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings

DAY = 24 * 60


def report(home, since=None):
    with closing(Workspace(DshHost(home), Settings())) as workspace:
        return usage(workspace, since)


@pytest.fixture
def parent(tmp_path):
    parent = BilledLog(tmp_path, "parent")
    parent.ask(used(1_000))
    parent.compact(parent.surface[1], parent.surface[2], usage=used(200))
    parent.wait(DAY)
    for name in ("one", "two"):
        parent.child(name, seeded=True).ask(used(30))
    parent.child("helper", origin="subagent").ask(used(4))
    other = BilledLog(tmp_path, "other", cwd="/elsewhere", plain=True)
    other.title("Dear")
    other.ask(used(50_000), model="deepseek-v4-pro")
    return parent


def uncached(rows):
    return [(row.name, row.totals.uncached) for row in rows]


def test_each_call_counts_once_by_day_model_and_workspace(parent):
    found = report(parent.home)
    assert (found.sessions, found.totals.calls, found.totals.uncached) == (5, 6, 51_264)
    assert found.totals.cost == pytest.approx((1_264 * 0.3 + 50 * 1.2 + 50_000 * 1.32 + 10 * 3.96) / 1e6)
    assert [row.totals.uncached for row in found.days] == [51_200, 64]
    assert uncached(found.models) == [
        ("deepseek-official/deepseek-v4-pro", 50_000),
        ("deepseek-official/deepseek-flash", 1_264),
    ]
    assert uncached(found.workspaces) == [("/elsewhere", 50_000), ("/project", 1_264)]
    dearest = [(row.id, row.title, row.totals.uncached, row.subagents) for row in found.dearest[:2]]
    assert dearest == [("other", "Dear", 50_000, 0), ("parent", "", 1_204, 1)]


def test_a_deleted_parents_calls_still_count_once(parent):
    shutil.rmtree(parent.path.parent)
    assert report(parent.home).totals.uncached == 51_264


def test_since_goes_by_the_time_of_each_call(parent):
    for path in parent.home.glob("sessions/*/*/*"):
        os.utime(path, (PEAK // 1000 + 2 * DAY * 60,) * 2)
    assert report(parent.home, PEAK + 3_600_000).totals.uncached == 64


def test_a_log_that_another_program_saved_counts_the_same(parent):
    path = next(parent.home.glob("sessions/*/other/*"))
    lines = (json.dumps(json.loads(line), sort_keys=True) for line in path.read_bytes().splitlines())
    path.write_bytes("".join(f"{line}\r\n" for line in lines).encode())
    assert report(parent.home).totals.uncached == 51_264


def test_a_torn_log_counts_and_a_damaged_or_old_one_is_named(parent):
    parent.turn("Go on", usage=used(7))
    with parent.path.open("ab") as file:
        file.write(parent.batch()[:-20])
    BilledLog(parent.home, "old", version=3).write()
    BilledLog(parent.home, "bad").write().write_bytes(b"not zstd")
    found = report(parent.home)
    assert found.totals.uncached == 51_264
    assert sorted(each.problem.code for each in found.unread) == ["bad-log", "unsupported-format"]
