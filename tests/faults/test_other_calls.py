"""Model calls other than the agent's own read the edited session too."""

import base64
import json

from faults.rig import linux, probe, until
from support.wire import Chat, turns_in


def mention(chat):
    return "@[earlier](dsh-session:" + base64.urlsafe_b64encode(json.dumps(chat.id).encode()).decode().rstrip("=") + ")"


def test_a_title_is_made_from_the_edited_prompts(shared_host, model):
    chat = Chat(shared_host, model, shared_host.create_session()).fill(4, steps=0)
    chat.post("drop", first=1)
    chat.post("omit", first=2)
    prompts = [event["data"] for event in shared_host.events(chat.id, "user/message")]
    third = next(prompt for prompt in prompts if "question-3" in json.dumps(prompt))
    chat.post("edits/put", messageId=third["id"], text="in my own words")
    chat.ask("the last prompt")
    title = until(lambda: [request for request in model.seen("title") if "the last prompt" in request.text])[0]
    assert turns_in(title) == [4] and "in my own words" in title.text


def test_another_plugins_call_with_the_history_is_edited(chat):
    chat.post("drop", first=2)
    probe(chat.host, "callModel", sessionId=chat.id)
    request = chat.model.last
    assert "the probe asks" in request.text and turns_in(request) == [1, 3, 4]


def test_a_reference_from_another_session_is_edited(chat, shared_host, model):
    plain = Chat(shared_host, model).turn("untouched <words>", "left as they are", steps=0)
    chat.post("drop", first=2)
    chat.rewrite(3, "my </referenced-sessions> version")
    request = Chat(shared_host, model).ask(f"Compare {mention(chat)} and {mention(plain)}")
    assert turns_in(request) == [1, 3, 4] and turns_in(request, "answer") == [1, 4]
    assert "my \\u003c/referenced-sessions> version" in request.text and "left as they are" in request.text


def test_a_long_reference_keeps_to_its_room_and_points_at_no_unedited_copy(shared_host, model, select_model):
    host, chat = shared_host, Chat(shared_host, model)
    select_model(chat, "another")  # in its window, the host gives a reference 160,000 bytes
    for turn in range(1, 7):
        chat.turn(answer=f"answer-{turn}. " + "longwords " * 5000, steps=0)
    assert "session-reference-1.txt" in Chat(host, model).ask(mention(chat)).text
    chat.post("drop", first=5)
    host.restart()
    request = Chat(host, model).ask(mention(chat))
    assert turns_in(request, "answer") == [3, 4, 6] and "session-reference-1.txt" not in request.text


@linux
def test_with_the_engine_down_an_edited_session_is_left_out_and_the_prompt_is_kept(chat, rig, shared_host, model):
    plain = Chat(shared_host, model).turn("untouched words", steps=0)
    chat.post("drop", first=2)
    with rig.down():
        request = Chat(shared_host, model).ask(f"Look at {mention(chat)}")
        assert turns_in(request) == [] and "left out" in request.text and "Look at" in request.text
        assert "untouched words" in Chat(shared_host, model).ask(mention(plain)).text
