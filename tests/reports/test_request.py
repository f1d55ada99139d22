"""A past request has the edits, tools, images and settings of its moment. The random walk holds it against the wire."""

import pytest
from support.billing import PEAK, BilledLog, tool, used
from support.logs import image, text
from support.offline import edit, opened

from dsh_shears.dsh.last_run import HostRun, switched
from dsh_shears.edits.drop import DropRequest
from dsh_shears.edits.replace import ReplaceRequest
from dsh_shears.edits.rewrite import RewriteRequest
from dsh_shears.locale.errors import ShearsError
from dsh_shears.reports.context import context
from dsh_shears.reports.request import request
from dsh_shears.settings import Settings


@pytest.fixture
def log(tmp_path):
    log = BilledLog(tmp_path)
    log.answers = [log.ask(used(100), f"q{turn}", f"a{turn}") for turn in (1, 2)]
    return log


def said(found):
    return [message.content[0].text for message in found.messages[1:]]


def test_each_request_has_the_edits_of_its_moment_and_says_what_is_new(log):
    edit(log, RewriteRequest(message_id=f"m{log.answers[0]}", text="mine"))
    third = log.ask(None, "q3", "a3")
    edit(log, DropRequest(first=2))
    log.ask(None, "q4")
    session = opened(log)
    assert said(request(session, log.answers[1])) == ["q1", "a1", "q2"]
    found = request(session, third)
    assert (found.system, said(found)) == ("You are a test agent.", ["q1", "mine", "q2", "a2", "q3"])
    assert [message.change for message in found.messages] == ["same", "same", "changed", "same", "new", "new"]
    latest = request(session, None)
    assert said(latest) == ["q1", "mine", "q3", "a3", "q4"]
    assert (latest.previous, latest.kept, latest.new, latest.removed) == (third, 3, 2, 2)
    assert [change.kind for change in latest.changes] == ["edit"]


def test_a_text_that_was_replaced_later_is_not_shown(log):
    edit(log, ReplaceRequest(old="q1", new="later"))
    assert said(request(opened(log), log.answers[1])) == ["later", "a1", "q2"]


def test_a_retry_has_an_edit_that_was_made_while_it_waited(log):
    def failing():
        log.event("llm/retry", {})
        log.write()
        edit(log, DropRequest(first=1))
        log.event("llm/retry-started", {})

    log.ask(None, "q3", before=failing)
    assert said(request(opened(log), None)) == ["q2", "a2", "q3"]


def test_tools_window_and_images_are_those_of_that_time(log):
    pictured = log.ask(None, [text("Look"), image()], before=lambda: log.request(window=5_000, tools=[tool("old")]))
    log.event("image/offload", {"targets": [{"seq": log.surface[-2], "imageIndexes": [0]}]})
    later = log.ask(None, before=lambda: log.request(tools=[tool("new")]))
    session = opened(log)
    then, now = request(session, pictured), request(session, later)
    assert [[each.name for each in found.tools] for found in (then, now)] == [["old"], ["new"]]
    assert [found.messages[5].content[1].offloaded for found in (then, now)] == [False, True]
    assert [context(session, seq).parts["attachments"] for seq in (later, pictured, None)] == [80, 317, 80]
    assert context(session, pictured).window == 5_000
    assert [change.kind for change in now.changes] == ["compaction", "tools", "tools"]


def test_a_request_from_while_edits_were_off_has_none(log):
    edit(log, DropRequest(first=1))
    on = log.ask(None, "q3", "a3")
    log.wait(2)
    off = log.ask(None, "q4")
    session, switches = opened(log), []
    for minutes, enabled in (-9, True), (1, False), (5, True):
        switches = switched(switches, Settings(enabled=enabled), PEAK + minutes * 60_000)
    session.host.run = HostRun(switches=switches)
    assert [said(request(session, seq))[0] for seq in (on, off)] == ["q2", "q1"]
    assert "switched" in str(request(session, off).changes[0].label)


def test_an_event_that_is_no_answer_is_refused_with_the_nearest(log):
    with pytest.raises(ShearsError, match=f"Nearest: {log.answers[0]}, {log.answers[1]}"):
        request(opened(log), log.answers[0] + 1)
