"""All that a turn began and that outlives it is named, and a retry stops it."""

import json
import os
import sys

import pytest
from faults.rig import until
from support.hosts import png
from support.retrying import call, delegate, ended, held, retried, script, warnings, write
from support.wire import Chat, turns_in
from wire.hosts import running, select_model

TEAM = [
    *({"id": f"tool-subagent{each}", "disabled": True} for each in ("", "-control", "-list-agents", "-fork")),
    {"insert": [{"id": n, "name": f"@deepseek-ai/dsh-experimental-{n}"} for n in ("agent-team", "tool-agent-team")]},
]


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
        select_model(chat, "text-only")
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
