"""Settings change under a running host, the CLI agrees with it, and edits come in from other plugins' files."""

import json
import shutil
from pathlib import Path

import pytest
from faults.rig import HOST_OPTIONS, failure_of, patch, probe, status, until
from support.wire import Chat, turns_in


@pytest.fixture(scope="module")
def shared_options():
    """A host of their own, since these tests move its data folder."""
    return HOST_OPTIONS


@pytest.fixture
def change(shared_host):
    def change(**settings):
        before = status(shared_host).json
        patch(shared_host, config=settings)
        until(lambda: status(shared_host).json != before)

    return change


def test_switches_and_limits_apply_at_once_to_the_host_and_the_cli(chat, shears, change):
    chat.post("drop", first=2)
    chat.rewrite(3, "my version")

    change(enabled=False)
    assert turns_in(chat.ask(), "answer") == [1, 2, 3, 4] and not chat.get("state")["enabled"]
    assert chat.refused("drop", first=1)["code"] == "disabled"
    assert "switched off" in shears("drop", chat.id, "--from", 1, check=False).stderr
    assert {turn["state"] for turn in shears.json("turns", chat.id)} == {"kept"}

    change(rewriteInContext=False, maxChars=12)
    assert "not-in-context" in chat.rewrite(4, "十二个字" * 3)["warnings"]
    assert turns_in(chat.ask(), "answer") == [1, 3, 4] and len(chat.get("edits/list")["edits"]) == 2
    assert chat.refused("edits/put", messageId=chat.answer_id(1), text="x" * 13)["code"] == "text-too-large"
    assert "maxChars is 12" in shears("rewrite", chat.id, "--turn", 1, "--text", "x" * 13, check=False).stderr
    assert shears.json("context", chat.id)["tokens"] == chat.get("state")["tokens"]

    change()
    assert turns_in(chat.ask(), "answer") == [1] and "十二个字" in chat.last.text


def test_edits_follow_the_data_folder_and_never_lapse_in_silence(chat, shears, change):
    host, first, second = chat.host, Path.home() / "剪刀 edits", Path.home() / "elsewhere"
    chat.post("drop", first=1)
    change(dataDir="~/剪刀 edits")
    assert status(host).json["dataDir"] == str(first) and turns_in(chat.ask()) == [2, 3, 4]
    shears("drop", chat.id, "--from", 2)
    assert turns_in(chat.ask()) == [3, 4] and (first / "store.db").exists()

    change()  # back to a folder whose own store is out of date
    assert turns_in(chat.ask()) == [3, 4]
    chat.post("undrop", first=1)

    host.stop()
    patch(host, config={"dataDir": str(second)})
    host.start()
    assert turns_in(chat.ask()) == [1, 3, 4]

    shutil.move(second, second.with_name("unplugged"))
    assert "missing or empty" in failure_of(chat)
    shutil.rmtree(second, ignore_errors=True)
    shutil.move(second.with_name("unplugged"), second)

    patch(host, config={"dataDir": "~no-such-user/edits"})
    until(lambda: status(host).json["dataDir"] == str(host.home / "shears"))
    assert turns_in(chat.ask()) == [1, 3, 4]


def test_a_profile_with_another_data_folder_shares_the_edits_of_the_home(chat, home, shears):
    (other := home / "profiles" / "other").mkdir()
    (other / "package.json").write_text("{}")
    (other / "cordis.patch.yml").write_text('[{"id": "shears", "config": {"dataDir": "other-edits"}}]')
    chat.post("drop", first=1)
    shears("drop", chat.id, "--from", 2, env={"SHEARS_PROFILE": "other"})
    assert turns_in(chat.ask()) == [3, 4] and (home / "other-edits" / "store.db").exists()


def test_import_places_what_it_can_once_and_leaves_the_files_alone(chat, home, model, shears):
    rehearsed = Chat(chat.host, model).fill(2, steps=0)
    rules = {
        chat.id.removeprefix("session-"): {"dropTurns": [[1, 2]], "dryRun": False},
        rehearsed.id: {"dropTurns": [[1, 1]], "dryRun": True},
        "session-gone": {"dropTurns": [[1, 1]]},
    }
    edits = {
        name: {"messageId": name, "text": "导入的回答", "version": 1, "createdAt": 1, "updatedAt": 2}
        for name in (chat.answer_id(3), "no-such-message")
    }
    files = {home / "scalpel-drop.json": rules, home / "message-edit" / "edits.json": {chat.id: edits}}
    for path, sessions in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"version": 1, "sessions": sessions}))
    written = [(path.read_bytes(), path.stat().st_mtime_ns) for path in files]

    assert len(shears.json("import", "--dry")["placed"]) == 2 and chat.history() == []
    report = shears.json("import")
    assert [each["entry"] for each in report["placed"]] == ["turns 1-2", f"message {chat.answer_id(3)}"]
    assert sorted(each["session"] for each in report["skipped"]) == sorted([rehearsed.id, "session-gone", chat.id])
    assert turns_in(chat.ask(), "answer") == [4] and "导入的回答" in chat.last.text
    assert turns_in(rehearsed.ask()) == [1, 2]

    chat.post("undrop", first=1)
    assert shears.json("import")["placed"] == [] and len(chat.history()) == 3
    assert turns_in(chat.ask()) == [1, 3, 4]
    assert [(path.read_bytes(), path.stat().st_mtime_ns) for path in files] == written


def test_import_counts_turns_as_scalpels_panel_does_and_shows_their_prompts(shared_host, home, model, shears):
    chat = Chat(shared_host, model).turn(steps=0)
    for _ in range(2):  # the host's turns 2 and 4 have no number in that panel
        probe(shared_host, "wake", sessionId=chat.id, text="a reminder")
        chat.turns = shared_host.wait(chat.id).turn
        chat.turn(steps=0)
    chat.turn(steps=0)
    (home / "scalpel-drop.json").write_text(json.dumps({"sessions": {chat.id: {"dropTurns": [2, 9]}}}))
    assert "Drops turn 3: question-3." in shears("import", "--dry").stdout
    report = shears.json("import")
    assert report["placed"][0]["prompts"] == [{"turn": 3, "text": "question-3."}, {"turn": 4, "text": "a reminder"}]
    assert "turns after 4 do not exist" in report["skipped"][0]["reason"]
    assert turns_in(chat.ask()) == [1, 5, 6]


def test_the_form_can_have_settings_judged_before_it_saves_them(shared_host):
    before = status(shared_host).json
    proposed = {"dataDir": "~edits", "autopilotThreshold": "20k", "autopilotTarget": "30k", "maxChars": 50}
    checked = shared_host.post("/api/shears/settings/check", {"settings": proposed}).json
    keys = {name: problem["key"] for name, problem in checked["problems"].items()}
    assert keys == {"dataDir": "settings.folder.tilde", "autopilotTarget": "settings.amount.above"}
    assert {field["name"] for field in checked["fields"]} == before.keys() - {"version", "problem"}
    assert status(shared_host).json == before
