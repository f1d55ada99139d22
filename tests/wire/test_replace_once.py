"""Each text passes the replacements once, whatever is made from it, and an undo takes them all back."""

import base64
import json
from uuid import uuid4

import pytest
from faults.rig import until
from support.hosts import png
from support.secrets import KEY, PEM, leaks, read_by_model
from support.wire import Chat, hand_off

from dsh_shears.demo.loopback import Call, Reply
from dsh_shears.server.operations import OPERATIONS

TYPED = "Alice is the murderer and Bob is the detective."
READ = "Bob is the murderer and Carl is the detective."


def rename(chat):
    return [chat.post("replace", old=old, new=new)["id"] for old, new in (("Bob", "Carl"), ("Alice", "Bob"))]


def sentences(request):
    return [f"{name} is the murderer" for name in ("Alice", "Bob", "Carl") if f"{name} is the murderer" in request.text]


def echo(request):
    return READ if READ in request.text and request.kind != "title" else None


def test_a_digest_and_a_stub_read_as_their_source_did_and_come_back_with_an_undo(chat):
    chat.model.queue(Reply(calls=[chat.read("Alice-and-Bob", 300)]))
    chat.turn(TYPED, steps=0).fill(2, lines=300)
    first, second = rename(chat)
    chat.post("shrink")
    assert "Bob-and-Carl.txt" in chat.ask().text and "Carl-and-Carl" not in chat.last.text
    chat.post("undo")
    chat.post("trim/run", first=1, last=2)
    assert READ in chat.ask().text
    chat.post("undo")
    chat.post("redo")
    assert READ in chat.ask().text and READ in chat.command("/handoff")["text"]

    assert not chat.post("undo", id=first)["warnings"]
    chat.post("redo")
    assert READ in chat.ask().text
    chat.post("undo")
    chat.post("undo", id=second)
    assert TYPED in chat.ask().text


def test_what_a_model_wrote_from_the_new_names_is_not_renamed_again(chat, model):
    chat.turn(TYPED, steps=0).fill(1, lines=300)
    rename(chat)
    model.script = echo
    chat.ask()
    chat.fill(1, lines=300)
    assert chat.ask().text.count(READ) == 2
    chat.post("trim/run", first=1, last=4)
    assert sentences(chat.ask()) == ["Bob is the murderer"] and READ in chat.recall(turn=1)["text"]
    chat.post("undo")
    chat.post("preview/apply", previewId=chat.preview({"t1": "summarize", "t2": "summarize"})["preview"]["id"])
    assert sentences(chat.ask()) == ["Bob is the murderer"]
    assert chat.command("/compact")["kind"] == "success"
    assert sentences(chat.ask()) == ["Bob is the murderer"]


def test_nor_are_its_words_when_a_program_or_a_goal_hands_them_back(shared_host, model):
    chat = Chat(shared_host, model, shared_host.create_session(preset="ptc")).turn(TYPED, steps=0)
    chat.command("/permission danger-full-access")
    rename(chat)
    code = f"await tools.create_goal({{objective: '{READ}', max_goal_rounds: 1}}); return '{READ}'"
    model.queue(Reply(calls=[Call("run_code", {"code": code, "description": "Plan"})]))
    chat.ask()
    until(lambda: chat.last.text.count(" is the detective") > 4)
    assert sentences(chat.last) == ["Bob is the murderer"]


def test_a_name_that_was_changed_and_changed_back_does_not_get_the_others_renamed_again(chat):
    for old, new in ("Dan", "Eve"), ("Eve", "Dan"):
        chat.turn(steps=0).post("replace", old=old, new=new)
    rename(chat)
    chat.turn(TYPED, f"Dan says: {READ}", steps=0)
    assert f"Dan says: {READ}" in chat.ask().text


def test_a_hand_off_and_its_retry_read_the_names_once(chat):
    chat.turn(TYPED, steps=0)
    first, _ = rename(chat)
    chat.post("undo", id=first)
    chat.post("redo")
    new = hand_off(chat, text=chat.post("handoff/draft")["text"])
    assert READ in new.last.text
    new.post("retry")
    new.host.wait(new.id)
    assert READ in new.last.text and READ in new.ask(TYPED).prompt
    _, alice, bob, _ = (entry["id"] for entry in new.get("history")["entries"])
    assert not new.post("undo", id=alice)["warnings"] and "Alice is the murderer and Carl" in new.ask().text
    assert "hand-off" in new.post("undo", id=bob)["warnings"]["replace-kept"]


def test_a_replacement_that_is_redone_after_a_hand_off_takes_its_old_place_there_too(chat):
    chat.turn(steps=0).post("undo", id=rename(chat)[0])
    new = hand_off(chat, text="So far, so good.")
    assert new.refused("redo")["code"] == "nothing-to-do"
    chat.post("redo")
    assert READ in chat.ask(TYPED).prompt and READ in new.ask(TYPED).prompt


@pytest.mark.parametrize("link_undone", [False, True])
def test_the_first_answer_after_the_old_session_renamed_someone_is_not_renamed_again(chat, model, link_undone):
    new = hand_off(chat.turn(steps=0), text=TYPED)
    if link_undone:
        new.post("undo")
    new.turn(steps=0)
    rename(chat)
    model.script = echo
    new.ask()
    assert new.ask().text.count(READ) == 2 and sentences(new.last) == ["Bob is the murderer"]


def test_a_retried_prompt_a_rewrite_and_a_pin_that_were_edited_as_shown_come_back_with_an_undo(chat):
    chat.turn(TYPED, TYPED, steps=0).turn(TYPED, steps=0)
    chat.post("pins/put", text=TYPED, when=["Bob"])
    names = rename(chat)
    (pin,) = chat.get("pins/list")["pins"]
    chat.post("pins/put", id=pin["id"], text=pin["text"], when=pin["when"], depth=2, reset=True)
    shown = chat.get("edits/get", messageId=chat.answer_id(1))["original"]
    chat.rewrite(1, f"{shown} Truly.")
    for options in {}, {"instruction": "Be brief"}, {"text": f"{READ} Why?"}:
        chat.post("retry", **options)
        chat.host.wait(chat.id)
        assert chat.last.text.count(READ) == 4 and sentences(chat.last) == ["Bob is the murderer"]
    for name in names:
        assert not chat.post("undo", id=name)["warnings"].get("replace-kept")
    assert chat.ask().text.count(TYPED) == 4 and "Carl" not in chat.last.text


def test_a_key_is_replaced_in_what_the_hosts_tools_make_of_it(chat, model):
    folder = chat.host.workspace / chat.id
    folder.mkdir()
    (folder / "key.pem").write_text(f"# ours\n{PEM}\n")
    (folder / "account.json").write_text(json.dumps({"private_key": PEM}))
    (folder / "long.txt").write_text("x" * 1980 + KEY)
    reads = [{"file_path": str(path)} for path in folder.iterdir()]
    reads += [{"file_path": str(folder / "key.pem"), "offset": 5, "limit": 4}]
    calls = [*(Call("read", each) for each in reads), Call("grep", {"pattern": "[A-F]", "path": str(folder)})]
    model.queue(Reply(calls=calls))
    assert leaks(chat.ask().text, PEM) and leaks(chat.last.text)
    warning = chat.post("replace", old=PEM, new="[PEM]")["warnings"]["in-files"]
    chat.post("replace", old=KEY, new="[KEY]")
    assert "key.pem" in warning and "account.json" in warning and "long.txt" not in warning
    assert not leaks(chat.ask().text, PEM) and not leaks(chat.last.text) and "2: [PEM]\n" in chat.last.text


def test_a_key_that_our_own_page_or_digest_cut_in_two_does_not_go_out(chat):
    chat.turn("word " * 1589 + f"{KEY} end", "word " * 95 + f"word.{KEY}", steps=0).fill(2, lines=300)
    chat.post("trim/run", first=1, last=2)
    pages = [chat.recall(turn=1, page=page)["text"] for page in (1, 2)]
    assert KEY[:10] in pages[0] and KEY not in pages[0]
    chat.post("replace", old=KEY, new="[KEY]")
    assert not leaks(chat.ask().text, size=5) and "[KEY]" in chat.recall(turn=1, page=1)["text"]
    chat.post("undo")
    assert "[KEY]" not in chat.ask().text


def test_the_name_of_an_image_and_the_description_of_a_tool_are_replaced(chat):
    image = {"type": "image", "mediaType": "image/png", "data": base64.b64encode(png()).decode(), "name": f"{KEY}.png"}
    request = {"requestId": str(uuid4()), "sessionId": chat.id, "mode": "queue", "content": [image]}
    chat.host.call("session/prompt", request=request)
    chat.host.wait(chat.id)
    assert leaks(chat.last.text) and "line-numbered" in str(chat.last.body["tools"])
    chat.post("replace", old=KEY, new="[KEY]")
    chat.post("replace", old="line-numbered", new="numbered")
    assert "[KEY].png" in chat.ask().text and not leaks(chat.last.text) and "'type': 'image'" in str(chat.last.messages)
    assert "line-numbered" not in str(chat.last.body["tools"])
    chat.post("shrink", images=True)
    assert "removed an image here: [KEY].png" in chat.ask().text


def test_no_route_command_or_summary_call_shows_the_key(shared_host, model, shears):
    chat = Chat(shared_host, model, shared_host.create_session(f"About {KEY[:24]}"))
    write = Call("write", {"file_path": f"{KEY}.txt", "content": KEY})
    model.queue(Reply(f"Saving {KEY}", reasoning=KEY, calls=[write]))
    chat.turn(f"Never print {KEY}.", f"I have {KEY}.", lines=300).fill(3, lines=300)
    chat.rewrite(1, f"Mine is {KEY}.")
    chat.post("pins/put", text=f"Use {KEY}", when=[KEY])
    model.queue(f"They use {KEY}.", kind="summary")
    selection = {"notes": [{"key": "t1", "kind": "fact", "text": KEY}], "instruction": KEY, "toolOutput": "summarize"}
    chat.preview({"t1": "summarize", "t3": "digest"}, **selection)
    drop = chat.post("drop", first=2)["id"]
    chat.post("replace", old=KEY, new="[KEY]")
    first = len(model.requests)

    at = chat.get("timeline")["requests"][2]["seq"]
    values = {"turn": 1, "at": at, "query": "print", "id": drop, "a": 1, "b": 3, "messageId": chat.answer_id(1)}
    replies = {}
    for route, operation in OPERATIONS.items():
        if operation.method == "GET" and route not in ("export", "doctor"):  # an export is the way to keep originals
            given = {name: values[name] for name in operation.params.__struct_encode_fields__ if name in values}
            replies[route] = chat.get(route, **given)
    for entry in replies["history"]["entries"]:
        replies[entry["id"]] = [chat.get(route, id=entry["id"]) for route in ("history/entry", "history/originals")]
    replies["drop"] = chat.post("drop", first=1, dry=True)
    replies["conflict"] = chat.refused("edits/put", messageId=chat.answer_id(1), text="New", baseVersion=0)
    replies["digest"] = chat.post("handoff/draft")
    replies["summary"] = chat.post("handoff/draft", source="summary", goal=KEY)
    replies["preview"] = chat.preview({"t1": "summarize"}, instruction=f"Keep {KEY}")
    replies["drafts"] = chat.post("drafts/show", drafts=[KEY, {"texts": {"r0": KEY}}, {"notes": [{"text": KEY}]}])
    for line in "turns", "timeline", "request", "context --each", "pins", "digest", "show --turn 1", "search print":
        replies[line] = shears(*line.split()[:1], chat.id, *line.split()[1:]).stdout
    for line in "sessions", "usage", "search --all print":
        replies[line] = shears(*line.split()).stdout
    assert [name for name, reply in replies.items() if leaks(reply)] == []
    assert "They use [KEY]." in str(replies["preview/get"]) and "About [KEY]" in replies["sessions"]
    assert model.seen("summary")[-1] in model.requests[first:]
    assert not leaks([read_by_model(request) for request in model.requests[first:]])


def test_a_replacement_that_no_window_could_hold_is_refused_before_it_is_built(chat):
    chat.fill(2, lines=300)
    assert chat.refused("replace", old="e", new="x" * 10_000)["key"] == "error.text-too-large.replace-growth"


def test_the_preview_leads_to_the_hosts_switch_for_its_log_upload(chat):
    assert (
        "Settings > General" in chat.fill(1).post("replace", old=KEY, new="[KEY]", dry=True)["warnings"]["log-upload"]
    )


@pytest.mark.parametrize("command", ["/replace", "/shears replace"])
def test_the_slash_command_does_not_itself_put_the_key_in_the_log(chat, command):
    assert chat.turn(steps=0).command(f"{command} {KEY} [KEY]")["kind"] == "success"
    assert chat.ask().body["dsh_session_log"] and not leaks([chat.last.body, chat.host.events(chat.id)])


def test_the_preview_warns_of_a_name_that_is_taken_or_already_replaced_and_of_earlier_forks(chat):
    def warnings(old, new):
        return chat.post("replace", old=old, new=new)["warnings"]

    fork = chat.turn(TYPED, steps=0).fork()
    first = warnings("Alice", "Bob")
    assert "tell the two apart" in first["alike"] and fork.id in first["earlier-forks"]
    assert "into “Bob”" in warnings("Alice", "Alicia")["not-found"]
    assert "by way of a third" in warnings("Bob", "Alice")["alike"]
