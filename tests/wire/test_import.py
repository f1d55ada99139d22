"""Edits that were made in another home, on a copy of the log, and then imported into the running host's."""

from base64 import b64encode

import pytest
from support.sent import as_received, past_requests
from support.wire import Chat, in_another_home, turns_in


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model).fill(9, lines=40)


@pytest.fixture
def there(chat, tmp_path):
    return in_another_home(chat, tmp_path / "there")


def export(shears, chat, tmp_path):
    shears("export", chat.id, tmp_path / "edits.json")
    return tmp_path / "edits.json"


def test_their_digest_is_made_again_over_our_omit_drop_and_stubs(chat, there, tmp_path):
    there("trim", chat.id, "--from", 3, "--to", 7)
    chat.post("shrink")
    chat.ask()
    chat.post("omit", first=2, last=4)
    chat.post("drop", first=7)
    assert chat.command(f"/shears import {export(there, chat, tmp_path)}")["kind"] == "success"
    request = chat.ask()
    assert turns_in(request) == [1, 5, 6, 8, 9] and "thought-5" not in request.text and "thought-8" in request.text


def test_edits_beneath_a_paid_summary_are_named_and_need_anyway(chat, there, shears, model, tmp_path):
    lost = there.json("drop", chat.id, "--from", 3)["id"]
    there("drop", chat.id, "--from", 7)
    model.queue("They talked.", kind="summary")
    preview = chat.preview({"t2": "summarize", "t3": "summarize"})["preview"]
    summary = chat.post("preview/apply", previewId=preview["id"])["id"]
    file, clash = export(there, chat, tmp_path), f"drop {lost} (turn 3) clashes with summarize {summary}"

    assert clash in " ".join(shears("import", file, "--dry").stdout.split())
    assert (
        clash in shears("import", file, check=False).stderr and clash in chat.command(f"/shears import {file}")["text"]
    )
    assert chat.refused("import", file=b64encode(file.read_bytes()).decode())["code"] == "edits-clash"
    assert turns_in(chat.ask()) == [1, 4, 5, 6, 7, 8, 9]
    assert clash in chat.command(f"/shears import --anyway {file}")["text"]
    request = chat.ask()
    assert turns_in(request) == [1, 4, 5, 6, 8, 9] and "They talked." in request.text


def test_a_trim_that_the_log_shows_as_undone_is_redone_after_its_import(chat, home, shears, tmp_path):
    store = home / "shears" / "store.db"
    chat.post("pins/put", text="Use tabs.")
    backup = store.read_bytes()
    name = chat.post("trim/run", first=2, last=5)["id"]
    file = export(shears, chat, tmp_path)
    chat.post("undo")
    store.write_bytes(backup)
    chat.command("/shears recover")
    assert name in shears.json("import", file, "--anyway")["warnings"]["undone-in-log"]
    assert "thought-3" in chat.ask().text
    chat.post("redo")
    request = chat.ask()
    assert "thought-3" not in request.text and "question-3" in request.text


def test_what_was_sent_here_before_an_import_was_sent_without_its_edits(chat, there, shears, tmp_path):
    there("drop", chat.id, "--from", 2)
    chat.post("trim/run", first=4, last=6)
    assert "answer-2." in chat.recall(turn=2)["text"]
    sent = as_received(chat.last)
    shears("import", export(there, chat, tmp_path))
    assert "answer-2." not in chat.ask().text
    assert past_requests(chat.host.home, chat.id)[10][-1] == sent
