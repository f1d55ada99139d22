"""While the store is of an older format, the plugin that wrote it may still be running. Reading must leave it alone."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.hosts import configure
from support.logs import LogBuilder
from support.offline import fork_at

from dsh_shears.dsh import last_run
from dsh_shears.install.install import install
from dsh_shears.store import store
from dsh_shears.store.migrations import MIGRATIONS

STORED = Path(__file__).parents[1] / "faults" / "stored"
SESSION = "session-stored"


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def store_check(cli):
    return next(found["status"] for found in json.loads(cli.run("doctor", "--json").out) if found["check"] == "store")


@pytest.fixture(params=sorted(path.name for path in STORED.glob("store-?.sql")))
def data(request, home, monkeypatch):
    """The folder of a stored sample, to a release with one more format. The stored session has an unopened fork."""
    monkeypatch.setattr(store, "MIGRATIONS", [*MIGRATIONS, lambda db: None])
    (home / "profiles" / "web").mkdir(parents=True)
    (home / "profiles" / "web" / "package.json").write_text('{"dsh": {"profile": {"bundles": []}}}')
    install(home, "web")
    last_run.write(home, last_run.HostRun(version="0.0.1"))
    log = LogBuilder(home, SESSION)
    log.events = list(map(json.loads, (STORED / "session.v4.jsonl").read_bytes().splitlines()[1:]))
    log.write()
    fork_at(log, 7, "fork", createdAt=4 * 10**12)
    first = next(event for event in log.events if "surfaceOp" in event)["data"]["message"]["id"]
    (home / "shears" / "flags").mkdir()
    (home / "shears" / "flags" / f"family-{first}.flag").write_text("1")
    with closing(sqlite3.connect(home / "shears" / store.FILE)) as db:
        db.executescript((STORED / request.param).read_text(encoding="utf-8"))
    return home / "shears"


@pytest.mark.parametrize("moved", [False, True])
def test_no_command_that_only_reads_changes_anything(cli, data, home, tmp_path, moved):
    if moved:
        configure(home, {"dataDir": str(home / "moved")})
    before, file = files(data), tmp_path / "edits.json"
    assert cli.json("turns", SESSION)[6]["state"] == cli.json("turns", "fork")[6]["state"] == "rewritten"
    for args in ("history", SESSION), ("rules",), ("usage",), ("clean", "--dry"), ("export", SESSION, file):
        cli(*args)
    assert store_check(cli) == "ok"
    for args in ("drop", SESSION, "--from", 1, "--dry"), ("import", file), ("recover", "fork"):
        assert "restart the host" in cli.error(*args)
    assert cli.json("uninstall")["edits"]["pins"]
    assert files(data) == before and not (home / "moved").exists()


def test_an_edit_that_is_allowed_brings_the_file_up_to_date(cli, data):
    (data / "last-run.json").unlink()
    cli("pin", "fork", "--text", "A new pin.")
    with closing(sqlite3.connect(data / store.FILE)) as db:
        assert db.execute("PRAGMA user_version").fetchone()[0] == len(store.MIGRATIONS)
    assert cli.json("turns", "fork")[6]["state"] == "rewritten" and "A new pin." in cli("pins", "fork")
    assert (data / "flags" / "fork.flag").exists()


def test_doctor_still_finds_that_the_file_is_locked(cli, data, monkeypatch):
    monkeypatch.setattr(store, "LOCK_WAIT", 0.01)
    with closing(sqlite3.connect(data / store.FILE, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert store_check(cli) == "fail"
