"""What the host sends only once (instructions, catalogs, updates) is neither lost nor doubled, by any edit."""

import json
import re

from faults.rig import probe
from support.hosts import png
from support.wire import Chat, remove_plugin, turns_in

from dsh_shears.demo.loopback import Call, Reply

ONCE = (
    "Indent with tabs.",
    "Knows about kites.",
    "Speak like a sailor.",
    "Added by the probe",
    "Name things in Latin.",
)


def counts(request):
    sent = json.dumps([request.body[part] for part in ("system", "tools", "messages")])
    return {text: sent.count(text) for text in ONCE}


def talk(request):
    """After any checkpoint the host moves its updates from the messages into the system prompt and the tools."""
    return [message for message in request.messages if message["role"] != "system"]


def test_instructions_that_arrived_in_edited_turns_stay_exactly_once(shared_host, model):
    workspace = shared_host.workspace
    (workspace / "AGENTS.md").write_text(ONCE[0])
    (skill := workspace / ".agents" / "skills" / "kites").mkdir(parents=True)
    (skill / "SKILL.md").write_text(f"---\nname: kites\ndescription: {ONCE[1]}\n---\nFly them.\n")
    (workspace / "inner").mkdir()
    (workspace / "inner" / "AGENTS.md").write_text(ONCE[4])
    (workspace / "inner" / "notes.txt").write_text("Nothing.")
    chat = Chat(shared_host, model).turn(lines=100)
    probe(shared_host, "instruct", text=ONCE[2])
    chat.turn(lines=100)
    probe(shared_host, "addTool", name="late_tool")
    model.queue(Reply(calls=[Call("read", {"file_path": "inner/notes.txt"})]))
    before = chat.turn(lines=100).turn().last
    once = dict.fromkeys(ONCE, 1)
    assert counts(before) == once and "Speak like a sailor." in before.text and "late_tool" in before.text

    for route, fields, left in [
        ("drop", {"first": 1, "last": 3}, [4]),
        ("drop", {"first": 2}, [1, 3, 4]),
        ("drop", {"first": 3}, [1, 2, 4]),
        ("omit", {"first": 1, "last": 3}, [4]),
        ("omit", {"first": 2}, [1, 3, 4]),
    ]:
        chat.post(route, **fields)
        request = chat.ask()
        assert counts(request) == once and turns_in(request) == left, (route, fields)
        chat.post("undo")
        assert talk(chat.ask())[: len(talk(before))] == talk(before) and counts(chat.last) == once, (route, fields)

    chat.post("trim/run", keep="0")
    assert counts(chat.ask()) == once
    chat.post("undo")
    assert chat.command("/compact")["kind"] == "success"
    chat.ask()
    chat.post("undo")
    for _ in range(2):
        assert counts(chat.ask()) == once and turns_in(chat.last) == [1, 2, 3, 4]


def test_a_session_with_no_edits_sends_the_same_with_and_without_the_plugin(host, model):
    def converse(look):
        chat, start = Chat(host, model), len(model.requests)
        for number in range(3):
            call = Call("read", chat.read("notes", 40).arguments, f"call_{number}")
            model.queue(Reply("Looking.", "Hm.", "signed", [call]), Reply("好的。", "Done.", "signed"))
            chat.ask(f"问题 {number}", images=[png()] * (number == 1))
            look(chat)
        chat.command("/compact")
        model.queue("The end.", "The fork's end.")
        chat.ask(), chat.fork().ask()
        bodies = [request.body for request in model.requests[start:] if request.kind != "title"]
        sent = json.dumps([[body.get(part) for part in ("system", "tools", "messages")] for body in bodies], indent=1)
        return re.sub(r"127\.0\.0\.1:\d+|\d{4}-\d\d-\d\dT[\d:]+", "", sent)  # the host's own port and clock

    def look(chat):
        chat.get("overview"), chat.command("/shears"), chat.post("drop", first=1, dry=True)

    Chat(host, model).fill(2).post("drop", first=1)  # another session's edits are no concern of this one
    installed = converse(look)
    remove_plugin(host)
    assert installed.splitlines() == converse(lambda chat: None).splitlines() and "问题" in str(json.loads(installed))
