"""Bob is replaced with Carl and then Alice with Bob. No way of making a text renames anyone twice."""

import pytest
from support.logs import LogBuilder
from support.offline import add_turns, copied, edit, exported, imported, opened, text, trim_keeping_output

from dsh_shears.edits.drop import DropRequest
from dsh_shears.edits.pin import PinRequest
from dsh_shears.edits.replace import ReplaceRequest
from dsh_shears.edits.rewrite import RewriteRequest
from dsh_shears.edits.undo import UndoRequest
from dsh_shears.reports import drafts
from dsh_shears.reports.pins import pins
from dsh_shears.view.lookup import message_of_turn

TYPED, READ = "Alice is the murderer and Bob is the detective.", "Bob is the murderer and Carl is the detective."


def rename(log):
    log.write()
    for old, new in ("Bob", "Carl"), ("Alice", "Bob"):
        edit(log, ReplaceRequest(old=old, new=new))


def undo_renaming(log):
    for name in [name for name, each in opened(log).now.edits.items() if each.kind == "replace"]:
        edit(log, UndoRequest(id=name))


@pytest.mark.parametrize(
    ("said", "typed", "read", "original"),
    [
        (TYPED, f"{READ} Alice fled.", f"{READ} Bob fled.", f"{TYPED} Alice fled."),
        ("Alice ran home.", "Bob ran home. Alice wept.", "Bob ran home. Bob wept.", "Alice ran home. Alice wept."),
        (TYPED, f"{TYPED} Bob left.", f"{READ} Carl left.", f"{TYPED} Bob left."),
    ],
)
def test_a_rewrite_may_mix_the_names_that_are_shown_with_the_old_ones(tmp_path, said, typed, read, original):
    log = LogBuilder(tmp_path)
    log.turn("Go on", said)
    rename(log)
    edit(log, RewriteRequest(message_id=message_of_turn(opened(log).view, 1).id, text=typed))
    assert read in text(log)
    undo_renaming(log)
    assert original in text(log)


def test_so_may_the_text_of_a_hand_off(tmp_path):
    rename(log := LogBuilder(tmp_path))
    assert opened(log).view.text_again(f"{READ} Alice fled.") == f"{READ} Bob fled."


def test_a_saved_draft_loses_its_secrets_and_keeps_its_names(tmp_path):
    rename(log := LogBuilder(tmp_path))
    edit(log, ReplaceRequest(old="7741", new="[PIN]"))
    assert drafts.shown(opened(log).view, {"text": "Alice told Bob 7741"}) == {"text": "Alice told Bob [PIN]"}


def test_a_suggested_pin_is_pinned_as_it_was_shown(tmp_path):
    log = LogBuilder(tmp_path)
    log.turn("Never let Alice talk to Bob.")
    rename(log)
    edit(log, PinRequest(text=pins(opened(log)).suggestions[0].text))
    assert text(log).count("Never let Bob talk to Carl.") == 2
    undo_renaming(log)
    assert text(log).count("Never let Alice talk to Bob.") == 2


def test_tool_output_that_an_import_keeps_again_is_renamed_once(tmp_path):
    log = LogBuilder(tmp_path / "a")
    for _ in range(4):
        log.turn("Read it", "On and on. " * 400, tools=[("read", {"file_path": "x"}, TYPED)])
    add_turns(log, 2)
    other = copied(log, tmp_path / "b")
    trim_keeping_output(log, range(1, 5))
    rename(log)
    edit(other, DropRequest(first=3))
    assert "remade" in imported(log, exported(other)).warnings and text(log).count(READ) == 3
    undo_renaming(log)
    assert text(log).count(TYPED) == 3
