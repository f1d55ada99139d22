"""Changes that hosts after 0.2.1-rc.2 make, each imitated on that host."""

import json
import re
import shutil
from pathlib import Path

import pytest
from faults.rig import PROBE, failure_of, probe, reload_plugin, status, until
from support.wire import Chat, turns_in

LATER = Path(__file__).with_name("later_host.js").read_text(encoding="utf-8")


def imitate(host, action, **arguments):
    response = host.post("/api/later", {"action": action, **arguments})
    assert response.status == 200, response.body
    return response.json


def tools_of(request):
    return [tool["name"] for tool in request.body["tools"]]


def change_plugin(host, file, old, new):
    path = host.profile / "node_modules" / "dsh-shears" / file
    source = path.read_text(encoding="utf-8")
    assert old in source
    path.write_text(source.replace(old, new), encoding="utf-8")


def test_the_manifest_gives_no_host_a_reason_to_skip_the_plugin(shared_host):
    manifest = json.loads((shared_host.profile / "node_modules" / "dsh-shears" / "package.json").read_bytes())
    assert {manifest["engines"]["dsh"], *manifest["peerDependencies"].values()} == {"*"}


def test_the_bridge_imports_no_host_package_statically(shared_host):
    sources = (shared_host.profile / "node_modules" / "dsh-shears" / "host").glob("*.js")
    assert [path.name for path in sources if 'from "@deepseek-ai/' in path.read_text(encoding="utf-8")] == []


def recall_is_in_the_first_request(host, model, shears):
    """Where a step's tools are fixed early."""
    imitate(host, "fixToolsEarly")
    chat = Chat(host, model).fill(5)
    assert "shears_recall" not in tools_of(chat.last)
    shears("trim", chat.id, "--keep", "0")
    until(lambda: imitate(host, "hasTool", sessionId=chat.id, name="shears_recall"))
    assert "shears_recall" in tools_of(chat.ask())

    host.restart()
    imitate(host, "fixToolsEarly")
    assert "shears_recall" in tools_of(chat.ask())
    assert "file-2" in chat.recall(query="file-2")["text"]


def a_replacement_stops_the_upload(host, model):
    """Where a plugin can keep a request from uploading the log."""
    imitate(host, "offerExclusions")
    chat, other = Chat(host, model).turn(steps=0), Chat(host, model).turn(steps=0)
    assert "does not upload" in chat.post("replace", old="question", new="riddle")["warnings"]["log-upload"]
    model.script = lambda request: f"uploads: {imitate(host, 'uploads', sessionId=request.session)}"
    chat.ask(), other.ask()
    chat.post("undo")
    chat.ask()
    assert "uploads: False Go on uploads: True" in " ".join(re.findall(r"uploads: \w+|Go on", chat.ask().text))
    assert "uploads: True" in other.ask().text


def a_tool_runs(host, model):
    """Where the host takes calls in batches."""
    chat = Chat(host, model).turn(steps=0)
    probe(host, "addTool", name="acp_status")
    imitate(host, "batchTools")
    assert chat.post("acp/run") == {"text": "It ran."}


def test_recall_uploads_and_tool_calls_follow_the_changes_of_later_hosts(make_host, model, shears):
    host = make_host(probes={"probe": PROBE, "later": LATER})
    recall_is_in_the_first_request(host, model, shears)
    a_replacement_stops_the_upload(host, model)
    a_tool_runs(host, model)


@pytest.fixture
def sqlite_file(shared_host, patch_file):
    """Where a later host keeps its sessions. The plugin is reloaded once it has gone."""
    path = shared_host.home / "sessions" / ".segments" / "sessions.sqlite"
    yield path
    shutil.rmtree(path.parent)


def test_sessions_kept_in_sqlite_are_said_to_be_unreadable(shared_host, model, shears, sqlite_file):
    chat, plain = Chat(shared_host, model).fill(3, steps=0), Chat(shared_host, model).turn(steps=0)
    chat.post("drop", first=1)
    sqlite_file.parent.mkdir()
    sqlite_file.touch()
    reload_plugin(shared_host)
    assert "SQLite" in failure_of(chat) and "SQLite" in chat.refused("drop", first=2)["message"]
    assert turns_in(plain.ask()) == [1]
    assert "SQLite" in status(shared_host).json["problem"]["message"]
    for command in (["sessions"], ["turns", "latest"], ["turns", chat.id]):
        assert "SQLite" in shears(*command, check=False).stderr
    findings = shears.json("doctor", check=False)
    assert [found["check"] for found in findings if "SQLite" in found["detail"]] == ["sessions"]


def test_a_system_update_with_only_its_changed_sections_outlives_a_drop(chat):
    probe(chat.host, "instruct", text="Sign every answer with a lighthouse.")
    chat.turn().turn()
    chat.post("drop", first=5)
    request = chat.ask()
    assert turns_in(request) == [1, 2, 3, 4, 6] and "with a lighthouse" in json.dumps(request.body["messages"])


def assert_only_log_edits_are_off(chat, shears, cause):
    """Turn 1 was dropped earlier."""
    for error in (status(chat.host).json["problem"], chat.refused("omit", first=3), chat.refused("trim/run", keep="0")):
        assert error["code"] == "unsupported-host" and cause in error["message"]
    assert cause in chat.refused("handoff/start", text="Notes.")["message"]
    assert cause in shears("omit", chat.id, "--from", 3, check=False).stderr
    chat.post("drop", first=2)
    chat.rewrite(3, "my version")
    assert turns_in(chat.ask()) == [3, 4] and "my version" in chat.last.text
    chat.post("undo")
    assert "my version" not in chat.ask().text
    assert cause in shears.json("doctor", check=False)[0]["detail"]


def test_on_an_unknown_version_edits_that_leave_the_log_alone_stay_on(chat, shears):
    chat.post("drop", first=1)
    probe(chat.host, "hostVersion", version="0.4.0")
    assert_only_log_edits_are_off(chat, shears, "this is 0.4.0")


def test_a_host_that_lacks_a_package_applies_drops_and_one_that_lacks_more_leaks_nothing(make_host, model, shears):
    host = make_host(start=False)
    change_plugin(host, "host/api.js", "@deepseek-ai/${name}", "@deepseek-ai/${name.replace('v3-to-v4', 'gone')}")
    chat = Chat(host.start(), model).fill(4, steps=0)
    chat.post("drop", first=1)
    assert_only_log_edits_are_off(chat, shears, "assertReleasedV4Relationships")

    chat.rewrite(3, "my version")
    change_plugin(host, "host/api.js", ".catch(", ".then(({ freezeMessage, ...rest }) => rest).catch(")
    host.restart()
    assert "lacks dsh-llm.freezeMessage" in chat.refused("drop", first=4)["message"]
    assert "nothing was sent" in failure_of(chat)
