"""The SQLite store: edits by session. Several processes may use it at once.

Beside it, `flags/` has a small file for each session with edits. The bridge reads those, so it knows without the
engine which requests must not go out unedited. They also prove that a missing or empty store is a loss, not a start.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import msgspec

from dsh_shears.edits.records import AutopilotChoice, Edit, Plan
from dsh_shears.errors import ShearsError

FILE = "store.db"
FLAGS = "flags"
LOCK_WAIT = 5.0  # seconds

MIGRATIONS = [
    [
        "CREATE TABLE sessions (id TEXT PRIMARY KEY, revision INTEGER NOT NULL, autopilot BLOB)",
        "CREATE TABLE edits (session TEXT, id TEXT, changed INTEGER NOT NULL, body BLOB NOT NULL,"
        " PRIMARY KEY (session, id))",
        "CREATE TABLE plans (session TEXT, id TEXT, body BLOB NOT NULL, PRIMARY KEY (session, id))",
    ],
]


def private_file(path: Path) -> Path:
    """Create the file and its folders, readable by their owner only."""
    for folder in (path.parent.parent, path.parent):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(0o600)
    return path


def check(folder: Path) -> None:
    """Raise if the store cannot be used. Changes nothing."""
    with closing(Store(folder)) as store, store.guard():
        db = store.connection()
        if db:
            verdict = db.execute("PRAGMA quick_check").fetchone()[0]
            if verdict != "ok":
                raise sqlite3.DatabaseError(" ".join(verdict.split()))
            db.execute("BEGIN IMMEDIATE")
            db.rollback()


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    @contextmanager
    def guard(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError, OSError) as error:
            self.close()
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                remedy = "Another program holds it; close that and try again."
            elif isinstance(error, OSError) or name.startswith(
                ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")
            ):
                remedy = "Check the free space and the permissions, and try again."
            else:
                remedy = f"Restore it from a backup, or move {self.folder} aside to start with no edits."
            raise ShearsError("store-unavailable", f"Cannot use the store {self.path}: {error}. {remedy}") from error

    def connection(self, *, create: bool = False) -> sqlite3.Connection | None:
        """None while nothing was ever stored."""
        if self._db:
            return self._db
        if not (self.path.is_file() and self.path.stat().st_size):
            self._expect_empty()
            if not create:
                return None
        db = sqlite3.connect(private_file(self.path), LOCK_WAIT, isolation_level=None, check_same_thread=False)
        try:
            self._migrate(db)
        except BaseException:
            db.close()
            raise
        self._db = db
        return db

    def _expect_empty(self) -> None:
        if any((self.folder / FLAGS).glob("*")):
            raise sqlite3.DatabaseError("it is missing or empty, but sessions have edits")

    def _migrate(self, db: sqlite3.Connection) -> None:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            message = f"The store {self.path} has format {version}, from a newer dsh-shears. Upgrade dsh-shears."
            raise ShearsError("store-unavailable", message)
        if version == len(MIGRATIONS):
            return
        db.execute("BEGIN IMMEDIATE")
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if not version:
            self._expect_empty()
        for statements in MIGRATIONS[version:]:
            for statement in statements:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        db.commit()
        db.execute("PRAGMA journal_mode = WAL")

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        db = self.connection()
        return db.execute(query, values).fetchall() if db else []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Holds the write lock, so an edit is planned on the same state that it is recorded in."""
        with self.guard():
            db = self.connection(create=True)
            assert db
            db.execute("BEGIN IMMEDIATE")
        try:
            yield
        except BaseException:
            if self._db:
                db.rollback()
            raise
        with self.guard():
            db.commit()

    def revision(self, session: str) -> int:
        """When the session's edits last changed; 0 if it has none."""
        with self.guard():
            rows = self._rows("SELECT revision FROM sessions WHERE id = ?", session)
        return rows[0][0] if rows else 0

    def sessions(self) -> list[str]:
        with self.guard():
            return [row[0] for row in self._rows("SELECT id FROM sessions ORDER BY revision DESC")]

    def edits(self, session: str, changed_after: int = 0) -> list[Edit]:
        with self.guard():
            query = "SELECT body FROM edits WHERE session = ? AND changed > ? ORDER BY rowid"
            return [msgspec.json.decode(row[0], type=Edit) for row in self._rows(query, session, changed_after)]

    def plan(self, session: str, edit: str) -> Plan:
        with self.guard():
            rows = self._rows("SELECT body FROM plans WHERE session = ? AND id = ?", session, edit)
            return msgspec.json.decode(rows[0][0] if rows else b"", type=Plan)

    def autopilot(self, session: str) -> AutopilotChoice | None:
        with self.guard():
            rows = self._rows("SELECT autopilot FROM sessions WHERE id = ? AND autopilot IS NOT NULL", session)
            return msgspec.json.decode(rows[0][0], type=AutopilotChoice) if rows else None

    def save(
        self, session: str, revision: int, edits: list[Edit], plans: dict[str, Plan], autopilot: AutopilotChoice | None
    ) -> None:
        encode = msgspec.json.encode
        with self.guard():
            self._rows("REPLACE INTO sessions VALUES (?, ?, ?)", session, revision, autopilot and encode(autopilot))
            for edit in edits:
                self._rows(
                    "INSERT INTO edits VALUES (?, ?, ?, ?)"
                    " ON CONFLICT (session, id) DO UPDATE SET changed = excluded.changed, body = excluded.body",
                    *(session, edit.id, revision, encode(edit)),
                )
            for name, plan in plans.items():
                self._rows("INSERT INTO plans VALUES (?, ?, ?)", session, name, encode(plan))

    def copy_to(self, other: "Store") -> None:
        """Carry the edits over to a new data folder, unless it has a store of its own."""
        with self.guard(), other.guard():
            if (db := self.connection()) and not other.path.exists():
                with closing(sqlite3.connect(private_file(other.path))) as copy:
                    db.backup(copy)
                for flag in (self.folder / FLAGS).glob("*"):
                    private_file(other.folder / FLAGS / flag.name).write_bytes(flag.read_bytes())

    def flag(self, name: str) -> bool | None:
        """True if requests need the engine, False if it is only worth asking, None if there is no flag."""
        with self.guard():
            path = self._flag_path(name)
            return path.read_bytes() != b"0" if path.exists() else None

    def set_flag(self, name: str, required: bool) -> None:
        """Anything but "0" means required, so a write that is cut short errs on the safe side."""
        if self.flag(name) != required:
            with self.guard(), private_file(self._flag_path(name)).open("wb") as file:
                file.write(b"1" if required else b"0")
                file.flush()
                os.fsync(file.fileno())

    def _flag_path(self, name: str) -> Path:
        return self.folder / FLAGS / (quote(name, safe="!*'()") + ".flag")  # as JavaScript's encodeURIComponent
