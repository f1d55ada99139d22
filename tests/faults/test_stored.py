"""What earlier releases stored still opens whole. Add files to `stored/` for a new format; never change these.

The log was written by the real host from invented text, with its prompts and its folder replaced afterwards. It holds
a muted slot (turn 2), a restored one (3), two checkpoints (4, 5) and a stub (6).
"""

import json
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

import pytest
from faults.rig import linux, status
from support.logs import frame
from support.providers import DeepSeek
from support.wire import Chat, turns_in

pytestmark = linux
STORED = Path(__file__).with_name("stored")


@pytest.fixture
def session(shared_host):
    """The stored session's id in this test. The host keeps a session that it has opened, so each needs a new one."""
    return f"session-{uuid4()}"


def stored(name, session):
    return (STORED / name).read_bytes().replace(b"session-stored", session.encode())


@pytest.fixture
def put_back(shared_host, model, rig, session, monkeypatch):
    """Give the home the stored log, and a store made by these scripts. The engine is down until the block ends."""
    data = shared_host.home / "shears"
    folder = Chat(shared_host, model).turn(steps=0).log_path.parent.with_name(session)
    # The provider would take the stored answers, which have no reasoning, for other tests' answers in the same words.
    monkeypatch.setattr(model, "_deepseek", DeepSeek())

    @contextmanager
    def put_back(*scripts):
        header, _, events = stored("session.v4.jsonl", session).partition(b"\n")
        header = json.dumps(json.loads(header) | {"cwd": str(shared_host.workspace)}).encode()
        folder.mkdir()
        (folder / "session.v4.jsonl.zstd").write_bytes(frame(header + b"\n") + frame(events))
        with rig.down():
            shutil.rmtree(data)
            data.mkdir()
            with closing(sqlite3.connect(data / "store.db")) as db:
                for script in scripts:
                    db.executescript(stored(script, session).decode())
            yield
        assert status(shared_host).status == 200

    yield put_back
    with rig.down():
        shutil.rmtree(data)


def test_the_first_format_opens_with_every_edit_and_every_original(shared_host, model, shears, session, put_back):
    with put_back("store-1.sql"):
        states = [turn["state"] for turn in shears.json("turns", session)]
    assert states[:8] == ["kept", "dropped", "kept", "omitted", "summarized", "shrunk", "rewritten", "omitted"]
    chat = Chat(shared_host, model, session)
    entries = chat.get("history")["entries"][::-1]
    assert [(entry["kind"], entry["state"]) for entry in entries] == [
        ("drop", "active"),
        ("omit", "undone"),
        *((kind, "active") for kind in ("omit", "summarize", "shrink", "rewrite", "pin")),
        ("omit", "pending"),
    ]
    assert entries[0]["settled"] and entries[3]["route"] == "deepseek-official/deepseek-flash"
    own = {"enabled": False, "threshold": "90k", "target": "20k", "own": True}
    assert chat.get("autopilot/status") == own | {"mode": "digest"}

    request = chat.ask()
    assert turns_in(request) == [1, 3, 6, 7, 9, 10, 11] and "tide-6 reading" not in request.text
    for text in ("signed-3", "The lamp was lit.", "Keep the lamp.", "Output of almanac", "我的版本", "Use tabs."):
        assert request.text.count(text) == 1, text

    for _ in range(7):
        chat.post("undo")
    request = chat.ask()
    assert turns_in(request) == turns_in(request, "answer") == list(range(1, 12))
    assert "tide-6 reading 44" in request.text and "left out" not in request.text


@pytest.mark.parametrize("session", ["session-stored"])  # the file's checksum covers the id
def test_an_export_of_the_first_version_brings_every_edit(shared_host, model, shears, session, put_back):
    """It holds the first script's edits, then a replace, a note at a depth and a lorebook."""
    with put_back():
        assert shears.json("import", STORED / "edits-1.json")["state"] == "active"
    chat = Chat(shared_host, model, session)
    assert chat.get("autopilot/status")["threshold"] == "90k"
    request = chat.ask("去灯塔")
    assert turns_in(request) == [1, 3, 6, 7, 9, 10, 11] and "tide-6 reading" not in request.text
    for text in ("The lamp was lit.", "Keep the lamp.", "我的版本", "Use spaces.", "Go slowly.", "灯塔在北岸。"):
        assert request.text.count(text) == 1, text
    assert "The ferry" not in request.text


def test_what_the_first_format_kept_as_times_becomes_entries_that_do_the_same(shared_host, model, session, put_back):
    """After the first script came two undrops, a restore, an unpin, a changed pin and two undos."""
    with put_back("store-1.sql", "store-1-later.sql"):
        chat = Chat(shared_host, model, session)
    request = chat.ask()
    assert turns_in(request) == [1, 2, 3, 4, 6, 7, 10] and turns_in(request, "answer") == [1, 2, 3, 4, 6]
    sent = [text for text in ("first", "second", "kept", "undone", "gone") if f"\n{text}\n" in request.text]
    assert sent == ["kept"] and request.text.count("Keep the tide table.") == request.text.count("Use tabs.") == 1

    assert chat.post("redo")["detail"].startswith("drop with a note f5d1a6")
    chat.post("undo", id="d9a5d5-1")
    assert turns_in(chat.ask()) == [1, 2, 3, 6, 7]


def test_the_second_format_opens_with_every_kind_of_edit_and_a_preview(shared_host, model, session, put_back):
    with put_back("store-2.sql"):
        chat = Chat(shared_host, model, session)
    assert {kind for kind, _ in chat.history()} == {
        *("drop", "undrop", "rewrite", "restore", "pin", "unpin", "omit", "trim", "shrink", "summarize"),
        *("replace", "tools", "images", "lorebook", "retry", "choose", "handoff"),
    }
    assert chat.get("preview/get")["preview"]["ranges"][0]["text"] == "My own words on the tides."
    request = chat.ask("去灯塔")
    assert turns_in(request) == [1, 3, 6, 7, 10, 11] and "grep" not in [tool["name"] for tool in request.body["tools"]]
    sent = [text for text in ("Use spaces.", "灯塔在北岸。", "我的版本", "gone", "The ferry") if text in request.text]
    assert sent == ["Use spaces.", "灯塔在北岸。", "我的版本"]


def test_the_third_format_opens_with_notes_both_swapped_in_and_waiting(shared_host, model, session, put_back):
    with put_back("store-3.sql"):
        chat = Chat(shared_host, model, session)
    assert chat.get("autopilot/status")["mode"] == "notes"
    request = chat.ask()
    assert "The keeper read the tides." in request.text and "The lamp burns." in request.text
    assert turns_in(request, "answer") == [9, 10, 11]
    waiting = [sheet["text"] for sheet in chat.get("autopilot/notes")["sheets"] if sheet["waiting"]]
    assert waiting == ["## Notes on turns 7-9 (sent 2027-01-02)\n- 渡船晚点了。"]
