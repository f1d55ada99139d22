"""A hand-off, and the choice of the model that writes a summary."""

import sqlite3
from contextlib import closing

import pytest
from faults.rig import until
from support.wire import Chat, hand_off, remove_plugin
from wire.hosts import with_settings

from dsh_shears.demo.host import model_row
from dsh_shears.demo.loopback import Call, Gate, Reply
from dsh_shears.dsh.host import DshHost
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings

OTHER = "deepseek-official/deepseek-other"
# The host's projections that tell of a session's history. All others are settings, which a hand-off must carry.
HISTORY = {
    *("title", "tokenUsage", "contextPressure", "contextBreakdown", "sessionStats", "turnOutline"),
    *("sessionListMetadata", "subagentTiming"),
}
# Another plugin, which can turn a session away or widen what it may do.
STRICT = """
export const inject = ["commands"];
export function apply(ctx) {
  let mode = "";
  const handler = ({ rawInput }) => ((mode = rawInput.trim()), { kind: "success", text: "" });
  ctx.commands.register({ name: "strict", description: "For tests", input: { hint: "mode" }, handler });
  ctx.on("agent/created", () => { if (mode === "closed") throw new Error("no more sessions"); }, { global: true });
  ctx.on("agent/created", ({ agent }) => {
    if (mode === "wide") agent.session.append("sandbox/mode", { mode: "danger-full-access" });
  }, { global: true });
}
"""


@pytest.fixture(scope="module")
def shared_options():
    """The whole host, since any of its plugins may keep a setting."""
    row = model_row()
    row["config"]["models"].append(row["config"]["models"][0] | {"id": "deepseek-other", "name": "Another"})
    return {"patches": [row], "probes": {"strict": STRICT}}


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model).turn(lines=100)


def select(chat, model, **more):
    request = {"sessionId": chat.id, "provider": "deepseek-official", "model": model, **more}
    chat.host.call("session/selectModel", request=request)


def settings_of(chat):
    values = chat.host.call("session/projections", request={"sessionId": chat.id})["values"]
    return {key: value for key, value in values.items() if key not in HISTORY}


def setup_of(request):
    """All of a request but its conversation."""
    fields = {key: value for key, value in request.body.items() if key not in ("messages", "dsh_session_log")}
    updates = [message["content"][0]["text"] for message in request.messages if message["role"] == "system"]
    tools = [tool for tool in fields["tools"] if tool["name"] != "shears_recall"]
    return fields | {"system": [fields["system"], *updates][-1], "tools": tools}


def traces(host):
    """Of every session: in the host's list, on its disk, in our store and among our flags."""
    listed = {item["sessionId"] for item in host.call("session/list", _request={})["items"]}
    with closing(Workspace(DshHost(host.home), Settings())) as workspace:
        ours = {*workspace.store.holdings(), *workspace.store.places()}
    flags = {path.stem for path in host.home.glob("shears/flags/*")}
    return listed, {path.name for path in host.home.glob("sessions/*/*")}, ours, flags


def test_the_new_session_has_the_settings_of_a_fork_from_its_first_request(shared_host, model):
    host, folder = shared_host, shared_host.workspace / "part"
    folder.mkdir()
    chat, bystander = Chat(host, model), Chat(host, model)
    chat.command("/permission read-only")
    select(chat, "deepseek-other", reasoningEffort="low")
    model.queue(Reply(calls=[Call("working_directory", {"cd": "part"})]))
    chat.ask()
    chat.command("/plan")
    chat.ask()
    select(bystander, "deepseek-flash")  # which is the default again

    fork = chat.fork()
    expected = fork.ask()
    model.queue(Reply(calls=[Call("write", {"file_path": "forbidden.txt", "content": "x"})]))
    new = hand_off(chat, text="Notes.", goal="Write it.")
    first = model.seen(session=new.id)[0]
    assert not list(host.workspace.rglob("forbidden.txt")) and new.last.results[0]["is_error"]
    assert setup_of(first) == setup_of(expected) and first.body["model"] == "deepseek-other"
    assert settings_of(new) == settings_of(fork) and str(folder) in first.text
    assert Chat(host, model).ask().body["model"] == "deepseek-flash"


def test_the_agent_preset_goes_along(shared_host, model):
    chat = Chat(shared_host, model, shared_host.create_session(preset="ptc")).turn(steps=0)
    assert setup_of(hand_off(chat, text="Notes.").last)["tools"] == setup_of(chat.last)["tools"]


def test_a_wish_for_plan_mode_and_a_model_that_is_only_picked_go_along(shared_host, model):
    chat, held = Chat(shared_host, model), Reply("Hm.", gate=Gate())
    model.queue(held)
    chat.host.send(chat.id, "Think.")
    held.gate.wait()
    chat.host.call("commands/execute", agentId=chat.id, line="/plan", submittedAttachments=[])
    select(chat, "deepseek-other")
    new = hand_off(chat, text="Notes.")
    held.gate.release()
    chat.host.wait(chat.id)
    select(Chat(shared_host, model), "deepseek-flash")
    assert setup_of(new.last) == setup_of(chat.ask()) and settings_of(new)["plan"]["active"]


@pytest.mark.parametrize("phase", ["paused", "active"])
def test_a_goal_goes_along_with_the_rounds_that_it_has_left_and_waits(shared_host, model, phase):
    chat, held = Chat(shared_host, model), Reply("Hm.", gate=Gate())
    model.queue(held)
    chat.host.call("commands/execute", agentId=chat.id, line="/goal Count the figs", submittedAttachments=[])
    held.gate.wait()
    if phase == "paused":
        chat.command("/goal pause")
    else:
        chat.host.cancel(chat.id)
        chat.host.wait(chat.id)
        model.queue(Reply("No.", status=400))
        chat.command("/goal resume")
        until(lambda: len(model.seen(session=chat.id)) == 2)  # the round starts a moment after the reply
        chat.host.wait(chat.id)
    old = settings_of(chat)["goal"]
    new = hand_off(chat, text="Notes.")
    goal = settings_of(new)["goal"]["goal"]
    assert (goal["objective"], goal["phase"]) == ("Count the figs", phase) and old["roundsStarted"]
    assert goal["maxGoalRounds"] == old["goal"]["maxGoalRounds"] - old["roundsStarted"]
    assert new.ask() and len(model.seen(session=new.id)) == 2


def test_the_new_history_is_in_order_and_begins_before_the_first_message(chat):
    chat.post("replace", old="one", new="two")
    for number in range(5):
        chat.post("pins/put", text=f"Pin {number}.")
    new = hand_off(chat, text="Notes.")
    with closing(Workspace(DshHost(chat.host.home), Settings())) as workspace:
        before, after = (list(workspace.by_id(each.id).now.edits.values()) for each in (chat, new))
        first_message = min(workspace.by_id(new.id).log.nodes)
    assert [edit.kind for edit in after] == ["handoff", "replace", *["pin"] * 5]
    assert [edit.text for edit in after[2:]] == [edit.text for edit in before[1:]]
    assert before[-1].stamp < after[0].stamp and all(0 <= edit.at < first_message for edit in after)


def test_a_hand_off_that_cannot_start_leaves_nothing_behind(chat, model):
    host, folder = chat.host, chat.host.workspace / "gone"
    folder.mkdir()
    chat.post("pins/put", text="Use tabs.")
    model.queue(Reply(calls=[Call("working_directory", {"cd": "gone"})]))
    chat.ask()
    before = traces(host)
    with closing(sqlite3.connect(host.home / "shears" / "store.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert chat.refused("handoff/start", text="Notes.")["code"] == "store-unavailable"
    assert traces(host) == before
    folder.rmdir()
    assert str(folder) in chat.refused("handoff/start", text="Notes.")["message"]
    assert traces(host) == before


@pytest.mark.parametrize(("mode", "words"), [("closed", "no more sessions"), ("wide", "permissions")])
def test_a_session_that_is_refused_or_would_start_wider_is_put_away_unused(chat, model, mode, words):
    """The host cannot delete a session."""
    host = chat.host
    chat.post("pins/put", text="Use tabs.")
    before, sent = traces(host), len(model.requests)
    chat.command(f"/strict {mode}")
    refusal = chat.try_post("handoff/start", text="Notes.").json
    chat.command("/strict")
    assert words in refusal["error"]["message"] and len(model.requests) == sent
    after = traces(host)
    assert after[2:] == before[2:] and after[0] - before[0] <= set(DshHost(host.home).archived())


def test_settings_that_the_host_has_changed_since_do_not_widen_it_and_it_reloads(make_host, model, shared_options):
    def choice(*names):
        allowed = [{"provider": "deepseek-official", "model": name} for name in names]
        return {"id": "subagent-model-selection-settings", "config": {"enabled": bool(names), "allowedModels": allowed}}

    host = make_host(patches=[*shared_options["patches"], choice("deepseek-flash")])
    limited, lost = Chat(host, model).turn(steps=0), Chat(host, model).turn(steps=0)
    limited.command("/permission read-only")
    select(lost, "deepseek-other")
    host.patches[-2:] = [choice("deepseek-flash", "deepseek-other")]
    host.restart()
    before = traces(host)
    assert OTHER in lost.refused("handoff/start", text="Notes.")["message"] and traces(host) == before

    new = hand_off(limited, text="Notes.")
    policies = [host.events(each.id, "subagent/model-selection-policy") for each in (new, limited)]
    assert [event["data"] for event in policies[0]] == [policies[1][0]["data"]]
    remove_plugin(host)
    assert setup_of(new.ask()) == setup_of(limited.ask()) and settings_of(new) == settings_of(limited)
    assert "Notes." in new.last.text


def test_the_new_session_reads_the_reviewed_text_and_the_pins_and_recalls_the_edited_history(chat):
    chat.fill(3, lines=100).post("drop", first=2)
    chat.post("pins/put", text="Use tabs.")
    chat.post("replace", old="answer-3", new="reply-3")
    log, draft = chat.log_bytes(), chat.post("handoff/draft")
    assert "question-4" in draft["text"] and "question-2" not in draft["text"] and draft["pins"] == 1

    new = hand_off(chat, text=draft["text"] + "\nMy own line.", goal="Finish the figs.")
    assert [new.last.text.count(text) for text in ("My own line.", "Use tabs.", "Finish the figs.")] == [1, 1, 1]
    assert "file-1 line" not in new.last.text and chat.log_bytes() == log
    assert len({next(chat.host.home.glob(f"sessions/*/{each.id}")).parent for each in (chat, new)}) == 1

    assert f"session {chat.id}, turn 1" in new.recall(query="file-1 line 7")["text"]
    assert "reply-3" in new.recall(turn=3, session=chat.id)["text"] and new.recall(turn=2, session=chat.id)["is_error"]
    assert new.recall(turn=1, session=Chat(chat.host, chat.model).fill(1).id)["is_error"]
    assert "Use tabs." in new.fork().ask().text
    new.fill(2, lines=600).post("trim/run", first=1, last=new.turns - 1)
    assert "My own line." in new.ask().text


@pytest.mark.parametrize("source", ["digest", "summary"])
def test_the_first_request_opens_with_a_page_of_the_edited_history(shared_host, model, source):
    chat = Chat(shared_host, model)
    for name in "figs", "plums", "pears", "nuts":
        write = Call("write", {"file_path": f"{source}-{name}.txt", "content": "x"})
        model.queue(Reply(calls=[write]), f"I wrote the {name} for Acme.")
        chat.ask(f"Count the {name} for Acme.")
    chat.post("drop", first=2)
    chat.post("replace", old="Acme", new="Client")
    chat.post("omit", first=3)

    text = hand_off(chat, text=chat.post("handoff/draft", source=source)["text"]).last.text
    assert (
        "# Where things stand\n\n## The goal at the start\n[1] User: Count the figs for Client.\n\n"
        "## The last exchange\n[4] User: Count the nuts for Client.\n[4] AI: I wrote the nuts for Client.\n\n"
    ) in text
    assert f"## Files changed, the latest first\n- «{source}-nuts.txt, {source}-figs.txt»" in text
    assert not any(gone in text for gone in ("Acme", "plums", "pears"))


def test_the_slash_command_shows_the_text_before_it_starts_anything(chat, model):
    chat.fill(3, steps=0)
    sent = len(model.requests)
    shown = chat.command("/handoff Finish the figs.")["text"]
    assert "/handoff --start Finish the figs." in shown and "question-4" in shown and len(model.requests) == sent
    session = chat.command("/handoff --start Finish the figs.")["text"].split()[-1]
    chat.host.wait(session)
    assert "question-4" in model.seen(session=session)[0].text


def test_a_printed_digest_has_the_pins_and_names_no_tool(chat, shears):
    chat.fill(2, lines=100).post("pins/put", text="Use tabs.")
    chat.post("preview/apply", previewId=chat.preview({"t1": "summarize", "t2": "summarize"})["preview"]["id"])
    printed = shears("digest", chat.id).stdout
    assert "Use tabs." in printed and "A summary of" in printed and "shears_recall" not in printed


def test_the_picked_model_writes_the_summary_and_an_unknown_one_is_refused(chat, model):
    assert chat.turn(lines=100).get("models")["models"][OTHER] == "Another"
    assert chat.preview({"t1": "summarize"}, model="nobody/nothing")["error"]["code"] == "no-route"
    chat.post("preview/apply", previewId=chat.preview({"t1": "summarize"}, model=OTHER)["preview"]["id"])
    assert chat.post("handoff/draft", source="summary", model=OTHER, dry=True)["calls"] == 1
    assert "A summary of" in chat.post("handoff/draft", source="summary", model=OTHER)["text"]
    assert [request.body["model"] for request in model.seen("summary")] == ["deepseek-other"] * 2
    assert chat.get("history")["entries"][0]["route"] == OTHER and chat.ask().body["model"] == "deepseek-flash"


def test_the_setting_names_the_default_model(chat, model):
    with with_settings(chat.host, summaryModel=OTHER):
        assert "A summary of" in chat.post("handoff/draft", source="summary")["text"]
    assert model.seen("summary")[-1].body["model"] == "deepseek-other"
