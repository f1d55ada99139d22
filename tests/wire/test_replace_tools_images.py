"""Replace, images and tools, judged by the request that reaches the model."""

import json

from support.hosts import png
from support.wire import starts_with

from dsh_shears.demo.loopback import Call, Reply

KEY = 'sk-live-9f8e"7d6c\\5b4a'


def leak(chat):
    """A turn that has the key in the prompt, reasoning, a call's arguments, a result and the answer."""
    name = f"{chat.id}-{chat.turns}.env"
    write = Call("write", {"file_path": name, "content": f"KEY={KEY}\n"})
    read = Call("read", {"file_path": name})
    chat.model.queue(Reply(reasoning=f"Save {KEY}.", calls=[write]), Reply(reasoning="Check.", calls=[read]))
    chat.model.queue(Reply(f"I saved {KEY}.", reasoning="Done."))
    return chat.ask(f"My key is {KEY}")


def holds_key(request):
    return "9f8e" in json.dumps([request.body.get("system"), request.messages])


def test_a_replaced_text_is_in_no_call_now_or_later_and_comes_back_on_undo(chat, model):
    leak(chat)
    chat.post("pins/put", text=f"Use {KEY}")
    before = chat.ask()
    outcome = chat.post("replace", old=KEY, new='<the "key">')
    assert outcome["detail"].endswith("in 6 places") and "change it" in outcome["warnings"]["in-log"]

    first = len(model.requests)
    request = chat.ask()
    (call,) = [b for message in request.messages for b in message["content"] if b.get("name") == "write"]
    assert call["input"]["content"] == 'KEY=<the "key">\n' and request.text.count('<the "key">') == 6
    leak(chat)
    chat.fork().ask()
    chat.fill(2, lines=300).post("trim/run", first=1, last=chat.turns - 1)
    assert "<the" in chat.recall(turn=1)["text"].replace("&lt;", "<")
    assert chat.command("/compact")["kind"] == "success"
    assert model.seen("summary") and not any(map(holds_key, model.requests[first:]))

    undone = [chat.post("undo") for _ in range(3)]
    assert undone[-1]["detail"].startswith("replace ") and starts_with(chat.ask(), before)


def test_no_report_prints_the_replaced_text(chat, shears):
    leak(chat)
    chat.rewrite(1, f"Mine: {KEY}")
    drop = chat.post("drop", first=1)["id"]
    chat.post("pins/put", text=f"Use {KEY}")
    printed = [shears("replace", chat.id, KEY, "X", "--dry").stdout, shears("replace", chat.id, KEY, "X").stdout]
    commands = ["history", "turns", "context", "pins", "rules", "audit", "digest", "topics", "show --turn 1"]
    commands += ["request", "timeline", "context --each"]
    for line in [*commands, f"history {drop} --originals", "undo --dry", "search key", "recall key"]:
        verb, *args = line.split()
        printed.append(shears(verb, chat.id, *args, "--json").stdout)
    printed += [json.dumps(chat.get(route)) for route in ("overview", "history", "request", "compare/answers")]
    assert [text for text in printed if "9f8e" in text] == []


def test_a_new_name_that_holds_the_old_one_is_not_replaced_again(chat):
    chat.turn("Ann met Bob.", "Ann smiled.", steps=0)
    assert chat.command("/replace Ann Anna")["kind"] == "success"
    text = chat.turn("Anna left.", "Ann ran.", steps=0).ask().text
    assert [word for word in text.split() if word.startswith("Ann")] == ["Anna"] * 4


def test_a_message_that_was_only_the_replaced_text_is_not_sent_empty(chat):
    chat.turn("hunter2", "hunter2", steps=0).post("replace", old="hunter2", new="")
    assert "hunter2" not in chat.ask().text


def images_in(request):
    return [block for message in request.messages for block in message["content"] if block["type"] == "image"]


def test_old_images_become_a_line_and_their_text_stays(chat):
    chat.ask("The red one", images=[png(), png((0, 0, 200))])
    before = chat.ask("The green one", images=[png((0, 200, 0))])
    assert chat.post("shrink", images=True)["detail"] == "2 images"
    request = chat.ask()
    assert len(images_in(request)) == 1 and "The red one" in request.text
    assert request.text.count("The user removed an image here") == 2 and "32×32" in request.text
    assert len(images_in(chat.fork(1).ask())) == 0
    chat.post("undo")
    assert starts_with(chat.ask(), before)


def test_shrinking_the_image_that_a_provider_refuses_rescues_the_session(chat, model, shears):
    model.script = lambda request: Reply("Bad image.", status=400) if images_in(request) else None
    assert chat.host.prompt(chat.id, "Look", images=[png()]).kind == "error"
    (prompt,) = [message["seq"] for message in chat.get("turn", turn=1)["messages"] if message["kind"] == "user"]
    assert "is not a tool result" in shears("shrink", chat.id, "--seq", prompt, check=False).stderr
    shears("shrink", chat.id, "--images")
    assert "Look" in chat.ask().text


def offered(request):
    return {tool["name"] for tool in request.body.get("tools", ())}


def test_a_hidden_tool_is_not_offered_and_old_calls_to_it_stay(chat, model):
    before = chat.fill(2).last
    rows = {row["name"]: row for row in chat.get("tools")}
    assert rows.keys() == offered(before) and (rows["read"]["calls"], rows["write"]["calls"]) == (2, 0)
    outcome = chat.post("tools/switch", hide=["read*", "write"], show=["read_image"])
    saved = outcome["tokens_before"] - outcome["tokens_after"]
    assert saved == rows["read"]["tokens"] + rows["write"]["tokens"]

    for request in chat.ask(), chat.fork().ask():
        assert offered(before) - offered(request) == {"read", "write"} and starts_with(request, before)
    assert chat.command("/tools hide *")["kind"] == "success" and offered(chat.ask()) == set()
    assert chat.refused("tools/switch", hide=["no-such-tool"])["code"] == "target-not-found"
    chat.post("undo")
    chat.post("undo")
    assert chat.ask().body["tools"] == before.body["tools"]
