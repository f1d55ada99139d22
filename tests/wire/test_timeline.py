"""The timeline and past requests, against what a loopback model received and billed."""

import pytest
from faults.rig import until
from support.sent import as_received, past_requests
from support.wire import Chat
from wire.hosts import apply_settings, let_subagents_finish, select_model

from dsh_shears.demo.loopback import Call, Gate, Reply


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model).fill(4, lines=150)


def assert_reported_as_received(chat):
    reported = [each for turn in past_requests(chat.host.home, chat.id).values() for each in turn]
    assert reported == [as_received(request) for request in chat.model.seen(session=chat.id)]


def test_each_break_has_the_cause_that_the_test_gave_it(chat):
    def cause():
        chat.turn(lines=150)
        first, second = chat.get("timeline")["requests"][-2:]
        assert second["cold"] is None
        return first["cold"] and first["cold"]["cause"]

    assert chat.get("timeline")["breaks"] == []
    for route, body, expected in [
        ("drop", {"first": 2}, "edit"),
        ("pins/put", {"text": "Use tabs"}, None),
        ("trim/run", {"first": 1, "last": 3}, "edit"),
        ("undo", {}, "edit"),
        ("tools/switch", {"hide": ["write"]}, "edit"),
    ]:
        chat.post(route, **body)
        assert cause() == expected, route
    chat.model.queue("A long summary. " * 200, kind="summary")
    chat.command("/compact")
    assert cause() == "compaction"
    select_model(chat, "other")
    chat.model.queue(Reply("Cold", usage={"input_tokens": sum(chat.last.sizes), "output_tokens": 1}))
    chat.ask()
    found = chat.get("timeline")
    assert found["requests"][-1]["cold"]["cause"] == "model" and found["summaries"]["calls"] == 1
    received = [sum(request.sizes) for request in chat.model.seen(session=chat.id)]
    assert [row["tokens"] for row in found["requests"]][:-1] == received[:-1]
    assert_reported_as_received(chat)
    second = found["requests"][1]["seq"]
    assert chat.get("context", at=second)["tokens"] == pytest.approx(received[1], rel=0.01)
    assert chat.get("request/sent", at=second, changes="true")["total"] == 2
    assert [thing["name"] for thing in chat.get("breakdown", at=second)["files"]] == ["file-1.txt"]


def test_an_edit_made_while_an_answer_streams_or_with_edits_off_is_not_in_that_request(chat, shears):
    gate = Gate()
    chat.model.queue(Reply(calls=[chat.read("held", 5)], gate=gate), "Done")
    chat.host.send(chat.id, "Hold on")
    gate.wait()
    chat.post("drop", first=1)
    shears("omit", chat.id, "--from", 2)
    gate.release()
    chat.host.wait(chat.id)
    chat.rewrite(3, "my version")
    for settings in {"enabled": False}, {"rewriteInContext": False}, {}:
        apply_settings(chat.host, **settings)
        chat.ask()
    assert_reported_as_received(chat)


def test_subagents_and_forks_are_billed_once(chat):
    before = chat.get("usage")["totals"]["uncached"] - chat.get("timeline")["totals"]["uncached"]
    asked = Gate()
    billed = Reply("Done.", usage={"input_tokens": 777, "output_tokens": 1}, gate=asked)
    chat.model.queue(Reply(calls=[Call("subagent_fork", {"description": "check", "prompt": "child-task"})]))
    chat.model.script = lambda request: None if request.session == chat.id else billed
    chat.ask()
    asked.wait()
    let_subagents_finish(chat)
    until(lambda: chat.get("timeline")["delegated"]["calls"])
    chat.fork(2)
    found = chat.get("timeline")
    assert [(row["label"], row["totals"]["uncached"]) for row in found["subagents"]] == [("check", 777)]
    assert chat.get("usage")["totals"]["uncached"] - before == found["totals"]["uncached"] + 777


def test_a_fork_reports_a_request_without_the_pin_that_was_removed_then_and_undone_since(chat):
    pin = chat.post("pins/put", text="Use tabs")["id"]
    chat.post("pins/delete", id=pin)
    sent = as_received(chat.ask())
    chat.post("undo")
    chat.post("undo", id=pin)
    fork = chat.fork()
    fork.ask()
    assert past_requests(chat.host.home, fork.id)[5] == [sent]
