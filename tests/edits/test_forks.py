"""What a fork inherits, and from whom."""

import shutil

import pytest
from support.offline import add_turns, edit, fork_at, land, opened, settle, story, text, turns_read

from dsh_shears.dsh.host import DshHost
from dsh_shears.edits.drop import DropRequest, UndropRequest
from dsh_shears.edits.omit import OmitRequest
from dsh_shears.edits.pin import PinRequest
from dsh_shears.edits.shrink import ShrinkRequest
from dsh_shears.edits.trim import TrimRequest
from dsh_shears.edits.undo import UndoRequest
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session.recovery import recover
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings


def compact(log):
    talk = [seq for seq, node in opened(log).log.nodes.items() if node.turn in (2, 3, 4)]
    log.compact(talk[0], talk[-1])
    log.write()


BENEATH = {
    "nothing": lambda log: None,
    "stubs": lambda log: edit(log, ShrinkRequest()),
    "a digest": lambda log: edit(log, TrimRequest(first=2, last=4)),
    "a digest within the fork": lambda log: edit(log, TrimRequest(first=2, last=3)),
    "a compaction": compact,
}


@pytest.mark.parametrize("beneath", BENEATH)
@pytest.mark.parametrize("write", [lambda log: None, land], ids=["pending", "in the log"])
def test_an_omit_is_cut_at_the_fork_point_whatever_lies_beneath_it(home, beneath, write):
    log = story(home)
    BENEATH[beneath](log)
    write(log)
    edit(log, OmitRequest(first=2, last=5))
    write(log)
    read = text(fork_at(log, 3, "fork"))
    assert "q1." in read and "left out" in read and not {"q2", "a2", "q3", "a3"} & set(read.replace(".", " ").split())


def test_nothing_from_after_the_fork_point_comes_along(home):
    log = story(home)
    edit(log, PinRequest(turn=5, answer=True))
    edit(log, PinRequest(turn=2, answer=True))
    edit(log, PinRequest(text="Use tabs."))
    edit(log, TrimRequest(first=2, last=5))
    fork = fork_at(log, 3, "fork")
    assert turns_read(fork) == [1, 2, 3] and "Use tabs." in text(fork) and "a5" not in text(fork)
    assert text(fork).count("a2.") == 2


def test_a_digest_within_the_fork_comes_along_and_an_undone_edit_does_not(home):
    log = story(home)
    edit(log, TrimRequest(first=1, last=2))
    edit(log, OmitRequest(first=3))
    edit(log, UndoRequest())
    fork = fork_at(log, 4, "fork")
    assert "file1" not in text(fork) and turns_read(fork) == [3, 4]


@pytest.mark.parametrize("skew", [-(10**10), 10**10])
def test_no_clock_decides_which_edits_came_before_the_fork(home, monkeypatch, skew):
    log = story(home)
    with monkeypatch.context() as patch:
        patch.setattr("time.time_ns", lambda: (1_700_000_000_000 + skew) * 10**6)
        edit(log, DropRequest(first=1))
    edit(log, DropRequest(first=2))
    fork = fork_at(log, 5, "fork")
    edit(log, DropRequest(first=3))
    with monkeypatch.context() as patch:
        patch.setattr("time.time_ns", lambda: (1_700_000_000_000 + skew) * 10**6)
        edit(log, UndropRequest(first=1))
    assert turns_read(fork) == [3, 4, 5]


@pytest.mark.parametrize("seen", [False, True])
def test_a_deleted_parent_still_hands_on_what_it_had(home, seen):
    first = story(home)
    edit(first, DropRequest(first=1))
    second = fork_at(first, 5, "second")
    edit(first, DropRequest(first=2))
    if seen:
        opened(second)
    third = fork_at(second, 4, "third")
    shutil.rmtree(second.path.parent)
    assert turns_read(third) == [2, 3, 4]


def test_a_fork_that_names_no_parent_gets_the_edits_of_the_session_that_has_its_messages(home):
    first = story(home, 3)
    edit(first, DropRequest(first=1))
    second = fork_at(first, 3, "second", parent=False)
    add_turns(second, 2)
    edit(second, DropRequest(first=2))
    assert turns_read(fork_at(second, 5, "third", parent=False)) == [3, 4, 5]


def test_if_two_sessions_with_different_edits_could_be_the_parent_it_stops_until_told(home):
    first = story(home, 4)
    edit(first, DropRequest(first=1))
    second = fork_at(first, 4, "second")
    assert turns_read(second) == turns_read(fork_at(first, 4, "alike", parent=False)) == [2, 3, 4]
    edit(second, DropRequest(first=2))
    third = fork_at(second, 3, "third", parent=False)
    with pytest.raises(ShearsError) as refusal:
        opened(third)
    assert refusal.value.code == "unknown-parent" and "second" in refusal.value.details["parents"]
    recover(Workspace(DshHost(home), Settings()), third.path, "second")
    assert turns_read(third) == [3]


def test_an_empty_flag_stands_in_the_way_of_nothing(home):
    """Earlier releases left one when the disk was full."""
    log, plain = story(home), story(home, id="plain")
    edit(log, DropRequest(first=1))
    fork = fork_at(log, 3, "fork")
    for name in (log.id, fork.id, plain.id):
        (home / "shears" / "flags" / f"{name}.flag").write_bytes(b"")
    assert turns_read(fork) == [2, 3] and turns_read(log)[0] == 2 and turns_read(plain)[0] == 1


def test_a_fork_that_is_recovered_keeps_what_it_inherits_and_the_drops_that_its_log_shows(home):
    log, store = story(home), home / "shears" / "store.db"
    edit(log, DropRequest(first=1))
    edit(log, PinRequest(text="Use tabs."))
    backup = store.read_bytes()
    fork = fork_at(log, 4, "fork")
    edit(fork, DropRequest(first=2))
    settle(fork, 2)
    store.write_bytes(backup)
    recover(Workspace(DshHost(home), Settings()), fork.path)
    assert turns_read(fork) == [3, 4] and "Use tabs." in text(fork)


def test_a_fork_does_not_inherit_from_an_older_backup_in_silence(home):
    log, store = story(home), home / "shears" / "store.db"
    edit(log, DropRequest(first=1))
    backup = store.read_bytes()
    edit(log, DropRequest(first=2))
    fork = fork_at(log, 4, "fork")
    store.write_bytes(backup)
    with pytest.raises(ShearsError, match="shears recover fork"):
        opened(fork)
    recover(Workspace(DshHost(home), Settings()), fork.path)
    assert turns_read(fork) == [2, 3, 4]
