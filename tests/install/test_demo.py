"""The demo's sample sessions, and the scripted model and the host driver that it and every host test stand on."""

import pytest
from support.hosts import chat, png

from dsh_shears.demo.loopback import Call, Gate, Reply
from dsh_shears.demo.samples import NAMES, WINDOW, StandIn, sample, seed


@pytest.fixture(scope="module")
def shared_options():
    return {"plugin": False, "window": WINDOW}


def test_a_turn_carries_reasoning_tools_and_an_image(shared_host, model):
    (shared_host.workspace / "note.txt").write_text("剪刀", encoding="utf-8")
    model.queue(Reply(reasoning="Look.", signature="sig", calls=[Call("read", {"file_path": "note.txt"})]), "Done")
    end = shared_host.prompt(shared_host.create_session(), "Read it", images=[png()])
    assert (end.turn, end.kind) == (1, "completed")
    first, second = model.seen()
    assert (first.prompt, first.results) == ("Read it", [])
    assert "image" in [block["type"] for block in first.messages[0]["content"]]
    assert "剪刀" in str(second.results)
    assert {"type": "thinking", "thinking": "Look.", "signature": "sig"} in second.messages[-2]["content"]


def test_usage_is_counted_and_a_repeated_prefix_is_cached(shared_host, model):
    model.queue("a", "b", Reply("c", usage=None))
    session = chat(shared_host, "one", "two", "three")
    first, second, third = (event["data"].get("usage") for event in shared_host.events(session, "assistant/message"))
    assert second["cacheReadTokens"] == first["inputTokens"] > 1000
    assert not third or third["inputTokens"] == 0
    assert [request.prompt for request in model.seen(session=session)] == ["one", "two", "three"]
    assert len(model.seen("title", session)) == 1


def test_a_server_error_is_retried_and_a_refusal_ends_the_turn(shared_host, model):
    model.queue(Reply(status=503), "Fine", Reply("No.", status=400))
    session = chat(shared_host, "one")
    assert len(model.seen()) == 2
    assert shared_host.prompt(session, "two").kind == "error"


def test_a_held_reply_can_be_cancelled(shared_host, model):
    gate = Gate()
    model.queue(Reply("Half an ans", gate=gate))
    session = shared_host.create_session()
    shared_host.send(session, "Go")
    gate.wait()
    shared_host.cancel(session)
    assert shared_host.wait(session).kind == "aborted"


def test_a_fork_holds_the_turns_up_to_the_one_named(shared_host, model):
    fork = shared_host.fork(chat(shared_host, "apple", "banana"), turn=1)
    assert shared_host.prompt(fork, "cherry").turn == 2
    assert "apple" in model.last.text
    assert "banana" not in model.last.text


@pytest.mark.parametrize("name", NAMES)
def test_a_sample_plays_as_written_and_is_worth_trimming(shared_host, model, shears, name):
    session = seed(shared_host, model, name)[name]
    ends = [end["data"]["reason"]["kind"] for end in shared_host.events(session, "turn/end")]
    assert ends == ["aborted" if turn.abort else "completed" for turn in sample(name).turns]
    results = [b for m in model.last.messages for b in m["content"] if b["type"] == "tool_result"]
    assert len(results) == sum(len(step.calls) for turn in sample(name).turns for step in turn.steps)
    assert [result for result in results if result["is_error"]] == []
    assert not model.seen("summary")
    trim = shears.json("trim", session, "--dry")
    assert trim["tokens_after"] < 0.7 * trim["tokens_before"]


def test_the_stand_in_reports_what_it_read_and_summarizes_only_that(shared_host, model):
    session = seed(shared_host, model, "story-zh")["story-zh"]
    model.script = StandIn()
    shared_host.prompt(session, "然后呢？")
    assert shared_host.command(session, "/compact")["kind"] == "success"
    shared_host.prompt(session, "继续")
    assert "我读到的上一条回答是：\n\n> 三娘学得很慢" in model.last.text
    assert "- 阿迟一夜修好十七把伞" in model.last.text
    assert "Orla" not in model.last.text
