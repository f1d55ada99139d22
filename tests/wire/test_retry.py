"""Retry, judged by the request that reaches the model."""

import time

import pytest
from support.hosts import png
from support.model import OVERFLOW
from support.retrying import REFUSED, call, delegate, ended, held, retried, script, warnings, write
from support.sent import as_received, past_requests
from support.wire import Chat, turns_in
from wire.hosts import select_model

from dsh_shears.demo.loopback import Call, Gate, Reply


def states(chat, shears):
    return [row["state"] for row in shears.json("attempts", chat.id)]


def reported_as_sent(chat):
    reported = [each for turn in past_requests(chat.host.home, chat.id).values() for each in turn]
    sent = [as_received(request) for request in chat.model.seen(session=chat.id)]
    return reported and all(each in sent for each in reported)


def test_a_retry_repeats_the_request_with_its_image_and_one_attempt_is_read(chat, model, shears):
    chat.turn(steps=0).turn(steps=0, images=[png()])
    first = chat.last
    assert chat.post("retry", dry=True)["state"] == "dry" and chat.last is first
    assert retried(chat).messages == first.messages
    model.queue("answer-4.")
    assert chat.command("/retry Be brief")["kind"] == "success"
    request = ended(chat)
    assert "question-2.\n\nBe brief" in request.text and turns_in(request, "answer") == [1]
    assert [block["type"] for block in request.messages[-1]["content"]].count("image") == 1

    assert turns_in(chat.fork(3).ask(), "answer") == [1, 3]
    assert [row["state"] for row in shears.json("attempts", chat.id)] == ["aside", "aside", "read"]
    shears("attempts", chat.id, "--choose", 2)
    assert "1/3 turn 2 (read): answer-2." in chat.command("/attempts")["text"]
    assert turns_in(chat.ask(), "answer") == [1, 2]
    chat.command("/attempts 3")
    assert chat.command("/compact")["kind"] == "success"
    assert not {2, 4} & set(turns_in(model.seen("summary")[-1], "answer"))


def test_the_edited_text_is_sent_and_is_logged_with_no_replacement(chat):
    chat.turn("Call her Ann.", steps=0)
    chat.post("edits/put", messageId=chat.prompt_id(1), text="Name her Ann.")
    chat.post("replace", old="Ann", new="Bea")
    assert "Name her Bea." in retried(chat).text
    request = retried(chat, text="Ann is her name.")
    assert "Bea is her name." in request.text and "Name her" not in request.text
    said = [event["data"] for event in chat.host.events(chat.id, "user/message")]
    prompts = [message["content"][0]["text"] for message in said if message["source"]["kind"] == "user"]
    assert prompts == ["Call her Ann.", "Name her Ann.", "Ann is her name."]


def test_changed_files_are_named_before_anything_is_sent(chat, model):
    model.queue(Reply(calls=[Call("write", {"file_path": "made.txt", "content": "x"})]), "answer-1.")
    chat.ask()
    refusal = chat.command("/retry")
    assert refusal["kind"] == "error" and "made.txt" in refusal["text"] and chat.history() == []
    assert chat.command("/retry --anyway")["kind"] == "success"
    assert "made.txt" not in ended(chat).text and (chat.host.workspace / "made.txt").exists()


def test_when_the_new_attempt_fails_the_old_one_is_read_again(chat, model):
    chat.turn(steps=0)
    model.queue(Reply("No.", status=400))
    chat.post("retry", text="Other words")
    ended(chat)
    assert chat.get("state")["attempts"] == [{"turns": [1, 2], "chosen": 1, "failed": [2]}]
    request = chat.ask()
    assert turns_in(request, "answer") == [1] and "Other words" not in request.text


def test_a_running_attempt_stays_chosen_and_a_refused_send_changes_nothing(chat, model):
    chat.turn(steps=0)
    gate = Gate()
    model.queue(Reply("answer-2.", gate=gate))
    chat.post("retry")
    gate.wait()
    refusals = chat.refused("undo"), chat.refused("choose", turn=1), chat.refused("retry")
    assert {each["code"] for each in refusals} == {"busy"}
    chat.host.send(chat.id, "Queued")
    chat.host.cancel(chat.id)
    gate.release()
    ended(chat)
    before = chat.get("state")["attempts"]
    assert chat.refused("retry")["key"] == "error.busy.queued"
    assert chat.get("state")["attempts"] == before and chat.history()[0] == ("retry", "undone")


def test_the_first_turn_after_a_hand_off_is_retried_with_its_background(chat):
    chat.turn(steps=0)
    session = chat.post("handoff/start", text="The story so far.", goal="Go on")["session"]
    chat.host.wait(session)
    new = Chat(chat.host, chat.model, session)
    assert [retried(new).text.count("The story so far.") for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("end", ["stop", "error", "max-tokens", "silence"])
@pytest.mark.parametrize("looks", [False, True])
def test_an_attempt_that_only_thought_or_looked_gives_way(chat, model, shears, end, looks):
    chat.turn(steps=0)
    thinking = Reply(reasoning="Hm.", gate=Gate() if end == "stop" else None)
    if looks:
        said = "" if end == "silence" else "Let me see."
        model.queue(Reply(said, calls=[chat.read("seen", 3), Call("edit", {"file_path": "absent.txt"})]))
    model.queue({"error": REFUSED, "max-tokens": Reply(reasoning="Hm.", stop="max_tokens")}.get(end, thinking))
    chat.post("retry")
    if thinking.gate:
        thinking.gate.wait()
        time.sleep(0.3)  # for the host to take in the thought
        chat.host.cancel(chat.id)
    assert "answer-1." not in ended(chat).text
    assert states(chat, shears) == ["read", "aside"]
    assert chat.get("state")["attempts"] == [{"turns": [1, 2], "chosen": 1, "failed": [2]}]
    request = chat.ask()
    assert turns_in(request, "answer") == [1] and "Hm." not in request.text and "seen line" not in request.text
    assert reported_as_sent(chat)


@pytest.mark.parametrize(
    ("preset", "step", "chosen"),
    [
        ("standard", write("kept.txt"), 2),
        ("standard", Reply("Half an ans", stop="max_tokens"), 2),
        ("ptc", call("run_code", code="await tools.write({file_path: 'p.txt', content: 'x'})", description="W"), 2),
        ("ptc", call("run_code", code="await tools.glob({pattern: '*'})", description="Look"), 1),
    ],
)
def test_an_attempt_that_changed_something_or_began_to_answer_stays(shared_host, model, preset, step, chosen):
    chat = Chat(shared_host, model, shared_host.create_session(preset=preset)).turn(steps=0)
    chat.command("/permission danger-full-access")
    model.queue(step, REFUSED)
    chat.post("retry")
    ended(chat)
    model.reset()
    assert turns_in(chat.ask(), "answer") == ([1] if chosen == 1 else [])


def test_a_command_that_we_refused_changed_nothing(chat, model):
    (chat.host.workspace / "pin.txt").write_text("7741")
    chat.turn(steps=0).post("replace", old="7741", new="[PIN]")
    model.queue(call("bash", command="echo [PIN] > pin.txt", description="Save"), REFUSED)
    chat.post("retry")
    assert "Nothing was run" in ended(chat).text and "answer-1." in chat.ask().text


def test_a_crash_in_the_new_attempt_gives_way_too_and_ends_the_old_ones_work(host, model):
    chat, child, last = Chat(host, model), held(), Reply(reasoning="Hm.", gate=Gate())
    remind = call("schedule_create", title="Backups", prompt="Check.", after_seconds=9999)
    script(chat, [delegate("Count"), remind, "answer-1.", "answer-2."], {"Count": [child]})
    chat.ask()
    chat.ask()
    child.gate.wait()
    model.queue(Reply(calls=[chat.read("seen", 3)]), last)
    chat.post("retry")
    last.gate.wait()
    assert {"still-running", "stays"} <= warnings(chat, "drop", first=1).keys()
    host.kill()
    host.restart()
    assert turns_in(chat.ask(), "answer") == [1, 2]
    assert {"still-running", "stays"} & warnings(chat, "drop", first=1).keys() == {"stays"}


@pytest.mark.parametrize("by", ["host", "autopilot"])
def test_a_checkpoint_made_for_a_failed_attempt_gives_the_earlier_one_back(chat, model, shears, by):
    chat.fill(3, lines=400)
    if by == "host":
        model.queue(OVERFLOW, REFUSED)
    else:
        model.queue(Reply(calls=[chat.read("big", 1200)]), REFUSED)
        limit = chat.get("state")["tokens"] + 2000
        chat.post("autopilot/set", enabled=True, threshold=str(limit))
    chat.post("retry")
    assert "thought-1" not in ended(chat).text
    chat.post("autopilot/set", enabled=False)
    assert chat.history()[0] == ("compaction" if by == "host" else "trim", "undone")
    assert states(chat, shears) == ["read", "aside"]
    for each in chat.fork(3), chat.fork(), chat, chat:
        request = each.ask()
        assert "thought-3" in request.text
        assert request.text.count("question-3.") == request.text.count("answer-3.") == 1
    assert reported_as_sent(chat)
    assert chat.command("/compact")["kind"] == "success" and "answer-3." in model.seen("summary")[-1].text
    assert states(chat, shears) == ["summarized", "aside"] and chat.ask()


def test_a_retry_after_that_failure_works_and_keeps_its_own_checkpoint(chat, model):
    chat.fill(3, lines=400)
    model.queue(OVERFLOW, REFUSED)
    chat.post("retry")
    ended(chat)
    model.queue(OVERFLOW)
    retried(chat)
    request = chat.ask()
    assert turns_in(request, "answer") == [5] and request.text.count("question-3.") == 1
    assert "A summary of" in request.text


def test_a_fork_at_the_earlier_attempt_gets_no_digest_that_left_it_out(chat):
    chat.fill(3, lines=400)
    retried(chat)
    chat.post("trim/run", first=1, last=3)
    assert "answer-3." in chat.fork(3).ask().text


def test_a_prompt_that_the_host_would_not_take_is_refused_in_the_preview_too(chat, model):
    chat.turn(steps=0, images=[png()])
    select_model(chat, "text-only")
    sent = len(model.requests)
    for dry in True, False:
        assert "text-only" in chat.refused("retry", dry=dry)["message"]
    assert len(model.requests) == sent and chat.history() == []
    chat.turn(steps=0)
    assert retried(chat).body["model"] == "text-only"

    chat.host.call("workspace/archiveSession", request={"sessionId": chat.id})
    assert chat.refused("retry")["key"] == "error.busy.archived"
