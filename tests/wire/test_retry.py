"""Retry, judged by the request that reaches the model."""

import json
import os
import sys
import time

import pytest
from faults.rig import until
from support.hosts import png
from support.sent import as_received, past_requests
from support.wire import Chat, remove_plugin, turns_in

from dsh_shears.demo.host import model_row
from dsh_shears.demo.loopback import OVERFLOW, Call, Gate, Reply

REFUSED = Reply("No.", status=400)
TEAM = [
    *({"id": f"tool-subagent{each}", "disabled": True} for each in ("", "-control", "-list-agents", "-fork")),
    {"insert": [{"id": n, "name": f"@deepseek-ai/dsh-experimental-{n}"} for n in ("agent-team", "tool-agent-team")]},
]


@pytest.fixture(scope="module")
def shared_options():
    row = model_row()
    row["config"]["models"].append(row["config"]["models"][0] | {"id": "text-only", "inputModalities": ["text"]})
    return {"patches": [row, {"id": "subagent", "config": {"maxDepth": 2}}]}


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


def call(tool, /, **arguments):
    return Reply(calls=[Call(tool, arguments)])


def delegate(task):
    return call("subagent", description=task, prompt=task)


def write(name):
    return call("write", file_path=name, content="x")


def held(text="Still at it."):
    return Reply(text, gate=Gate())


def script(chat, own, children):
    """The replies for this session, and for each subagent by its task. One may be a function of the request."""
    tasks = {chat.id: own}

    def reply(request):
        if request.kind != "agent":
            return None
        asked = (replies for task, replies in children.items() if task in request.text.splitlines())
        replies = tasks.setdefault(request.session, next(asked, []))
        step = replies.pop(0) if replies else None
        return step(request) if callable(step) else step

    chat.model.script = reply


def running(host):
    return {item["sessionId"] for item in host.call("session/list", _request={})["items"] if item["running"]}


def warnings(chat, route="retry", **options):
    return chat.post(route, dry=True, **options)["warnings"]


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


@pytest.mark.parametrize(("smaller", "edited"), [(False, False), (True, False), (True, True)])
def test_a_full_session_goes_on_with_the_answer_that_came_back(make_host, model, smaller, edited):
    """The history that is put back needs compacting again. The smaller model cannot even take it to summarize."""
    chat = Chat(make_host(window=64_000, models={"small": 44_000}), model)
    while chat.turn(lines=150).get("state")["tokens"] < 34_000:
        pass
    good = chat.turn(lines=700).turns
    if smaller:
        chat.host.select_model(chat.id, "small")
    model.queue(OVERFLOW, REFUSED)
    chat.post("retry")
    assert "A summary of" in ended(chat).text
    if edited:  # which writes the undo to the log at once
        chat.post("tools/switch", hide=["glob"])
    assert f"answer-{good}." in chat.ask().text
    chat.fill(12, lines=150)
    assert model.refused == []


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


def test_subagents_are_named_with_their_files_and_stopped_before_the_prompt_goes(chat, model):
    older, child, grandchild = held("Older is done."), held(), held()
    own = [delegate("Older"), "answer-1.", delegate("Audit"), "answer-2."]
    children = {"Older": [write("older.txt"), older], "Audit": [write("audit.txt"), delegate("Deeper"), child]}
    children |= {"Deeper": [write("deeper.txt"), grandchild]}
    script(chat, own, children)
    chat.ask()
    chat.ask()
    for each in older, child, grandchild:
        each.gate.wait()
    before = running(chat.host)

    found = warnings(chat)
    assert all(name in found["stops-work"] for name in ("Audit", "Deeper")) and "Older" not in str(found)
    assert all(name in found["hides-changes"] for name in ("audit.txt", "deeper.txt")) and "older" not in str(found)
    for route in "drop", "omit":
        found = warnings(chat, route, first=1)
        assert "Older" in found["still-running"] and "older.txt" in found["hides-changes"]
    assert "still-running" not in warnings(chat.fork(), "drop", first=1)
    refusal = chat.command("/retry")
    assert refusal["kind"] == "error" and "Audit" in refusal["text"] and "audit.txt" in refusal["text"]
    assert running(chat.host) == before and len(before) == 3 and chat.history() == []

    during = []
    own.append(lambda _: during.append(running(chat.host)) or "answer-3.")
    assert chat.command("/retry --anyway")["kind"] == "success"
    assert len(during[0] - {chat.id}) == 1 and "Background subagent" not in ended(chat).text and chat.turns == 3
    older.gate.release()
    until(lambda: "Older is done." in chat.last.text)
    assert ended(chat).text.count("Background subagent") == 1


def test_a_running_subagent_is_named_in_a_fork_after_the_clock_was_set_back(make_host, model):
    clock = "const now = Date.now; export function apply() { Date.now = () => now() - Number(process.env.BACK); }"
    chat, child = Chat(make_host(probes={"clock": clock}, env={"BACK": "0"}), model).turn(steps=0), held()
    chat.host.env["BACK"] = "3600000"
    chat.host.restart()
    chat = chat.fork(1)
    script(chat, [delegate("Audit")], {"Audit": [child]})
    chat.ask()
    child.gate.wait()
    assert "Audit" in warnings(chat)["stops-work"]


def test_a_child_that_the_turn_set_going_again_is_stopped_and_only_its_new_files_count(chat, model):
    again = held()
    own = [delegate("Audit"), "Started."]
    script(chat, own, {"Audit": [write("first.txt"), "Audited.", write("second.txt"), again]})
    chat.ask()
    until(lambda: "Audited." in chat.last.text)
    chat.host.wait(chat.id)
    (child,) = chat.host.events(chat.id, "subagent/catalog")
    own[:] = [call("send_message", agent_id=child["data"]["childId"], message="More.")]
    chat.ask()
    again.gate.wait()
    found = warnings(chat)
    assert "Audit" in found["stops-work"] and "second.txt" in str(found) and "first.txt" not in str(found)
    assert warnings(chat, "drop", first=1).keys() == {"hides-changes"}
    assert "was stopped" not in retried(chat, anyway=True).text and not running(chat.host)


@pytest.mark.skipif(sys.platform == "win32", reason="it looks for a process by its POSIX id")
def test_jobs_and_workflows_are_stopped_and_schedules_and_goals_are_named_as_staying(chat, model):
    chat.command("/permission danger-full-access")
    step, last = held(), held()
    flow = {"meta": {"name": "survey", "description": "Survey"}, "script": "return await agent('Look')"}
    own = [
        call("bash", command="echo $$ > job.pid; exec sleep 600", description="Wait", run_in_background=True),
        call("bash", command="echo over", description="Say"),
        call("workflow", **flow, run_in_background=True),
        call("schedule_create", title="Backups", prompt="Check.", after_seconds=9999),
        call("schedule_create", title="Mistake", prompt="Check.", after_seconds=9999),
        lambda request: call("schedule_delete", id=json.loads(request.results[0]["content"][0]["text"])["id"]),
        call("create_goal", objective="Count the figs"),
        last,
    ]
    script(chat, own, {"Look": [write("flow.txt"), step]})
    chat.host.send(chat.id, "Go.")
    last.gate.wait()
    step.gate.wait()
    chat.host.cancel(chat.id)
    ended(chat)
    job = int((chat.host.workspace / "job.pid").read_text())

    found = warnings(chat)
    assert "sleep 600" in found["stops-work"] and "survey" in found["stops-work"] and "echo over" not in str(found)
    assert "Backups" in found["stays"] and "Count the figs" in found["stays"] and "Mistake" not in found["stays"]
    assert "flow.txt" in found["hides-changes"]
    assert "background job" not in retried(chat, anyway=True).text and not running(chat.host)
    with pytest.raises(ProcessLookupError):
        os.kill(job, 0)
    assert "background job" not in chat.ask().text and chat.turns == 3
    assert warnings(chat, "choose", turn=1).keys() <= {"went-on"}


def test_the_subagents_of_an_earlier_turns_workflow_are_left_alone(chat, model):
    chat.command("/permission danger-full-access")
    first, second = held(), held()
    flow = {"meta": {"name": "survey", "description": "Survey"}, "script": "await agent('One'); await agent('Two')"}
    script(chat, [call("workflow", **flow, run_in_background=True)], {"One": [first], "Two": [second]})
    chat.ask()
    chat.ask()
    first.gate.wait()
    first.gate.release()
    second.gate.wait()
    retried(chat)
    assert len(running(chat.host)) == 1
    second.gate.release()
    until(lambda: "background job" in chat.last.text)
    ended(chat)


def test_a_goal_that_waited_for_the_subagent_takes_its_round_after_the_new_attempt(chat, model):
    child = held()
    goal = call("create_goal", objective="Count the figs", max_goal_rounds=1)
    script(chat, [delegate("Audit"), goal, "answer-1.", "answer-2."], {"Audit": [child]})
    chat.ask("question-1.")
    child.gate.wait()
    chat.post("retry", anyway=True)
    until(lambda: "<goal_round>" in chat.last.text)
    request = ended(chat)
    assert turns_in(request, "answer") == [2] and request.text.index("answer-2.") < request.text.index("<goal_round>")


def test_a_reminder_holds_a_retry_back_until_it_has_come(chat, model):
    model.queue(call("schedule_create", title="Backups", prompt="Check.", after_seconds=3))
    chat.ask()
    refusal = chat.refused("retry")
    assert refusal["code"] == "work-remains" and "Backups" in refusal["message"]
    until(lambda: "[SCHEDULE REMINDER]" in chat.last.text)
    chat.host.wait(chat.id)
    assert "stays" not in warnings(chat, "drop", first=1)


def test_a_report_that_a_stopped_turn_never_read_does_not_reach_the_new_attempt(chat, model):
    child, last = held("Audited."), held()
    script(chat, [delegate("Audit"), last], {"Audit": [child]})
    chat.host.send(chat.id, "Go.")
    last.gate.wait()
    child.gate.wait()
    child.gate.release()
    until(lambda: "Audited." in str(chat.host.call("session/projections", request={"sessionId": chat.id})))
    chat.host.cancel(chat.id)
    ended(chat)
    assert "Audited." not in retried(chat).text


@pytest.mark.parametrize("mode", ["queue", "steer", "image"])
def test_a_retry_that_is_refused_stops_nothing(chat, model, mode):
    child, last = held("Audited."), held()
    script(chat, [delegate("Audit"), last], {"Audit": [child]})
    chat.host.send(chat.id, "Go.", images=[png()])
    last.gate.wait()
    child.gate.wait()
    if mode == "image":
        chat.host.select_model(chat.id, "text-only")
        chat.host.select_model(chat.host.create_session(), "deepseek-flash")
    else:
        content = [{"type": "text", "text": "Wait"}]
        request = {"requestId": mode, "sessionId": chat.id, "mode": mode, "content": content}
        chat.host.call("session/prompt", request=request)
    chat.host.cancel(chat.id)
    ended(chat)
    key = "error.no-route.images" if mode == "image" else "error.busy.queued"
    assert chat.refused("retry", anyway=True)["key"] == key and len(running(chat.host)) == 1
    child.gate.release()
    until(lambda: "Audited." in chat.last.text)
    ended(chat)


def test_the_work_of_an_attempt_that_was_set_aside_is_named_and_stopped_by_the_next_retry(chat, model):
    child = held()
    script(chat, ["answer-1.", delegate("Audit")], {"Audit": [child]})
    chat.ask()
    chat.post("retry")
    ended(chat)
    child.gate.wait()
    assert "Audit" in chat.post("choose", turn=1)["warnings"]["still-running"]
    assert "Audit" in chat.refused("retry")["message"]
    retried(chat, anyway=True)
    assert not running(chat.host) and chat.turns == 3


def test_a_teammate_is_stopped_like_any_subagent(make_host, model):
    chat, again = Chat(make_host(patches=TEAM), model), held()
    own = [call("spawn_teammate", name="ann", description="Audit", prompt="Audit"), "Started."]
    script(chat, own, {"Audit": ["Audited.", write("team.txt"), again]})
    chat.ask()
    until(lambda: "Audited." in chat.last.text)
    chat.host.wait(chat.id)
    own[:] = [call("send_message", target="ann", message="More.")]
    chat.ask()
    again.gate.wait()
    found = warnings(chat)
    assert "Audit" in found["stops-work"] and "team.txt" in found["hides-changes"]
    assert "was stopped" not in retried(chat, anyway=True).text and not running(chat.host)


def test_a_prompt_that_the_host_would_not_take_is_refused_in_the_preview_too(chat, model):
    chat.turn(steps=0, images=[png()])
    chat.host.select_model(chat.id, "text-only")
    chat.host.select_model(chat.host.create_session(), "deepseek-flash")  # the default again
    sent = len(model.requests)
    for dry in True, False:
        assert "text-only" in chat.refused("retry", dry=dry)["message"]
    assert len(model.requests) == sent and chat.history() == []
    chat.turn(steps=0)
    assert retried(chat).body["model"] == "text-only"

    chat.host.call("workspace/archiveSession", request={"sessionId": chat.id})
    assert chat.refused("retry")["key"] == "error.busy.archived"
