"""The store's formats, numbered from 1. Each function brings a store from the format before it. Never change one."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from msgspec import json

Row = dict[str, Any]


def _create(db: sqlite3.Connection) -> None:
    db.execute("CREATE TABLE sessions (id TEXT PRIMARY KEY, revision INTEGER NOT NULL, autopilot BLOB)")
    db.execute(
        "CREATE TABLE edits (session TEXT, id TEXT, changed INTEGER NOT NULL, body BLOB NOT NULL,"
        " PRIMARY KEY (session, id))"
    )
    db.execute("CREATE TABLE plans (session TEXT, id TEXT, body BLOB NOT NULL, PRIMARY KEY (session, id))")


def _entries_by_kind(db: sqlite3.Connection) -> None:
    """Each kind of edit has its own fields, and an undo or an undrop is an entry instead of a time on another."""
    db.execute("ALTER TABLE sessions ADD COLUMN family TEXT")
    db.execute("CREATE TABLE seen (folder TEXT PRIMARY KEY, stamp INTEGER NOT NULL)")
    db.execute("CREATE TABLE previews (session TEXT PRIMARY KEY, changed INTEGER NOT NULL, body BLOB NOT NULL)")
    db.execute(  # where each session's log was, which tells a deleted session from a folder that is out of reach
        "CREATE TABLE places (session TEXT PRIMARY KEY, stamp INTEGER NOT NULL, log BLOB NOT NULL,"
        " inode TEXT NOT NULL, company INTEGER NOT NULL, title TEXT NOT NULL)"
    )
    for session, changed, body in db.execute("SELECT session, changed, body FROM edits").fetchall():
        for entry in _entries(json.decode(body)):
            db.execute("REPLACE INTO edits VALUES (?, ?, ?, ?)", (session, entry["id"], changed, json.encode(entry)))


def _entries(old: Row) -> Iterator[Row]:
    name, kind, turns = old["id"], old["kind"], old.get("turns", [])

    def entry(name: str, kind: str, time: int, **fields: object) -> Row:
        made = {"by": old["by"], "time": time, "stamp": time, "inherited": old.get("inherited", False)}
        return {"id": name, "kind": kind, **made, **fields}

    if kind == "reopen":
        yield entry(name, "undo", old["created"], target=old["target"])
        return
    if kind == "drop":
        fields = {"turns": turns}
    elif kind == "rewrite":
        fields = {"message": old["target"], "turn": turns[0], "text": old["text"]}
    elif kind == "pin":
        fields = {"text": old["text"], "after": turns[0], "source": old.get("source"), "version_of": old["target"]}
    else:
        kept = ("turns", "covered", "notes", "withheld", "route", "usage", "stale", "served")
        fields = {key: old[key] for key in kept if key in old}
    yield entry(name, kind, old["created"], tokens=old.get("tokens"), **fields)

    lifted = {int(turn): time for turn, time in old.get("lifted", {}).items() if int(turn) in turns}
    for number, time in enumerate(sorted(set(lifted.values())), 1):
        yield entry(f"{name}-{number}", "undrop", time, turns=sorted(t for t in lifted if lifted[t] == time))
    if old.get("ended") and old["ended"] not in lifted.values():
        yield entry(f"{name}-undo", "undo", old["ended"], target=name)


def _notes(db: sqlite3.Connection) -> None:
    """No row changes. An earlier release would take the new kinds, `draft` and `notes`, for damage."""


MIGRATIONS = [_create, _entries_by_kind, _notes]
