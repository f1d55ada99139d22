"""A store that cannot be used is never overwritten or read as empty, and sessions with no edits do not notice."""

import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from faults.rig import failure_of, linux, status
from support.logs import LogBuilder
from support.wire import Chat, turns_in

pytestmark = linux


@pytest.fixture
def store(chat, home):
    """The store's path, with turn 2 of `chat` dropped. It is put back afterwards."""
    chat.post("drop", first=2)
    path = home / "shears" / "store.db"
    whole = path.read_bytes()
    yield path
    path.unlink(missing_ok=True)
    path.write_bytes(whole)
    path.chmod(0o600)


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(statement)


DAMAGE = {
    "overwritten": (lambda path: path.write_bytes(b"not a database " * 500), "from a backup"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:5000]), "from a backup"),
    "emptied": (lambda path: path.write_bytes(b""), "from a backup"),
    "deleted": (lambda path: path.unlink(), "from a backup"),
    "blank": (lambda path: (path.unlink(), sql(path, "VACUUM")), "from a backup"),
    "newer": (lambda path: sql(path, "PRAGMA user_version = 99"), "Upgrade dsh-shears"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_stops_edited_sessions_until_it_is_restored(chat, store, model, shears, damage):
    plain, whole = Chat(chat.host, model).fill(2, steps=0), store.read_bytes()
    spoil, remedy = DAMAGE[damage]
    spoil(store)
    spoiled = store.exists() and store.read_bytes()

    assert remedy in failure_of(chat) and remedy in status(chat.host).json["problem"]["message"]
    assert remedy in chat.refused("drop", first=1)["message"] and remedy in plain.refused("drop", first=1)["message"]
    done = shears("history", chat.id, check=False)
    assert done.returncode == 1 and remedy in done.stderr
    assert turns_in(plain.ask()) == [1, 2] and len(plain.get("overview")["groups"]) == 3
    assert (store.exists() and store.read_bytes()) == spoiled

    store.write_bytes(whole)
    assert turns_in(chat.ask()) == [1, 3, 4]


def test_a_store_that_another_program_is_writing_refuses_edits_and_still_serves_requests(chat, store, rig):
    impatient = rig.constant("dsh_shears.store.store.LOCK_WAIT", 0.1)
    with impatient, closing(sqlite3.connect(store, isolation_level=None)) as other:
        status(chat.host)  # starts the engine
        other.execute("BEGIN IMMEDIATE")
        assert "Another program holds it" in chat.refused("drop", first=1)["message"]
        assert turns_in(chat.ask()) == [1, 3, 4]
    assert chat.history() == [("drop", "active")]


def test_an_older_backup_stops_the_session_until_the_user_accepts_it(chat, store, shears):
    backup = store.read_bytes()
    chat.post("drop", first=3)
    assert turns_in(chat.ask()) == [1, 4]
    store.write_bytes(backup)
    assert "/shears recover" in failure_of(chat) and "shears recover" in shears("history", chat.id, check=False).stderr
    assert chat.command("/shears recover")["kind"] == "success"
    assert turns_in(chat.ask()) == [1, 3, 4]


def test_a_session_that_comes_back_after_cleaning_sends_nothing_until_its_edits_are_imported(
    chat, rig, shears, tmp_path
):
    chat.post("drop", first=2)
    chat.post("replace", old="answer-1", new="[KEY]")
    with rig.down():
        fork = chat.fork()
        chat.host.stop()
    shears("export", chat.id, tmp_path / "edits.json")
    folders = [each.log_path.parent for each in (chat, fork)]
    for folder in folders:
        folder.rename(tmp_path / folder.name)
    assert [each["session"] for each in shears.json("clean")["removed"]] == [chat.id]
    for folder in folders:
        (tmp_path / folder.name).rename(folder)
    chat.host.start()
    assert "shears clean" in failure_of(chat) and "shears clean" in failure_of(fork)
    assert chat.command(f"/shears import {tmp_path / 'edits.json'}")["kind"] == "success"
    for request in (chat.ask(), fork.ask()):
        assert turns_in(request) == [1, 3, 4] and "answer-1" not in request.text


def test_a_store_that_comes_back_without_its_flags_still_applies(chat, store, rig):
    with rig.down():
        shutil.rmtree(store.parent / "flags")
    status(chat.host)
    assert turns_in(chat.ask()) == turns_in(chat.fork().ask()) == [1, 3, 4]


def test_everything_we_store_is_for_its_owner_only(chat, store):
    chat.fill(3, lines=300).post("trim/run", mode="deep")
    chat.ask()
    paths = [store.parent, *store.parent.rglob("*")]
    assert {"store.db", "audit.db", "flags", "packs"} <= {path.name for path in paths}
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o600, 0o700}


def test_moving_the_folder_aside_starts_afresh_under_a_running_host(chat, store, shears, tmp_path):
    store.parent.rename(tmp_path / "aside")
    assert turns_in(chat.ask()) == [1, 2, 3, 4] and chat.history() == []
    chat.post("drop", first=3)
    assert turns_in(chat.ask()) == [1, 2, 4]
    assert [rule["first_turn"] for rule in shears.json("rules")] == [3]


def test_several_first_edits_at_once_all_land(home, shears):
    log = LogBuilder(home)
    for turn in range(6):
        log.turn(f"question {turn}", "answer")
    path = log.write()
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda turn: shears("drop", path, "--from", turn), range(1, 6)))
    assert [turn["state"] for turn in shears.json("turns", path)] == ["dropped"] * 5 + ["kept"]
