"""Whatever is cut, the agent still reads what the user said and what it is doing or waiting for."""

import sys

import pytest
from faults.rig import until
from support.hosts import png
from support.wire import Chat
from wire.hosts import SMALL_WINDOW

from dsh_shears.demo.loopback import Call, Gate, Reply

SHELL = "pwsh" if sys.platform == "win32" else "bash"
ANSWER = "Never delete the 2019 invoices."  # this and the next are said by person.js
FEEDBACK = "Leave the ledger table alone."
GOAL = "Move every invoice to the new schema, 一张也不能丢"
SKILL = "Always stamp an invoice with the blue seal."
KEY = "sk-4f9c2b7e1d8a4c6f9b3e7a2d5c8f1e4b"


@pytest.fixture(scope="module")
def shared_options():
    return SMALL_WINDOW


@pytest.fixture
def chat(shared_host, model):
    folder = shared_host.workspace / ".dsh/skills/invoices"
    folder.mkdir(parents=True, exist_ok=True)
    text = f"---\nname: invoices\ndescription: How to file invoices\n---\n{'Mind the totals. ' * 60}\n{SKILL}\n"
    (folder / "SKILL.md").write_text(text, encoding="utf-8")
    return Chat(shared_host, model)


def call(name, /, **arguments):
    return Reply(calls=[Call(name, arguments)])


def question():
    options = [{"label": "Archive"}, {"label": "Purge"}]
    return call("ask_user_question", questions=[{"id": "old", "question": "What of old records?", "options": options}])


def shell(command, **options):
    return call(SHELL, command=command, description="Run it", **options)


def reads(chat, steps=9):
    """By default, well past the threshold of autopilot."""
    return [Reply(calls=[chat.read(f"bulk-{step}", 240)]) for step in range(steps)]


def autopilot(chat):
    chat.post("autopilot/set", enabled=True, threshold="22k", target="14k")


def assert_in_every_request(chat, *texts):
    """From the first request that has it on, and through at least one digest."""
    requests = chat.model.seen(session=chat.id)
    for text in texts:
        held = [text in request.text for request in requests]
        assert True in held and all(held[held.index(True) :]), text
    assert "bulk-0 line 5:" not in requests[-1].text and "call_" in requests[-1].text
    assert not chat.model.seen("summary")
    assert chat.host.events(chat.id, "compaction/summary")


def after(edit, chat, shears):
    """What a model reads of all the turns so far, after this edit. For a summary, that model is the summarizer."""
    last = chat.turns = len(chat.host.events(chat.id, "turn/start"))
    if edit == "autopilot":
        autopilot(chat)
        chat.model.queue(*reads(chat))
        chat.ask()
        assert chat.host.events(chat.id, "compaction/summary")
        return chat.last.text
    chat.turn(lines=200).turn(lines=5)
    if edit == "summary":
        assert "preview" in chat.preview({f"t{turn}": "summarize" for turn in range(1, last + 1)})
        return chat.model.seen("summary")[-1].text
    shears(edit, chat.id, *(("--keep", "1") if edit == "trim" else ()))
    text = chat.ask().text
    assert f"file-{last + 1} line 150" not in text
    return text


EDITS = pytest.mark.parametrize("edit", ["trim", "shrink", "summary", "autopilot"])


def test_a_goal_is_in_every_request_of_its_round(chat, model):
    chat.turn("An old question?")
    autopilot(chat)
    last = Reply("Done for now.", gate=Gate())
    model.queue(*reads(chat, 16), last)
    chat.host.call("commands/execute", agentId=chat.id, line=f"/goal {GOAL}", submittedAttachments=[])
    last.gate.wait()
    chat.host.call("commands/execute", agentId=chat.id, line="/goal clear", submittedAttachments=[])
    last.gate.release()
    assert_in_every_request(chat, GOAL, "<goal_round>")


@pytest.mark.parametrize("by", ["agent", "user"])
def test_a_skill_stays_for_the_turn_that_loaded_it(chat, model, by):
    autopilot(chat)
    model.queue(*([call("skill", name="invoices")] if by == "agent" else []), *reads(chat))
    chat.ask("File them." if by == "agent" else "/invoices File them.")
    assert_in_every_request(chat, SKILL)


def test_a_long_turn_keeps_its_answers_plan_steering_picture_and_what_it_waits_for(chat, model):
    autopilot(chat)
    chat.command("/plan")
    steered = Reply(calls=[chat.read("small", 1)], gate=Gate())
    todos = [{"content": "Renumber the credit notes", "status": "pending"}]
    model.queue(question(), call("exit_plan_mode", plan="# Final\nCopy first, and switch over on Sunday."))
    model.queue(call("todo_write", todos=todos), shell("sleep 600", run_in_background=True), steered, *reads(chat))
    chat.host.send(chat.id, "Migrate them.", images=[png()])
    steered.gate.wait()
    content = [{"type": "text", "text": "And keep the old numbers."}]
    request = {"requestId": "steer", "sessionId": chat.id, "mode": "steer", "content": content}
    chat.host.call("session/prompt", request=request)
    steered.gate.release()
    chat.host.wait(chat.id)
    kept = (ANSWER, "switch over on Sunday", "And keep the old numbers.", "Renumber the credit notes", "image/png")
    assert_in_every_request(chat, *kept, "sleep 600")


@pytest.mark.parametrize("kind", ["im", "agent-message", "some-new-plugin"])
def test_whatever_opens_a_turn_is_its_task(chat, model, kind):
    autopilot(chat)
    model.queue(*reads(chat))
    chat.command(f"/send {kind} Count the unpaid invoices.")
    assert_in_every_request(chat, "Count the unpaid invoices.")


@EDITS
def test_the_users_words_outlast_their_turn_however_they_came(chat, model, shears, edit):
    model.queue(question())
    chat.ask("Tidy up.")
    chat.command("/plan")
    model.queue(call("exit_plan_mode", plan="# Draft\nDrop it all."))
    model.queue(call("exit_plan_mode", plan="# Final\nCopy first, and switch over on Sunday."))
    chat.ask("Plan it.")
    model.queue(call("schedule_create", title="Backups", prompt="Check the nightly backup.", after_seconds=1))
    chat.ask("Remind me.")
    until(lambda: "[SCHEDULE REMINDER]" in chat.last.text)
    chat.command("/send some-new-plugin Count the unpaid invoices.")
    round_ = Reply("Working on it.", gate=Gate())
    model.queue(round_)
    chat.host.call("commands/execute", agentId=chat.id, line=f"/goal {GOAL}", submittedAttachments=[])
    round_.gate.wait()
    chat.host.call("commands/execute", agentId=chat.id, line="/goal clear", submittedAttachments=[])
    round_.gate.release()
    text = after(edit, chat, shears)
    for words in (ANSWER, FEEDBACK, GOAL, "Check the nightly backup.", "Count the unpaid", "switch over on Sunday"):
        assert words in text
    if edit != "shrink":
        assert "What of old records? → Archive; " in text and '"selected"' not in text
        assert "Goal, active" not in text and "<goal_round>" not in text


@EDITS
def test_delegated_and_background_work_outlasts_its_turn(chat, model, shears, edit):
    slow = Reply("Still counting.", gate=Gate())
    script = [
        shell("echo 'Error: disk is full'; exit 1", run_in_background=True),
        lambda request: call("job_output", job_id=request.results[0]["content"][0]["text"].split()[-1], wait=True),
        shell("sleep 600", run_in_background=True),
        call("todo_write", todos=[{"content": "Renumber the credit notes", "status": "pending"}]),
        call("subagent", description="Audit the totals", prompt="Audit."),
        call("subagent", description="Count the receipts", prompt="Count."),
    ]

    def reply(request):
        if request.kind != "agent":
            return None
        if request.session != chat.id:
            return slow if "Count." in request.text else "The totals are off by 17 in March."
        step = script.pop(0) if script else None
        return step(request) if callable(step) else step

    model.script = reply
    chat.ask("Check the books.")
    slow.gate.wait()
    until(lambda: "off by 17" in chat.last.text)
    text = after(edit, chat, shears)
    slow.gate.release()
    until(lambda: "Still counting." in chat.last.text)  # or its report would take a reply of the next test
    for words in ("off by 17 in March", "Count the receipts", "sleep 600", "Renumber the credit", "disk is full"):
        assert words in text
    if edit in ("trim", "autopilot"):
        waiting = [line for line in text.splitlines() if "no result so far" in line]
        assert len(waiting) == 2 and "sleep 600" in waiting[0] and "Count the receipts" in waiting[1]
        assert "exit 1` failed" in text and "succeeded" not in text


def test_an_answer_is_in_a_digest_that_omits_tool_output_or_covers_a_summary(chat, model, shears):
    model.queue(question(), call("write", file_path="notes.md", content="Notes"), shell("echo 'Error: x'7; exit 1"))
    chat.turn(lines=200).fill(2)
    text = chat.preview({"t1": "digest"}, toolOutput="omit")["preview"]["ranges"][0]["text"]
    assert ANSWER in text and "Changed notes.md" in text and "failed" in text and "x7" not in text
    model.queue("They tidied up.", kind="summary")
    chat.post("preview/apply", previewId=chat.preview({"t1": "summarize"})["preview"]["id"])
    text = after("trim", chat, shears)
    assert ANSWER in text and "They tidied up." in text and "notes.md" not in text


@pytest.mark.parametrize("edit", ["trim", "autopilot"])
def test_a_digest_tells_what_a_program_did(chat, model, shears, edit):
    chat = Chat(chat.host, model, chat.host.create_session("A test", preset="ptc"))
    name = f"made-{edit}"
    code = (
        f"await tools.write({{file_path: '{name}' + '.py', content: 'def total_due(): pass'}});"
        f"await tools.{SHELL}({{command: 'exit ' + 3, description: 'Test'}});"
        "await tools.ask_user_question({questions: [{id: 'a', question: 'Old?', options: [{label: 'Archive'}]}]});"
    )
    model.queue(call("run_code", code=code, description="Make it"))
    chat.ask("Make it.")
    chat.read = lambda name, lines: Call(
        "run_code",
        {"code": f"for (let n = 0; n < {lines}; n++) console.log(`{name} line ${{n}}: {'word ' * 8}`)"}
        | {"description": "Print"},
    )
    text = after(edit, chat, shears)
    assert f"Changed {name}.py" in text and "`exit 3` failed" in text and ANSWER in text


@pytest.mark.parametrize("edit", ["trim", "shrink"])
def test_no_key_is_copied_from_tool_traffic(chat, model, shears, edit):
    model.queue(call("write", file_path=f"{edit}.env", content=f"DEEPSEEK_API_KEY={KEY}\n"))
    model.queue(shell(f"echo 'Error: {KEY} was refused'; exit 1"), shell(f"echo {KEY} {'word ' * 300}"))
    chat.ask("Set it up.")
    before = chat.last.text.count(KEY)
    assert after(edit, chat, shears).count(KEY) == (0 if edit == "trim" else before - 1)
