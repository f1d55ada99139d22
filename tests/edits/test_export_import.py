"""Edits go to another home in a file."""

import json
import re
import sys

import pytest
from support.offline import (
    add_turns,
    copied,
    edit,
    exported,
    fork_at,
    imported,
    land,
    opened,
    refusal,
    settle,
    story,
    text,
    turns_read,
)

from dsh_shears.dsh.host import DshHost
from dsh_shears.edits.drop import DropRequest, UndropRequest
from dsh_shears.edits.omit import OmitRequest
from dsh_shears.edits.pin import PinRequest
from dsh_shears.edits.replace import ReplaceRequest
from dsh_shears.edits.shrink import ShrinkRequest
from dsh_shears.edits.trim import TrimRequest
from dsh_shears.edits.undo import RedoRequest, UndoRequest
from dsh_shears.reports.history import history
from dsh_shears.session import export_import
from dsh_shears.session.recovery import recover
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings
from dsh_shears.store import edits_file
from dsh_shears.store.store import AutopilotChoice


def test_the_whole_history_comes_over_and_works_there(home, tmp_path):
    log = story(home, 8)
    untouched = text(log)
    edit(log, DropRequest(first=1))
    edit(log, TrimRequest(first=2, last=3))
    edit(log, ShrinkRequest())
    edit(log, ReplaceRequest(old="a6", new="六"))
    edit(log, PinRequest(text="Use tabs."))
    edit(log, OmitRequest(first=5))
    edit(log, UndoRequest())
    opened(log).set_autopilot(AutopilotChoice(enabled=True, threshold="90k"))
    there, data = copied(log, tmp_path), exported(log)

    preview = imported(there, data, dry=True)
    assert text(there) == untouched and not (tmp_path / "shears").exists()
    assert imported(there, data).tokens_after == preview.tokens_after < preview.tokens_before
    assert text(there) == text(log) != untouched and history(opened(there)) == history(opened(log))
    assert opened(there).autopilot == AutopilotChoice(enabled=True, threshold="90k")

    edit(there, RedoRequest())
    assert 5 not in turns_read(there)
    for _ in range(6):
        edit(there, UndoRequest())
    assert imported(there, data).state == "unchanged" and text(there) == untouched


def test_edits_of_both_homes_are_kept_and_a_longer_log_is_accepted(home, tmp_path):
    log = story(home)
    edit(log, DropRequest(first=1))
    there = copied(log, tmp_path)
    imported(there, exported(log))
    add_turns(there, 1)
    edit(there, DropRequest(first=2))
    edit(log, DropRequest(first=3))
    assert "merged" in imported(there, exported(log)).cautions and turns_read(there) == [4, 5, 6, 7]


def test_an_edit_after_an_import_comes_last_whatever_the_other_clock_said(home, tmp_path, monkeypatch):
    log = story(home)
    with monkeypatch.context() as patch:
        patch.setattr("time.time_ns", lambda: 4 * 10**18)
        pin = edit(log, PinRequest(text="Old.")).id
    there = copied(log, tmp_path)
    imported(there, exported(log))
    edit(there, PinRequest(id=pin, text="New."))
    assert "New." in text(there) and "Old." not in text(there)


def test_a_fork_that_is_copied_too_inherits_what_it_would_have(home, tmp_path):
    log = story(home)
    edit(log, DropRequest(first=1))
    fork = fork_at(log, 4, "fork")
    edit(log, DropRequest(first=2))
    there, fork_there = copied(log, tmp_path), copied(fork, tmp_path)
    imported(there, exported(log))
    assert turns_read(fork_there) == [2, 3, 4] and turns_read(fork_at(there, 4, "later")) == [3, 4]


def test_a_log_that_does_not_match_is_refused(home, tmp_path):
    log = story(home)
    short = copied(log, tmp_path / "short")
    add_turns(log, 1)
    edit(log, DropRequest(first=1))
    data = exported(log)
    assert refusal(imported, short, data) == "wrong-log.shorter"
    for number in range(3):
        short.turn(f"other {number}")
    short.write()
    assert refusal(imported, short, data) == "wrong-log.other" and not opened(short).edits
    assert refusal(imported, log, data, into="another") == "wrong-log.session"
    assert refusal(imported, story(tmp_path / "none", id="another"), data) == "session-not-found.import"


def test_a_file_is_read_in_any_layout_and_refused_if_changed_or_newer(home, tmp_path):
    log = story(home)
    edit(log, PinRequest(text="用制表符。"))
    there, data = copied(log, tmp_path), exported(log)

    def with_entry(**fields):
        file = edits_file.decode(data)
        file.edits = [json.loads(data)["edits"][0] | fields]
        return edits_file.encode(file)

    for bad, expected in [
        (data[:-9], "unreadable-import.not-json"),
        (b"[" * 100_000, "unreadable-import.not-json"),
        (b'{"entries": {}}', "unreadable-import.not-edits"),
        (data.replace("制表符".encode(), b"x"), "unreadable-import.altered"),
        (data.replace(b'"version": 1', b'"version": 2'), "unknown-import-version.edits"),
        (with_entry(kind="of-the-future"), "unknown-import-version.edits"),
        (with_entry(only_on_sundays=True), "unknown-import-version.edits"),
    ]:
        assert refusal(imported, there, bad) == expected
    imported(there, json.dumps(json.loads(data), indent=8, sort_keys=True).replace("\n", "\r\n").encode("utf-16"))
    assert "用制表符。" in text(there)


def test_an_import_cures_a_lost_store_unless_later_edits_are_still_missing(home):
    log, store = story(home), home / "shears" / "store.db"
    edit(log, DropRequest(first=1))
    backup = store.read_bytes()
    edit(log, DropRequest(first=2))
    early = exported(log)
    edit(log, DropRequest(first=3))
    late = exported(log)
    for _ in range(2):
        store.write_bytes(backup)
        assert refusal(opened, log) == "edits-lost"
        assert "still-lost" in imported(log, early).cautions and refusal(opened, log) == "edits-lost"
        assert "still-lost" not in imported(log, late).cautions and turns_read(log) == [4, 5, 6]
    store.write_bytes(backup)
    imported(log, early)
    recover(Workspace(DshHost(home), Settings()), log.path)
    assert turns_read(log) == [3, 4, 5, 6]


def test_an_export_is_private_and_replaces_only_an_earlier_one(home, tmp_path, shears):
    log, file, other = story(home), tmp_path / "edits.json", tmp_path / "notes.txt"
    assert refusal(exported, log) == "nothing-to-do.export"
    for turn in 1, 2:
        edit(log, DropRequest(first=turn))
        export_import.save(export_import.export(opened(log)), file)
    assert sys.platform == "win32" or file.stat().st_mode & 0o777 == 0o600
    other.write_text("mine")
    assert "already holds" in shears("export", log.id, other, check=False).stderr and other.read_text() == "mine"
    there = copied(log, tmp_path / "there")
    assert "Imported 2 history entries" in shears("import", file, env={"DSH_HOME": str(there.home)}).stdout
    assert turns_read(there) == [3, 4, 5, 6]


def test_a_session_that_was_opened_before_its_import_is_cured_by_it(home, tmp_path):
    log = story(home)
    edit(log, DropRequest(first=2))
    settle(log, 2)
    there = copied(log, tmp_path)
    assert refusal(opened, there) == refusal(opened, there) == "edits-lost"
    imported(there, exported(log))
    assert turns_read(there) == [1, 3, 4, 5, 6]


def test_a_fork_that_gets_an_import_before_it_is_opened_still_inherits(home, tmp_path):
    log = story(home)
    edit(log, DropRequest(first=1))
    fork = fork_at(log, 4, "fork")
    there = copied(fork, tmp_path)
    edit(there, DropRequest(first=2))
    imported(fork, exported(there))
    assert turns_read(fork) == [3, 4]


ON, OFF = AutopilotChoice(enabled=True, threshold="90k"), AutopilotChoice(enabled=False)


@pytest.mark.parametrize(
    ("profile", "own", "theirs", "result", "said"),
    [
        (False, ON, None, ON, None),
        (False, ON, ON, ON, None),
        (False, ON, OFF, ON, "another choice: off"),
        (False, OFF, ON, OFF, "another choice: on, 90k"),
        (True, None, OFF, None, "another choice: off"),
        (False, None, ON, ON, "takes the file's autopilot choice: on, 90k"),
    ],
)
def test_the_files_autopilot_choice_only_fills_in_a_missing_one(home, tmp_path, profile, own, theirs, result, said):
    log = story(home)
    there = copied(log, tmp_path)
    opened(log).set_autopilot(own)
    edit(there, DropRequest(first=1))
    opened(there).set_autopilot(theirs)
    for dry in (True, False):
        warning = imported(log, exported(there), Settings(autopilot=profile), dry=dry).warnings.get("autopilot")
        assert said in warning if said else warning is None
    assert opened(log).autopilot == result
    opened(log).set_autopilot(None)
    assert imported(log, exported(there)).state == "unchanged" and opened(log).autopilot is None


CUTS = {"trim": TrimRequest(first=2, last=4), "omit": OmitRequest(first=2, last=4), "shrink": ShrinkRequest()}


@pytest.mark.parametrize("kind", CUTS)
@pytest.mark.parametrize("landed", [False, True])
@pytest.mark.parametrize("order", ["export undo copy", "undo copy export", "copy undo export", "copy export undo copy"])
def test_an_undone_cut_can_be_redone_whatever_the_order_of_export_undo_and_copy(home, tmp_path, kind, landed, order):
    log = story(home)
    untouched, name = text(log), edit(log, CUTS[kind]).id
    cut = re.sub(r"\[shears \w+]", "", text(log))
    early = exported(log)
    land(log)
    for step in order.split():
        if step == "export":
            data = exported(log) if landed or "undo" in order.partition("export")[0] else early
        elif step == "copy":
            there = copied(log, tmp_path)
        else:
            edit(log, UndoRequest())
            if order != "copy undo export":  # an undo that has landed would make that copy too short
                land(log)
    said = imported(there, data, dry=True).warnings.get("undone-in-log", "")
    assert (name in said) == ("export undo" in order)
    imported(there, data)
    assert text(there) == untouched and history(opened(there)).redo == name
    edit(there, RedoRequest())
    assert (
        re.sub(r"\[shears \w+]", "", text(there)) == cut and refusal(edit, there, RedoRequest()) == "nothing-to-do.redo"
    )


@pytest.mark.parametrize("stored", [False, True])
def test_cuts_that_only_the_log_shows_as_undone_are_redone_in_order_unless_their_turns_changed(home, tmp_path, stored):
    log = story(home, 8)
    edit(log, OmitRequest(first=2))
    edit(log, TrimRequest(first=1, last=4))
    land(log)
    data, cut = exported(log), text(log)
    edit(log, UndoRequest()), edit(log, UndoRequest())
    land(log)
    there = copied(log, tmp_path)
    if stored:
        imported(there, data)
    assert edit(there, RedoRequest()).subject.params["kind"].key == "kind.omit"
    edit(there, DropRequest(first=3))
    assert refusal(edit, there, RedoRequest()) == "changed.redo"
    edit(there, UndropRequest(first=3))
    edit(there, RedoRequest())
    assert text(there) == cut


def test_an_edit_that_both_homes_undid_can_be_redone(home, tmp_path):
    log = story(home)
    edit(log, TrimRequest(first=2, last=4))
    there, cut = copied(log, tmp_path), text(log)
    imported(there, exported(log))
    edit(log, UndoRequest()), edit(there, UndoRequest())
    imported(there, exported(log))
    edit(there, RedoRequest())
    assert text(there) == cut
