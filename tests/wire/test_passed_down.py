"""What is replaced or hidden in a session stays so in the work that it delegates or hands on."""

import pytest
from faults.rig import until
from support.secrets import KEY, OTHER_KEY, leaks, read_by_model
from support.wire import Chat, hand_off, lose_edits, turns_in
from wire.hosts import let_subagents_finish

from dsh_shears.demo.loopback import Call, Gate, Reply

ENV = f"API_KEY={KEY}\nOTHER={OTHER_KEY}\nPORT=80\n"
GREP_RULE = "Use the grep tool"


def offered(request):
    return {tool["name"] for tool in request.body.get("tools", ())}


def delegate(chat, steps, tool="subagent"):
    """Has the model start a subagent, whose replies are these steps. Returns a function that waits for its requests."""
    steps, first = list(steps), len(chat.model.requests)

    def script(request):
        step = steps.pop(0) if steps and request.kind == "agent" and request.session != chat.id else None
        return step(request) if callable(step) else step

    def requests():
        until(lambda: not steps and "Background subagent" in chat.last.text)
        chat.host.wait(chat.id)
        return [request for request in chat.model.requests[first:] if request.session != chat.id]

    chat.model.script = script
    chat.model.queue(Reply(calls=[Call(tool, {"description": "Look", "prompt": "Look at it."})]))
    chat.ask()
    return requests


def reading(path, **options):
    return Reply(calls=[Call("read", {"file_path": str(path)})], **options)


@pytest.mark.parametrize("tool", ["subagent", "subagent_fork"])
def test_a_subagent_reads_the_stand_in_and_the_pins_keeps_the_file_and_lacks_hidden_tools(chat, tool):
    (path := chat.host.workspace / f"{chat.id}.env").write_text(ENV)
    chat.fill(1).post("replace", old=KEY, new="[KEY]")
    chat.post("tools/switch", hide=["grep"])
    chat.post("pins/put", text="Never touch migrations.")
    write = Call("write", {"file_path": str(path), "content": ENV.replace(KEY, "[KEY]").replace("80", "81")})
    requests = delegate(chat, [reading(path), Reply(calls=[write]), "Done."], tool)()
    assert "API_KEY=[KEY]" in requests[1].text and not leaks([*map(read_by_model, requests)])
    for request in requests:
        assert "read" in offered(request) and "grep" not in offered(request)
        assert GREP_RULE not in str(read_by_model(request))
        assert request.text.count("Never touch migrations.") == 1
    assert path.read_text() == ENV.replace("80", "81")


def test_a_subagent_of_a_subagent_reads_the_stand_in_too(chat, model):
    (path := chat.host.workspace / f"{chat.id}.env").write_text(ENV)
    chat.fill(1).post("replace", old=KEY, new="[KEY]")
    chat.post("tools/switch", hide=["grep"])
    again = Call("subagent", {"description": "Look", "prompt": "Look deeper."})
    first = {"Look at it.": Reply(calls=[again]), "Look deeper.": reading(path)}

    def script(request):
        fresh = request.kind == "agent" and all(message["role"] != "assistant" for message in request.messages)
        return next((reply for prompt, reply in first.items() if fresh and prompt in request.text), None)

    model.script = script
    model.queue(Reply(calls=[Call("subagent", {"description": "Look", "prompt": "Look at it."})]))
    chat.ask()
    (request,) = until(lambda: [request for request in model.seen() if "PORT=80" in request.text])
    assert "Look deeper." in request.text and "API_KEY=[KEY]" in request.text and "grep" not in offered(request)
    let_subagents_finish(chat)


def test_an_edit_and_its_undo_reach_a_subagent_that_is_already_running(chat, shears):
    (path := chat.host.workspace / f"{chat.id}.env").write_text(ENV)
    gates = Gate(), Gate()
    finished = delegate(chat, [reading(path, gate=gates[0]), reading(path, gate=gates[1]), "Done."])
    gates[0].wait()
    chat.post("tools/switch", hide=["grep"])
    chat.post("replace", old=KEY, new="[KEY]")
    gates[0].release()
    gates[1].wait()
    shears("undo", chat.id)
    shears("replace", chat.id, OTHER_KEY, "[OTHER]")
    gates[1].release()
    first, second, third = finished()
    assert "grep" in offered(first) - offered(second) and not leaks(second.text) and OTHER_KEY in second.text
    assert KEY in third.text and not leaks(third.text, OTHER_KEY)


def test_a_forked_subagent_reads_an_earlier_ones_report_renamed_once(chat):
    for old, new in ("Bob", "Carl"), ("Alice", "Bob"):
        chat.fill(1).post("replace", old=old, new=new)
    delegate(chat, [Reply(calls=[Call("send_message", {"agent_id": chat.id, "message": "Bob did it."})]), "Done."])()
    assert "Bob did it." in chat.ask().text
    finished = delegate(chat, ["Forked."], "subagent_fork")
    until(lambda: "Forked." in chat.last.text)
    assert "Bob did it." in finished()[0].text


def test_a_hidden_tool_leaves_the_system_prompt_cannot_be_called_and_comes_back(chat):
    before = chat.fill(1).last
    assert GREP_RULE in before.body["system"]
    saved = chat.post("tools/switch", hide=["grep"])
    chat.model.queue(Reply(calls=[Call("grep", {"pattern": "x"})]))
    request = chat.ask()
    assert GREP_RULE not in str(read_by_model(request)) and request.results[0]["is_error"]
    assert GREP_RULE not in str(read_by_model(chat.fork().ask()))

    (row,) = [row for row in chat.get("tools") if row["name"] == "grep"]
    shown = chat.post("tools/switch", show=["grep"])
    assert row["hidden"] and shown["tokens_after"] - shown["tokens_before"] == row["tokens"]
    assert abs(saved["tokens_before"] - saved["tokens_after"] - row["tokens"]) < 0.1 * row["tokens"]
    assert [chat.ask().body[part] for part in ("system", "tools")] == [before.body["system"], before.body["tools"]]


def test_so_it_is_with_a_tool_of_the_agents_own_and_before_the_first_message(chat):
    assert "`subagent`" in Chat(chat.host, chat.model).ask().body["system"]
    chat.post("tools/switch", hide=["subagent"])
    chat.model.queue(Reply(calls=[Call("subagent", {"description": "Look", "prompt": "Look at it."})]))
    request = chat.ask()
    assert request.results[0]["is_error"] and "subagent" not in offered(request)
    assert "`subagent`" not in request.body["system"]


def test_a_tool_that_only_a_program_can_call_is_hidden_too(shared_host, model):
    chat = Chat(shared_host, model, shared_host.create_session(preset="ptc"))
    assert GREP_RULE in chat.ask().body["system"]
    assert chat.refused("tools/switch", hide=["gerp"])["code"] == "target-not-found"
    chat.post("tools/switch", hide=["grep"])
    assert GREP_RULE not in str(read_by_model(chat.ask()))
    chat.post("tools/switch", show=["grep"])
    assert GREP_RULE in chat.ask().body["system"]


def test_a_tool_that_was_hidden_before_a_hand_off_can_be_shown_after_it(chat):
    chat.fill(1).post("tools/switch", hide=["grep"])
    new = hand_off(chat, text="So far, so good.")
    assert GREP_RULE not in str(read_by_model(new.last))
    assert [row["name"] for row in new.get("tools") if row["hidden"]] == ["grep"]
    new.post("tools/switch", show=["grep"])
    assert "grep" in offered(new.ask()) and "grep" not in offered(chat.ask())


def test_and_can_be_hidden_again_at_once_after_an_undo(chat):
    hiding = chat.fill(1).post("tools/switch", hide=["grep"])["id"]
    new = hand_off(chat, text="So far, so good.")
    new.post("undo", id=hiding)
    new.post("tools/switch", hide=["grep"])
    assert "grep" not in offered(new.ask())


def test_a_replacement_that_went_along_is_the_new_sessions_own_even_after_an_import(chat, shears, tmp_path):
    chat.turn(steps=0).post("replace", old=KEY, new="[KEY]")
    new = hand_off(chat, text="So far, so good.")
    shears("export", chat.id, tmp_path / "edits.json")
    lose_edits(chat)
    shears("import", tmp_path / "edits.json")
    chat.post("undo")
    assert "Use [KEY]" in new.ask(f"Use {KEY}").text


def test_a_later_replacement_reaches_the_sessions_that_were_handed_off_and_so_does_its_undo(chat):
    chat.turn(f"My key is {KEY}", steps=0)
    second = hand_off(chat, text=chat.post("handoff/draft")["text"])
    third = hand_off(second, text=second.post("handoff/draft")["text"])
    assert third.host.events(third.id, "session/title")[-1]["data"]["title"] == "A test (continued)"
    assert KEY in second.recall(turn=1, session=chat.id)["text"] and KEY in third.last.text
    warning = chat.post("replace", old=KEY, new="[KEY]")["warnings"]["handed-off"]
    for each in third, second, second.fork():
        assert "My key is [KEY]" in each.ask().text and not leaks(each.last.text)
    assert second.id in warning and third.id in warning
    assert second.id in chat.post("undo")["warnings"]["handed-off"]
    assert KEY in second.ask().text


@pytest.mark.parametrize("edit", ["drop", "omit", "rewrite"])
def test_a_later_edit_withdraws_what_the_new_session_recalled_and_names_that_session(chat, edit):
    chat.fill(3, lines=100)
    new = hand_off(chat, text="So far, so good.")
    for arguments in {"turn": 1, "session": chat.id}, {"turn": 2, "session": chat.id}, {"query": "answer-2"}:
        new.recall(**arguments)
    assert new.last.text.count("answer-2.") == 2
    outcome = chat.rewrite(2, "Mine.") if edit == "rewrite" else chat.post(edit, first=2)
    assert new.id in outcome["warnings"]["handed-off"]
    assert "answer-2." not in new.ask().text and "answer-1." in new.last.text
    if edit == "rewrite":
        assert "Mine." in new.recall(turn=2, session=chat.id)["text"]
    assert "handed-off" not in chat.fill(1).post("drop", first=4)["warnings"]


def test_an_undo_of_the_hand_off_brings_nothing_back_that_the_old_session_dropped(chat):
    new = hand_off(chat.fill(3), text="So far, so good.")
    for turn in 1, 2:
        new.recall(turn=turn, session=chat.id)
    chat.post("drop", first=1)
    new.post("undo")
    assert new.history() == [("handoff", "undone")] and turns_in(new.ask(), "answer") == [2]
    chat.post("drop", first=2)
    assert turns_in(new.ask(), "answer") == []
