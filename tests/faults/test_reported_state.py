"""What the history says is what the model gets, also when the store has gone back in time or edits are switched off."""

import shutil

from faults.rig import failure_of, linux, patch, status, until
from support.wire import Chat, turns_in

pytestmark = linux


def put_back(chat, backup):
    with chat.host.rig.down():
        (chat.host.home / "shears" / "store.db").write_bytes(backup)


def test_a_store_from_before_an_undo_does_not_call_the_edit_active(chat, home):
    chat.post("omit", first=2)
    backup = (home / "shears" / "store.db").read_bytes()
    chat.post("undo")
    put_back(chat, backup)
    if chat.host.prompt(chat.id, "Go on").kind == "completed":
        assert (("omit", "active") in chat.history()) == (2 not in turns_in(chat.last))
    else:
        assert chat.host.get("/api/shears/history", sessionId=chat.id).status == 503


def test_a_session_whose_edits_are_not_in_the_store_stops_and_says_so(chat, home, model, shears):
    other = Chat(chat.host, model).fill(2)
    other.post("drop", first=1)
    backup = (home / "shears" / "store.db").read_bytes()
    chat.post("drop", first=2)
    put_back(chat, backup)
    assert "store" in failure_of(chat)
    assert shears("history", chat.id, check=False).returncode == 1
    assert turns_in(other.ask()) == [2]


def test_without_any_store_an_undone_omit_is_not_called_active(chat, home, rig):
    chat.post("omit", first=2)
    chat.post("undo")
    chat.post("omit", first=3)
    with rig.down():
        shutil.rmtree(home / "shears")
    assert turns_in(chat.ask()) == [1, 2, 4]
    entries = chat.get("history")["entries"]
    assert [entry["first_turn"] for entry in entries if entry["state"] == "active"] == [3]


def test_with_editing_switched_off_only_what_is_in_the_log_is_active(chat, shears, patch_file):
    chat.post("omit", first=1)
    chat.post("drop", first=2)
    chat.rewrite(3, "my version")
    chat.post("pins/put", text="Use tabs.")
    patch(chat.host, config={"enabled": False})
    until(lambda: (response := status(chat.host)).status == 200 and not response.json["enabled"])
    assert turns_in(chat.ask(), "answer") == [2, 3, 4] and "Use tabs." not in chat.last.text
    assert [kind for kind, state in chat.history() if state == "active"] == ["omit"]
    assert shears.json("rules", chat.id) == []
