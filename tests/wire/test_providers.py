"""Edited history under each provider's rules, through the host's own adapters."""

import os
import signal
import sqlite3
from contextlib import closing

import pytest
from faults.rig import Rig, linux, patch, status, until
from support.model import Model, content_of
from support.sent import assert_reported_as_received
from support.wire import Chat

from dsh_shears.demo.loopback import Call, Reply, Request

TOOLS = [{"name": "read"}]


def user(text):
    return {"role": "user", "content": [{"type": "text", "text": text}]}


def answer(*blocks):
    return {"role": "assistant", "content": list(blocks)}


@pytest.fixture
def strict():
    with Model() as model:

        def send(name, *messages, reply="OK", tools=TOOLS):
            """The reply's blocks, or why the request is refused."""
            model.script = lambda _: reply
            sent = model.respond(Request({"model": name, "messages": messages, "tools": tools, "max_tokens": 10}, {}))
            return content_of(sent) if sent.status == 200 else sent.text

        model.windows["tiny"] = 100
        yield send


def test_the_model_refuses_a_malformed_or_oversized_request(strict):
    (call,) = strict("deepseek", user("a"), reply=Reply(calls=[Call("read", {})]))
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call["id"], "content": []}]}
    assert strict("deepseek", user("a"), answer(call), result) == [{"type": "text", "text": "OK"}]
    assert "tool_result" in strict("deepseek", user("a"), answer(call), user("b"))
    assert "tool_result" in strict("deepseek", result)
    assert "empty" in strict("deepseek", user(""))
    assert "first message" in strict("deepseek", answer(call), result)
    assert "maximum context length" in strict("tiny", user("word " * 100))


def test_deepseek_wants_reasoning_back_when_tools_are_sent(strict):
    thinking, text = strict("deepseek", user("a"), reply=Reply("one", reasoning="Hm."))
    assert "passed back" in strict("deepseek", user("a"), answer(text), user("b"))
    assert "passed back" in strict("deepseek", user("a"), answer(text | {"text": "mine"}), user("b"))
    assert isinstance(strict("deepseek", user("a"), answer(text), user("b"), tools=[]), list)
    assert isinstance(strict("deepseek", user("a"), answer(thinking, text), user("b")), list)


def test_anthropic_binds_reasoning_to_all_that_came_before(strict):
    history = []
    for word in "abc":
        history.append(user(word))
        history.append(answer(*strict("claude", *history, reply=Reply(word * 2, reasoning=word * 3))))

    def verdict(changes, **options):
        result = strict("claude", *(changes.get(at, each) for at, each in enumerate(history)), user("d"), **options)
        return result if isinstance(result, str) else "accepted"

    bare = {at: answer(history[at]["content"][1]) for at in (1, 3, 5)}
    assert verdict({}) == verdict(bare) == verdict({1: bare[1]}) == verdict({5: bare[5]}) == "accepted"
    for refused in (verdict({3: bare[3]}), verdict({2: user("other")}), verdict({}, tools=[])):
        assert "different conversation" in refused
    thinking, text = history[5]["content"]
    assert "Invalid `signature`" in verdict({5: answer(thinking | {"thinking": "…"}, text)})


@pytest.fixture
def through_pi(make_host, model):
    def start(name, before_start=lambda host: None):
        entry = {"contextWindow": 400_000, "reasoningEfforts": {"high": "high"}}
        entries = [entry | {"id": each} for each in (name, f"{name}-2")]
        provider = {"api": "anthropic-messages", "baseURL": model.url, "apiKeyEnv": "KEY", "models": entries}
        rows = [
            {"id": "llm-pi-ai", "config": {"providers": {"custom": provider}}},
            {"id": "agent-default-model", "config": {"provider": "custom", "model": name, "reasoningEffort": "high"}},
        ]
        model.script = lambda request: Reply("Fine.", reasoning=f"idea-{len(model.requests)}.")
        host = make_host(patches=rows, env={"KEY": "scripted"}, start=False)
        before_start(host)
        return PiChat(host.start(), model)

    return start


class PiChat(Chat):
    @property
    def last(self):
        """That adapter does not name the session."""
        return self.model.last


@pytest.mark.parametrize("name", ["claude-custom", "deepseek-custom"])
def test_every_edit_and_its_undo_is_accepted_through_pi_ai(through_pi, model, name):
    chat = through_pi(name).fill(7, lines=250)
    assert chat.last.body["thinking"]["type"] == "enabled" and "thought-1" in chat.last.text
    step = chat.host.events(chat.id, "assistant/message")[2]["data"]["message"]["id"]
    for edit, gone, back in [
        (lambda: chat.rewrite(2, "mine"), "musing-2", "answer-2"),
        (lambda: chat.post("edits/put", messageId=step, text="my step"), "thought-2", "looking-2"),
        (lambda: chat.post("replace", old="thought-4", new="notion"), "thought-4", "looking-4"),
        (lambda: chat.post("drop", turns=[1, 3]), "question-3", "question-3"),
        (lambda: chat.post("omit", first=2, last=5), "question-4", "answer-4"),
        (lambda: chat.post("shrink"), "file-2 line 200", "file-2 line 200"),
        (lambda: chat.post("trim/run", mode="deep"), "file-2 line 200", "file-2 line 200"),
        (lambda: chat.post("pins/put", text="Use tabs."), "left out", "question-1"),
    ]:
        edit()
        assert gone not in chat.ask().text
        chat.ask()
        chat.post("undo")
        assert back in chat.ask().text
    chat.host.restart()
    chat.ask()
    fork = PiChat(chat.host, model, chat.host.fork(chat.id))
    fork.ask()
    assert_reported_as_received(chat, model.seen()[:-1])
    assert_reported_as_received(fork, model.seen())
    assert chat.command("/compact")["kind"] == "success"
    chat.ask()
    assert model.refused == []


def test_claude_keeps_the_reasoning_that_is_still_valid(through_pi):
    chat = through_pi("claude-custom").turn()
    chat.post("pins/put", text="Use tabs.")
    chat.fill(4)
    chat.post("drop", turns=[3])
    text = chat.fill(2).last.text
    assert [turn for turn in range(2, 8) if f"thought-{turn}" in text] == [2, 6, 7]
    assert_reported_as_received(chat, chat.model.seen())
    changed = chat.get("request/sent", at=chat.host.events(chat.id, "assistant/message")[10]["seq"], changes="true")
    assert [message["turn"] for message in changed["messages"] if message["change"] == "changed"] == [4, 4, 5]

    patch(chat.host, config={"enabled": False})
    until(lambda: not status(chat.host).json["enabled"])
    text = chat.fill(2).last.text
    assert "question-3" in text and [turn for turn in range(2, 10) if f"thought-{turn}" in text] == [8, 9]
    assert_reported_as_received(chat, chat.model.seen())


def test_another_claude_model_is_reported_without_the_first_ones_reasoning(through_pi):
    chat = through_pi("claude-custom").fill(2)
    chat.host.select_model(chat.id, "claude-custom-2", provider="custom")
    chat.fill(2)
    assert_reported_as_received(chat, chat.model.seen())


def test_a_damaged_record_of_what_was_left_out_fails_no_request(through_pi, model):
    chat = through_pi("claude-custom").fill(3)
    chat.post("drop", turns=[2])
    chat.turn().host.stop()
    with closing(sqlite3.connect(next(chat.host.home.rglob("audit.db")))) as db, db:
        assert db.execute("UPDATE left_out SET body = 'damaged'").rowcount
    chat.host.start()
    assert "question-2" not in chat.turn().last.text and model.refused == []


@linux
def test_with_its_edits_undone_a_claude_session_goes_on_while_the_engine_is_down(through_pi, model):
    rigs = []
    chat = through_pi("claude-custom", lambda host: rigs.append(Rig(host))).fill(2)
    chat.post("drop", turns=[1])
    chat.turn().post("undo")
    assert "thought-4" in chat.fill(2).last.text
    with rigs[0].down():
        assert "thought-" not in chat.turn().last.text
    assert "thought-7" in chat.turn().last.text and "thought-4" not in chat.last.text
    assert model.refused == []


@linux
def test_with_edits_off_a_claude_session_does_not_wait_for_a_hung_engine(through_pi, model):
    chat = through_pi("claude-custom", Rig).fill(2)
    chat.post("drop", turns=[1])
    patch(chat.turn().host, config={"enabled": False})
    until(lambda: not status(chat.host).json["enabled"])
    os.kill(hung := chat.host.rig.pid, signal.SIGSTOP)
    text = chat.turn().last.text
    os.kill(hung, signal.SIGCONT)  # it raises if the request waited until the bridge had killed the engine
    assert "question-1" in text and "thought-" not in text and model.refused == []
