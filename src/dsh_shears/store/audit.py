"""A bounded record of edited requests and dry runs: counts and turn numbers, never text.

It has a database of its own, so that writing it neither waits for an edit nor can harm one.
"""

import sqlite3
from pathlib import Path
from typing import TypeVar

from msgspec import Struct, json

from dsh_shears.locale.errors import ShearsError
from dsh_shears.store.files import private_file
from dsh_shears.view.layout import Reminder

KEPT = 5_000
KEPT_CHOICES = 100_000  # of each kind


class AuditRow(Struct, kw_only=True):
    """One edited request, or one dry run."""

    time: int
    session: str
    event: str  # request, compaction or dry-run
    detail: str = ""  # of a dry run
    turn: int | None = None
    dropped_turns: list[tuple[int, int]] = []
    removed: int = 0  # messages
    replaced: int = 0
    restored: int = 0
    pinned: int = 0


class LeftOut(Struct):
    """What requests go without for a provider's sake, by the seq of the message."""

    reasoning: set[int] = set()
    images: dict[int, int] = {}  # how many, from its first

    def add(self, more: "LeftOut") -> None:
        self.reasoning |= more.reasoning
        self.images |= more.images

    def beyond(self, earlier: "LeftOut") -> set[int]:
        """The messages that go without more than they did then."""
        return self.reasoning - earlier.reasoning | {seq for seq, _ in self.images.items() - earlier.images.items()}


# What was chosen for a request, and cannot be worked out from the log. Each kind has a table.
Choice = TypeVar("Choice", LeftOut, Reminder)
TABLES = {LeftOut: "left_out", Reminder: "reminders"}


class Audit:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "audit.db"
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _run(self, query: str, *values: object) -> list[sqlite3.Row]:
        try:
            if not self._db:
                self._db = sqlite3.connect(
                    private_file(self.path), timeout=0.5, isolation_level=None, check_same_thread=False
                )
                self._db.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                    "CREATE TABLE IF NOT EXISTS audit (n INTEGER PRIMARY KEY, session TEXT, body BLOB);"
                    "CREATE TRIGGER IF NOT EXISTS bound AFTER INSERT ON audit"
                    f" BEGIN DELETE FROM audit WHERE n <= new.n - {KEPT}; END;"
                )
                for table in TABLES.values():
                    self._db.executescript(
                        f"CREATE TABLE IF NOT EXISTS {table} (n INTEGER PRIMARY KEY, family, seq, message, body);"
                        f"CREATE INDEX IF NOT EXISTS {table}_by_family ON {table} (family);"
                        f"CREATE TRIGGER IF NOT EXISTS bound_{table} AFTER INSERT ON {table}"
                        f" BEGIN DELETE FROM {table} WHERE n <= new.n - {KEPT_CHOICES}; END"
                    )
            return self._db.execute(query, values).fetchall()
        except (sqlite3.Error, OSError) as error:
            self.close()
            raise ShearsError("store-unavailable", "audit", path=str(self.path), cause=str(error)) from error

    def add(self, row: AuditRow) -> None:
        self._run("INSERT INTO audit (session, body) VALUES (?, ?)", row.session, json.encode(row))

    def latest(self, session: str | None, limit: int) -> list[AuditRow]:
        """Newest first."""
        if not self.path.exists():
            return []
        query = "SELECT body FROM audit WHERE ?1 IS NULL OR session = ?1 ORDER BY n DESC LIMIT ?2"
        return [json.decode(row[0], type=AuditRow) for row in self._run(query, session, limit)]

    def add_choice(self, family: str, seq: int, message: str, choice: Choice) -> None:
        query = f"INSERT INTO {TABLES[type(choice)]} VALUES (NULL, ?, ?, ?, ?)"
        self._run(query, family, seq, message, json.encode(choice))

    def choices(self, family: str, kind: type[Choice]) -> list[tuple[int, str, Choice]]:
        """Oldest first, each with the seq and id of the message after which it was made."""
        if not self.path.exists():
            return []
        rows = self._run(f"SELECT seq, message, body FROM {TABLES[kind]} WHERE family = ? ORDER BY n", family)
        return [(seq, name, json.decode(body, type=kind)) for seq, name, body in rows]
