"""Pins with words or a depth, and edits that come from a file, in the requests of the real host."""

import json
import shutil
from base64 import b64encode
from itertools import takewhile
from operator import eq

import pytest
from support.wire import starts_with, turns_in


def test_a_word_switches_a_pin_on_and_off_with_no_edit_between(chat):
    chat.fill(2, steps=0)
    assert chat.command("/pin --when 林晚 --when Ann 她是剑客。")["kind"] == "success"
    sent = ["她是剑客。" in chat.turn(prompt, steps=0).last.text for prompt in ("Anna?", "林晚来了", "Go on", "Go on")]
    assert sent == [False, True, True, False]
    chat.turn(answer="Here is ann.", steps=0)
    assert chat.get("pins/list")["pins"][0]["sent"] and "她是剑客。" in chat.fork().ask().text


@pytest.mark.parametrize("rule", [{"when": ["mill"]}, {"depth": 0}, {"depth": 3}])
def test_a_moving_pin_holds_still_within_a_turn_and_costs_what_was_quoted(chat, model, rule):
    for _ in range(4):
        chat.turn("To the mill.", "It turns. " * 200, steps=2)
    plain = chat.last
    quoted = chat.post("pins/put", text="The mill is haunted. " * 30, **rule)["cautions"]["moves"]["params"]
    first = model.seen(session=chat.turn("To the mill.", "It turns. " * 200, steps=2).id)[-3:]
    assert starts_with(first[1], first[0]) and starts_with(first[2], first[1]) and "haunted" in first[0].text
    assert first[0].messages[:12] == plain.messages[:12]
    second = chat.ask("To the mill.")
    lost = model.count(first[2].text[sum(takewhile(bool, map(eq, first[2].text, second.text))) :])
    assert second.text.count("is haunted") == 30 and 0.6 < lost / (quoted["own"] + quoted["more"]) < 1.6
    assert model.refused == []


def test_a_lorebook_comes_by_route_or_command_and_goes_with_one_undo(chat, tmp_path):
    entries = [{"key": [f"place{n}"], "content": f"lore-{n}." + "山" * 400} for n in range(1_000)]
    (file := tmp_path / "my book.json").write_text(json.dumps({"entries": entries}))
    chat.fill(1, steps=0).post("pins/import", file=b64encode(file.read_bytes()).decode())
    assert turns_in(chat.ask("To place7."), "lore") == [7]
    chat.post("undo")
    assert turns_in(chat.ask("To place7."), "lore") == []
    assert "1,000 entries of “my book”" in chat.command(f'/shears lore "{file}"')["text"]
    assert turns_in(chat.ask("To place9."), "lore") == [7, 9]


def test_an_export_cures_a_session_that_the_host_has_stopped(chat, tmp_path):
    store, file = chat.host.home / "shears" / "store.db", tmp_path / "edits.json"
    chat.fill(4).post("drop", first=1)
    shutil.copy(store, tmp_path / "backup.db")
    chat.post("omit", first=2)
    chat.post("replace", old="answer-3", new="changed")
    before = chat.ask()
    assert "Keep the file private" in chat.command(f"/shears export {file}")["text"]
    (tmp_path / "backup.db").replace(store)
    assert chat.refused("undo")["code"] == "edits-lost"
    assert "Imported 2 history entries" in chat.command(f"/shears import {file}")["text"]
    assert starts_with(chat.ask(), before) and "changed" in before.text
    assert chat.refused("clean")["key"] == "error.invalid-body.clean"
    assert "No deleted session" in chat.command("/shears clean")["text"]
