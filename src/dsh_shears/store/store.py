"""The SQLite store: edits by session. Several processes may use it at once.

It keeps no write-ahead log, so the one file is the whole store, to copy or restore, and a full disk leaves it readable.

Two things stay in the anchor, a fixed folder of the host's home, wherever `dataDir` puts the store:
- the flags of `store.flags`. They also prove that a missing or empty store is a loss, not a start.
- `location` names the folder that was used last. A store in any other folder first takes over that one's edits.

A plugin of an earlier release may be using the file, and would stop if its format changed. So until `allow_upgrade` is
called, whatever would create, migrate or take over a store happens to a copy in memory, and no flag is written.
"""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from dsh_shears.edits.edit import Edit
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase
from dsh_shears.settings import AutopilotMode
from dsh_shears.store.files import private_file, private_folder, write_whole
from dsh_shears.store.flags import Flags
from dsh_shears.store.migrations import MIGRATIONS
from dsh_shears.view.plan import Plan

T = TypeVar("T")
FILE = "store.db"
LOCATION = "location"
LOCK_WAIT = 5.0  # seconds

Tables = dict[str, list[sqlite3.Row]]
# Only a deleted session loses rows and each change is stamped, so two stores merge by keeping each row's later version.
MERGES = {
    "sessions": "INSERT INTO sessions VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
    " SET revision = excluded.revision, autopilot = excluded.autopilot, family = excluded.family"
    " WHERE excluded.revision > revision",
    "edits": "INSERT INTO edits VALUES (?, ?, ?, ?) ON CONFLICT (session, id) DO UPDATE"
    " SET changed = excluded.changed, body = excluded.body WHERE excluded.changed > changed",
    "plans": "INSERT OR IGNORE INTO plans VALUES (?, ?, ?)",
    "seen": "INSERT OR IGNORE INTO seen VALUES (?, ?)",
    "previews": "INSERT INTO previews VALUES (?, ?, ?) ON CONFLICT (session) DO UPDATE"
    " SET changed = excluded.changed, body = excluded.body WHERE excluded.changed > changed",
    "places": "INSERT INTO places VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (session) DO UPDATE"
    " SET stamp = excluded.stamp, log = excluded.log, inode = excluded.inode, company = excluded.company,"
    " title = excluded.title WHERE excluded.stamp >= stamp",
}


class _MissingError(sqlite3.DatabaseError):
    """The store is missing or empty, and the flags say that sessions have edits."""


class AutopilotChoice(msgspec.Struct):
    """A session's own autopilot settings."""

    enabled: bool
    threshold: str | None = None
    target: str | None = None
    mode: AutopilotMode | None = None


class SessionRow(msgspec.Struct, kw_only=True):
    id: str
    autopilot: AutopilotChoice | None
    family: str  # the id of its first message, which all its forks share
    log: Path
    title: str
    revision: int = 0  # 0 means the stamp of this change


class Place(msgspec.Struct, kw_only=True):
    """Where a session's log was at its last change."""

    stamp: int
    log: Path
    inode: str  # of the folder that held the session's folder
    company: bool  # other sessions were in that folder too
    title: str  # the session's, by which a person knows it once the log is gone


class Holding(msgspec.Struct):
    """What the store has of one session."""

    stored: bool = False  # more than a preview
    family: str | None = None
    entries: int = 0
    bytes: int = 0


def now() -> int:
    return time.time_ns() // 1_000_000


def check(folder: Path) -> None:
    """Raise if the store cannot be used. Changes nothing."""
    with closing(Store(folder, folder)) as store, store.guard():
        if store.open():
            db = store._connect()  # the file itself, and not a copy
            verdict = db.execute("PRAGMA quick_check").fetchone()[0]
            if verdict != "ok":
                raise sqlite3.DatabaseError(" ".join(verdict.split()))
            db.execute("BEGIN IMMEDIATE")
            db.rollback()


class Store:
    def __init__(self, folder: Path, anchor: Path) -> None:
        self.folder, self.anchor = folder, anchor
        self.path, self._location = folder / FILE, anchor / LOCATION
        self.flags = Flags(anchor)
        self.epoch = 0  # grows when what was read earlier may no longer hold
        self.writing = False
        self.stamp = 0  # of the open transaction: later than any in the store
        self._db: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._may_upgrade = self._in_memory = False

    def allow_upgrade(self) -> None:
        self._may_upgrade = True
        if self._in_memory:
            self.close()

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None
        self._in_memory = self.flags.read_only = False

    @contextmanager
    def guard(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError, OSError) as error:
            self.close()
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                case = "locked"
            elif isinstance(error, OSError) or name.startswith(
                ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")
            ):
                case = "disk"
            else:
                case = "damaged"
            folders = [*map(str, dict.fromkeys([self.folder, self.anchor]))]
            cause = phrase("store.missing") if isinstance(error, _MissingError) else str(error)
            raise ShearsError("store-unavailable", case, path=str(self.path), cause=cause, folders=folders) from error

    def connection(self, *, create: bool = False) -> sqlite3.Connection | None:
        """None while nothing was ever stored."""
        if self.writing or self._in_memory:
            return self._db
        location = self._location
        last = self.anchor.parent / os.fsdecode(location.read_bytes()) if location.is_file() else self.anchor
        if last == self.folder:
            return self.open(create=create)
        with closing(Store(last, self.anchor)) as old:
            tables = old._dump()
        db = self._migrate_and_merge(tables) if tables else self.open(create=create)
        if db and not self._in_memory:
            private_folder(self.anchor)
            write_whole(location, self._portable(self.folder))
        return db

    def _portable(self, path: Path) -> bytes:
        """Relative to the home if it is inside, since homes move."""
        home = self.anchor.parent
        return os.fsencode(path.relative_to(home) if path.is_relative_to(home) else path)

    def open(self, *, create: bool = False) -> sqlite3.Connection | None:
        """The file that is at the path now: it may have been moved, restored or upgraded since the last call."""
        inode = self._file_inode()
        if self._db and inode == self._inode and self._version(self._db) == len(MIGRATIONS):
            return self._db
        self.close()
        flagged = self.flags.any()  # looked at first, since a flag is made after the store
        if not (self._file_inode() and self._version(self._connect())):
            if flagged:
                raise _MissingError
            if not create:
                return None
        return self._db if self._db and self._version(self._db) == len(MIGRATIONS) else self._migrate_and_merge({})

    def _connect(self) -> sqlite3.Connection:
        self.close()
        self._db = sqlite3.connect(
            private_file(self.path), timeout=LOCK_WAIT, isolation_level=None, check_same_thread=False
        )
        self._inode = self.path.stat().st_ino
        self.epoch += 1
        return self._db

    def _copy_to_memory(self) -> sqlite3.Connection:
        copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        if self._file_inode():
            file = self._connect()
            file.execute("BEGIN")
            self._version(file)  # takes the read lock, for which a backup would wait without end
            file.backup(copy)
        self.close()
        self._db, self.epoch = copy, self.epoch + 1
        self._in_memory = self.flags.read_only = True
        return copy

    def _dump(self) -> Tables:
        with self.guard():
            if not (self._file_inode() and (db := self.open())):
                return {}
            db.execute("BEGIN")
            return {name: db.execute(f"SELECT * FROM {name} ORDER BY rowid").fetchall() for name in MERGES}

    def _migrate_and_merge(self, tables: Tables) -> sqlite3.Connection:
        """Bring the file to the present format and merge these rows into it, all or nothing."""
        db = self._connect() if self._may_upgrade else self._copy_to_memory()
        db.execute("BEGIN IMMEDIATE")
        for number in range(self._version(db), len(MIGRATIONS)):
            MIGRATIONS[number](db)
            db.execute(f"PRAGMA user_version = {number + 1}")
        for name, rows in tables.items():
            db.executemany(MERGES[name], rows)
        db.commit()
        return db

    def _file_inode(self) -> int | None:
        """The file's inode, unless it is missing or empty."""
        try:
            stat = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return stat.st_ino if stat.st_size else None

    def _version(self, db: sqlite3.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            self.close()
            raise ShearsError("store-unavailable", "newer", path=str(self.path), version=version)
        return version

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.guard():
            db = self.connection()
            return db.execute(query, values).fetchall() if db else []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Holds the write lock, so an edit is planned on the same state that it is recorded in."""
        with self.guard():
            db = self.connection(create=True)
            assert db
            db.execute("BEGIN IMMEDIATE")
            # It follows the clock where it can, so that two stores can be merged.
            latest = "SELECT max(revision) FROM sessions UNION ALL SELECT max(stamp) FROM seen"
            self.stamp = max(now(), *((row[0] or 0) + 1 for row in db.execute(latest)))
        self.writing = True
        try:
            yield
            with self.guard():
                db.commit()
        finally:
            self.writing = False
            if self._db:
                db.rollback()

    def revision(self, session: str) -> int:
        """The stamp of the session's last change; 0 if it has had none."""
        rows = self._rows("SELECT revision FROM sessions WHERE id = ?", session)
        return rows[0][0] if rows else 0

    def sessions(self) -> list[str]:
        return [row[0] for row in self._rows("SELECT id FROM sessions ORDER BY revision DESC")]

    def relatives(self, family: str, *, sure: bool = False) -> list[str]:
        """The sessions that are of this family. Format 1 did not say, so its sessions count unless we must be sure."""
        query = "SELECT id FROM sessions WHERE family = ? OR (family IS NULL AND NOT ?)"
        return [row[0] for row in self._rows(query, family, sure)]

    def handed_off_from(self, session: str) -> dict[str, Edit]:
        """The sessions whose history has a hand-off from this one, each with that entry."""
        query = "SELECT session, body FROM edits WHERE instr(body, ?1) = 2 AND instr(body, ?2)"
        return dict(self._decoded(query, b'"kind":"handoff"', b'"source":' + msgspec.json.encode(session)))

    def first_seen(self, folder: str) -> int | None:
        """The stamp of the first change that was made while this session folder existed."""
        rows = self._rows("SELECT stamp FROM seen WHERE folder = ?", folder)
        return rows[0][0] if rows else None

    def seen(self) -> dict[str, int]:
        """`first_seen` of every folder."""
        return {row[0]: row[1] for row in self._rows("SELECT folder, stamp FROM seen")}

    def note_seen(self, seen: Mapping[str, int]) -> None:
        """What another store knew. Call inside a transaction."""
        query = "INSERT INTO seen VALUES (?, ?) ON CONFLICT (folder) DO UPDATE SET stamp = min(stamp, excluded.stamp)"
        for folder, stamp in seen.items():
            self._rows(query, folder, stamp)

    def places(self) -> dict[str, Place]:
        return {
            name: Place(
                stamp=stamp, log=self.anchor.parent / os.fsdecode(log), inode=inode, company=bool(company), title=title
            )
            for name, stamp, log, inode, company, title in self._rows("SELECT * FROM places")
        }

    def _note_place(self, session: str, log: Path, title: str, stamp: int) -> None:
        log = log.absolute()
        with suppress(OSError, IndexError):  # a log that is named by its path may be anywhere
            folder, _root = log.parents[1], log.parents[2]
            company = any(each.name != log.parent.name and each.is_dir() for each in folder.iterdir())
            self._rows(MERGES["places"], session, stamp, self._portable(log), str(folder.stat().st_ino), company, title)

    def holdings(self) -> dict[str, Holding]:
        held = {row[0]: Holding(True, row[1]) for row in self._rows("SELECT id, family FROM sessions")}
        for table in "edits", "plans", "previews":
            for name, rows, size in self._rows(f"SELECT session, count(*), sum(length(body)) FROM {table} GROUP BY 1"):
                each = held.setdefault(name, Holding())
                each.bytes += size
                each.entries += rows * (table == "edits")
        return held

    def forget(self, sessions: Iterable[str]) -> None:
        """Call inside a transaction. Their folders stay noted, since that orders the forks that were made of them."""
        self._rows("PRAGMA secure_delete = ON")
        for session in sessions:
            self._rows("DELETE FROM sessions WHERE id = ?", session)
            for table in "edits", "plans", "previews", "places":
                self._rows(f"DELETE FROM {table} WHERE session = ?", session)

    def compact(self) -> None:
        """Give the freed room back, with any text that was left in it. A busy or full disk only puts that off."""
        with suppress(ShearsError):
            self._rows("VACUUM")

    def edits(self, session: str, changed_after: int = 0) -> list[Edit]:
        return [edit for _, edit in self.changes(session, changed_after)]

    def changes(self, session: str, after: int) -> list[tuple[int, Edit]]:
        """Each entry with the revision that brought it. An imported one has an older stamp of its own."""
        return self._decoded("SELECT changed, body FROM edits WHERE session = ? AND changed > ?", session, after)

    def _decoded(self, query: str, *values: object) -> list[tuple[Any, Edit]]:
        if not (rows := self._rows(query, *values)):
            return []
        from dsh_shears.edits.registry import decoder  # late: most sessions have no edits

        with self.guard():
            return [(key, decoder().decode(body)) for key, body in rows]

    def plan(self, session: str, edit: str) -> Plan:
        rows = self._rows("SELECT body FROM plans WHERE session = ? AND id = ?", session, edit)
        with self.guard():
            return msgspec.json.decode(rows[0][0] if rows else b"", type=Plan)

    def autopilot(self, session: str) -> AutopilotChoice | None:
        rows = self._rows("SELECT autopilot FROM sessions WHERE id = ? AND autopilot IS NOT NULL", session)
        with self.guard():
            return msgspec.json.decode(rows[0][0], type=AutopilotChoice) if rows else None

    def preview(self, session: str, shape: type[T]) -> T | None:
        rows = self._rows("SELECT body FROM previews WHERE session = ?", session)
        with self.guard():
            return msgspec.json.decode(rows[0][0], type=shape) if rows else None

    def save_preview(self, session: str, preview: object, log: Path, title: str) -> None:
        with self.guard():
            self.connection(create=True)
        self._rows("REPLACE INTO previews VALUES (?, ?, ?)", session, now(), msgspec.json.encode(preview))
        self._note_place(session, log, title, now())

    def save(self, row: SessionRow, edits: Iterable[Edit], plans: Mapping[str, Plan], folders: Iterable[str]) -> None:
        """Call inside a transaction. `folders` are those of the sessions that may be forks of this one."""
        encode, db = msgspec.json.encode, self._db
        assert self.writing and db
        with self.guard():
            autopilot, revision = row.autopilot and encode(row.autopilot), row.revision or self.stamp
            db.execute("REPLACE INTO sessions VALUES (?, ?, ?, ?)", (row.id, revision, autopilot, row.family))
            db.executemany(MERGES["edits"], [(row.id, edit.id, revision, encode(edit)) for edit in edits])
            db.executemany(MERGES["plans"], [(row.id, edit, encode(plan)) for edit, plan in plans.items()])
            db.executemany(MERGES["seen"], [(folder, self.stamp) for folder in folders])
        self._note_place(row.id, row.log, row.title, self.stamp)
