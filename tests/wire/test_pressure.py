"""Edits beside the host's automatic compaction, which here starts at 30,000 tokens and keeps 7,000."""

import pytest
from support.model import OVERFLOW
from support.wire import Chat, starts_with


@pytest.fixture(scope="module")
def shared_options():
    return {"lean": True, "compact_at": 30_000, "retain": 7_000, "window": 200_000}


def until_compacted(chat, most=30):
    calls = len(chat.model.seen("summary"))
    for _ in range(most):
        chat.turn(lines=120)
        if len(chat.model.seen("summary")) > calls:
            return chat.model.seen("summary")[calls:]
    raise AssertionError("the host never compacted")


def nearly_full(chat):
    while chat.turn(lines=120).get("state")["tokens"] < 27_500:
        pass
    return chat


def failed_compactions(chat):
    return [event for event in chat.host.events(chat.id, "compaction/end") if "error" in event["data"]]


def test_the_host_compacts_restored_history_in_one_call_and_keeps_its_tail(chat):
    last = nearly_full(chat).turns - 1
    chat.post("omit", first=1, last=last)
    chat.fill(2, lines=120).post("undo")  # over the threshold now, with less than the host's tail after the range
    chat.turn().turn()
    (call,) = chat.model.seen("summary")
    assert "thought-3" in call.text and "restored as a transcript" not in call.text
    assert f"thought-{last}" in chat.last.text and "thought-3" not in chat.last.text and not failed_compactions(chat)


def test_undo_says_first_that_the_host_would_compact_again_and_it_then_does(chat):
    until_compacted(chat)
    assert "compacts-again" in chat.post("undo", dry=True)["warnings"]
    chat.post("undo")
    chat.turn().turn()
    assert "question-2" in chat.model.seen("summary")[1].text
    assert len(chat.model.seen("summary")) == 2 and not failed_compactions(chat)


def test_one_huge_slot_with_no_tail_behind_it_does_not_jam_compaction(chat):
    nearly_full(chat).command("/compact")
    chat.fill(2, lines=120).post("undo")
    chat.turn().turn()
    assert len(chat.model.seen("summary")) == 2 and not failed_compactions(chat)
    assert "question-2" not in chat.last.text


def test_no_summary_is_paid_for_while_drops_keep_the_real_request_small(chat):
    before = chat.fill(8, lines=120).last
    chat.post("drop", first=1, last=7)
    earlier = chat.ask()
    chat.fill(6, lines=120)
    assert not chat.model.seen("summary")
    assert starts_with(chat.last, earlier)  # settling changed no request, so the cache stayed warm
    assert chat.get("history")["entries"][0]["settled"]

    chat.post("drop", first=10, last=15)
    chat.post("undrop", first=1, last=7)
    assert starts_with(chat.ask(), before) and not chat.model.seen("summary")
    (call,) = until_compacted(chat)
    assert "question-3" in call.text and "question-12" not in call.text and not failed_compactions(chat)


def test_a_pin_is_in_every_request_and_in_no_summary(chat, model):
    rule = "永远用中文回答 {{not_a_variable}}"
    first = chat.turn().last
    pin = chat.post("pins/put", text=rule)
    assert pin["cache"]["cold_tokens"] == 0
    start = len(model.requests)
    second = chat.ask()
    assert starts_with(second, first) and starts_with(chat.ask(), second)
    (call,) = until_compacted(chat)
    missed = sum(call.sizes) - sum(first.sizes)
    assert pin["cache"]["summary_cold_tokens"] == pytest.approx(missed, rel=0.25)
    chat.command("/compact")
    chat.fill(3, lines=120).post("trim/run", keep="0")
    model.queue(OVERFLOW)
    chat.ask()
    chat.fork(1).ask()
    for request in model.requests[start:]:
        assert request.text.count(rule) == (request.kind == "agent")

    chat.post("pins/put", id=pin["id"], text="Use English.")
    assert rule not in chat.ask().text and "Use English." in chat.last.text
    chat.post("pins/delete", id=pin["id"])
    assert "Use English." not in chat.ask().text


def test_autopilot_cuts_inside_a_running_turn_before_the_host_would(chat, model):
    chat.turn("Never touch the vendor folder.")
    chat.post("autopilot/set", enabled=True, threshold="28k", target="16k")
    chat.turn(steps=30, lines=120)
    assert not model.seen("summary")
    entries = chat.get("history")["entries"]
    assert 2 <= len(entries) <= 6 and {entry["by"] for entry in entries} == {"autopilot"}
    assert "Never touch the vendor folder." in chat.last.text and "file-2-29 line 119" in chat.last.text
    for request in model.seen():
        assert ("shears_recall" in request.text) <= ("shears_recall" in str(request.body["tools"]))


def test_autopilot_leaves_alone_what_the_user_has_just_restored(chat):
    chat.post("autopilot/set", enabled=True, threshold="16k", target="12k")
    while not chat.history():
        chat.turn(lines=120)
    chat.post("undo")
    for _ in range(3):
        assert "file-1 line 100" in chat.ask().text
    assert "file-1 line 100" not in chat.ask().text
    assert [state for _, state in chat.history()] == ["active", "undone"]


def test_an_undo_that_would_not_fit_the_window_is_refused(make_host, home, model):
    chat = Chat(make_host(window=32_000), model)
    until_compacted(chat)
    until_compacted(chat)
    chat.post("undo")
    assert chat.refused("undo")["code"] == "over-window"
