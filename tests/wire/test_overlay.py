"""Drops and rewrites, judged by the request that reaches the model."""

import json
from threading import Thread

import pytest
from support.hosts import png
from support.wire import Chat, starts_with
from wire.hosts import let_subagents_finish

from dsh_shears.demo.loopback import Call, Gate, Reply

NO_THOUGHT = {"type": "thinking", "thinking": "…"}


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model).fill(4)


def test_a_drop_takes_whole_turns_and_leaves_the_log_alone(chat):
    before, log = chat.last, chat.log_bytes()
    outcome = chat.post("drop", first=2, last=3)
    assert chat.log_bytes() == log
    assert outcome["tokens_after"] == chat.get("state")["tokens"] < outcome["tokens_before"]

    text = chat.ask().text
    for word in ("question", "thought", "looking", "file", "answer"):
        assert [turn for turn in range(1, 5) if f"{word}-{turn}" in text] == [1, 4]

    chat.post("undrop", turns=[3])
    text = chat.ask().text
    assert "question-3" in text and "question-2" not in text
    chat.post("undo")
    assert "question-3" not in chat.ask().text
    chat.post("undo")
    assert starts_with(chat.ask(), before)
    assert chat.history() == [("undrop", "undone"), ("drop", "undone")]


def test_the_quoted_cache_cost_is_what_the_next_request_misses(chat):
    first = chat.post("drop", first=2)["cache"]["cold_tokens"]
    assert chat.post("drop", first=4)["cache"]["cold_tokens"] == 0  # it is cold already
    assert chat.post("undo")["cache"]["cold_tokens"] > 0
    chat.ask()
    missed = chat.get("overview")["context"]["reported"]["usage"]["inputTokens"]
    assert first == pytest.approx(missed, rel=0.3)
    chat.post("drop", first=1)
    assert chat.post("undo")["cache"]["cold_tokens"] == 0  # the drop was never sent


def test_a_dropped_turn_keeps_the_hosts_snapshots(chat):
    (snapshot,) = [
        event["data"]["content"][0]["text"]
        for event in chat.host.events(chat.id, "user/message")
        if event["data"]["source"]["kind"] == "runtime-context"
    ]
    system = chat.last.body["system"]
    chat.post("drop", first=1, last=4)
    request = chat.ask()
    assert request.text.count(snapshot) == 1 and request.body["system"] == system
    assert "question" not in request.text


def test_the_turn_being_answered_cannot_be_dropped_but_an_earlier_one_can(chat, model):
    held = Reply(calls=[chat.read("extra", 3)], gate=Gate())
    model.queue(held)
    chat.host.send(chat.id, "slow")
    held.gate.wait()
    assert chat.refused("drop", first=5)["code"] == "busy"
    assert chat.refused("omit", first=1)["code"] == "busy"
    chat.post("drop", first=1)
    held.gate.release()
    assert chat.host.wait(chat.id).kind == "completed"
    assert "question-1" not in chat.last.text and "extra line 2" in chat.last.text


def test_a_rewrite_stays_an_answer_and_loses_its_reasoning(chat):
    before, log = chat.last, chat.log_bytes()
    chat.rewrite(2, "新的回答 {{x}}")
    assert chat.log_bytes() == log
    request = chat.ask()
    assert {
        "role": "assistant",
        "content": [NO_THOUGHT, {"type": "text", "text": "新的回答 {{x}}"}],
    } in request.messages
    assert "answer-2" not in request.text and "musing-2" not in request.text

    chat.rewrite(2, "second try")
    chat.post("undo")
    assert "新的回答" in chat.ask().text
    chat.rewrite(2, "")
    assert starts_with(chat.ask(), before)
    edit = chat.get("edits/get", messageId=chat.answer_id(2))
    assert (edit["text"], edit["version"]) == (None, 4)
    assert [version["text"] for version in edit["versions"]] == ["second try", "新的回答 {{x}}"]


def test_rewriting_a_step_keeps_its_tool_call_and_loses_its_reasoning(chat):
    step = next(message for message in chat.last.messages if "looking-2" in json.dumps(message))
    _, _, call = step["content"]
    message = chat.host.events(chat.id, "assistant/message")[2]["data"]["message"]
    chat.post("edits/put", messageId=message["id"], text="mine")
    assert {"role": "assistant", "content": [NO_THOUGHT, {"type": "text", "text": "mine"}, call]} in chat.ask().messages


def test_rewriting_a_prompt_keeps_its_image(chat):
    chat.turn("look at this", images=[png()])
    prompt = chat.get("turn", turn=5)["messages"][0]
    chat.post("edits/put", messageId=prompt["message_id"], text="看这个")
    request = chat.ask()
    assert "看这个" in request.text and "look at this" not in request.text
    assert sum(block["type"] == "image" for message in request.messages for block in message["content"]) == 1


def test_a_save_over_a_newer_version_is_refused_with_both_texts(chat):
    name = chat.answer_id(1)
    chat.post("edits/put", messageId=name, text="first tab", baseVersion=0)
    error = chat.refused("edits/put", messageId=name, text="second tab", baseVersion=0)
    assert (error["code"], error["details"]["theirs"], error["details"]["yours"]) == (
        "version-conflict",
        "first tab",
        "second tab",
    )


def test_a_retry_is_edited_too(chat, model):
    chat.post("drop", first=2)
    model.queue(Reply(status=503))
    chat.ask()
    failed, retried = model.seen(session=chat.id)[-2:]
    assert failed.messages == retried.messages and "question-2" not in retried.text


def test_the_hosts_summary_is_made_from_the_edited_history(chat, model):
    chat.post("drop", first=2)
    chat.rewrite(3, "my version")
    assert chat.command("/compact")["kind"] == "success"
    (call,) = model.seen("summary")
    assert "my version" in call.text and "question-1" in call.text
    assert "question-2" not in call.text and "answer-3" not in call.text


def test_what_a_checkpoint_covers_cannot_be_dropped_rewritten_or_undropped(chat):
    chat.post("drop", first=2)
    chat.command("/compact")
    name = chat.get("history")["entries"][0]["id"]
    for error in (
        chat.refused("drop", first=1),
        chat.refused("undrop", first=2),
        chat.refused("edits/put", messageId=chat.answer_id(1), text="x"),
    ):
        assert (error["code"], error["details"]["checkpoint"]) == ("covered", name) and name in error["message"]


def test_nothing_is_edited_while_the_host_is_summarizing(chat, model):

    held = Reply("A summary.", gate=Gate())
    model.queue(held, kind="summary")
    compacting = Thread(target=chat.command, args=("/compact",))
    compacting.start()
    held.gate.wait()
    error = chat.refused("drop", first=1)
    held.gate.release()
    compacting.join()
    assert error["code"] == "busy"


def test_a_fork_starts_with_its_parents_edits_and_then_goes_its_own_way(chat):
    chat.post("drop", turns=[2, 4])
    chat.rewrite(1, "my version")
    fork = chat.fork(3)
    grandchild = fork.fork()
    chat.post("undrop", all=True)
    chat.post("drop", first=3)

    for child in (grandchild, fork):
        text = child.turn("its own fourth").ask().text
        assert "my version" in text and "question-3" in text and "its own fourth" in text
        assert "question-2" not in text
    fork.post("undrop", all=True)
    assert "question-2" in fork.ask().text and "question-2" not in grandchild.ask().text
    assert "question-3" not in chat.ask().text


def test_a_forked_subagent_sees_the_edited_history(chat, model):
    chat.post("drop", first=1)
    chat.rewrite(4, "my version")
    chat.post("omit", first=2)  # written while idle, after the last turn's end, which is as far as the fork copies
    asked = Gate()
    model.queue(Reply(calls=[Call("subagent_fork", {"description": "check", "prompt": "child-task"})]))
    model.script = lambda request: None if request.session == chat.id else Reply("Done.", gate=asked)
    chat.ask()
    asked.wait()
    child = next(request for request in model.seen() if request.session != chat.id)
    assert "child-task" in child.text and "my version" in child.text and "question-3" in child.text
    assert "question-1" not in child.text and "question-2" not in child.text
    let_subagents_finish(chat)


def test_the_audit_counts_each_request_and_dry_run_and_holds_no_text(chat, shears):
    chat.post("drop", first=1, dry=True)
    assert "question-1" in chat.ask().text
    chat.post("drop", first=2)
    chat.rewrite(3, "private words")
    chat.ask()
    request, dry = shears.json("audit", "--limit", 2)
    assert (request["event"], request["dropped_turns"], request["removed"], request["replaced"]) == (
        "request",
        [[2, 2]],
        4,
        1,
    )
    assert dry["event"] == "dry-run"
    stored = b"".join(path.read_bytes() for path in (chat.host.home / "shears").glob("audit.db*"))
    assert b"private words" not in stored and b"question" not in stored


def test_edits_from_the_cli_reach_the_running_host(chat, shears):
    before = chat.last
    shears("drop", chat.id, "--from", 1)
    shears("rewrite", chat.id, "--turn", 2, "--text", "from the terminal")
    shears("omit", chat.id, "--from", 3)
    assert [entry["state"] for entry in shears.json("history", chat.id)] == ["pending", "active", "active"]
    predicted = shears.json("context", chat.id)["tokens"]
    text = chat.ask().text
    assert "from the terminal" in text and "question-1" not in text and "question-3" not in text
    assert chat.history()[0] == ("omit", "active")
    assert predicted < shears.json("context", chat.id)["tokens"] < predicted * 1.25
    for _ in range(3):
        shears("undo", chat.id)
    assert starts_with(chat.ask(), before)
