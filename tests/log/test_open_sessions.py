"""Which sessions stay open, so that their logs are not read again."""

import pytest
from support.offline import edit, story

from dsh_shears.dsh.host import DshHost
from dsh_shears.edits.drop import DropRequest
from dsh_shears.session import workspace as module
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings


def still_open(home, count, *, edited, **settings):
    logs = [story(home, 2, id=f"agent-{number}") for number in range(count)]
    for log in logs if edited else ():
        edit(log, DropRequest(first=1))
    workspace = Workspace(DshHost(home), Settings(**settings))
    first = [workspace.by_id(log.id) for log in logs]
    return sum(workspace.by_id(session.id) is session for session in reversed(first))


@pytest.mark.parametrize("how", [{"edited": True}, {"edited": False, "autopilot": True}])
def test_thirty_sessions_at_work_stay_open(home, how):
    assert still_open(home, 30, **how) == 30


def test_of_sessions_that_were_only_looked_at_the_latest_stay_open(home):
    assert still_open(home, 12, edited=False) == 8


def test_sessions_that_have_stopped_working_are_closed(home, monkeypatch):
    monkeypatch.setattr(module, "BUSY_SECONDS", -1)
    assert still_open(home, 12, edited=True) == 8


@pytest.mark.parametrize(("room", "kept"), [(1_000_000, 3), (1, 1)])
def test_memory_bounds_them_all_but_the_one_in_use(home, monkeypatch, room, kept):
    monkeypatch.setattr(module, "OPEN_BYTES", room)
    assert still_open(home, 6, edited=True) == kept
