"""Retry, judged by the request that reaches the model."""

import pytest
from support.hosts import png
from support.wire import Chat, remove_plugin, turns_in

from dsh_shears.demo.loopback import Call, Gate, Reply


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model)


def ended(chat):
    """Waits for the turn that a retry began."""
    chat.turns = chat.host.wait(chat.id).turn
    return chat.last


def retried(chat, **options):
    chat.model.queue(f"answer-{chat.turns + 1}.")
    chat.post("retry", **options)
    return ended(chat)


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


def test_the_log_reloads_without_the_plugin(host, model):
    chat = Chat(host, model).turn(steps=0, images=[png()])
    retried(chat, instruction="Be brief")
    remove_plugin(host)
    assert turns_in(chat.ask(), "answer") == [1, 2]


def test_the_first_turn_after_a_hand_off_is_retried_with_its_background(chat):
    chat.turn(steps=0)
    session = chat.post("handoff/start", text="The story so far.", goal="Go on")["session"]
    chat.host.wait(session)
    new = Chat(chat.host, chat.model, session)
    assert [retried(new).text.count("The story so far.") for _ in range(2)] == [1, 1]
