"""Readers for the files in which dsh-scalpel and dsh-message-edit keep their edits.

They only read. An entry that cannot be taken over is reported and never hides the others; only a
file that cannot be understood as a whole is an error. Session ids are returned as written.
"""

import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from dsh_shears.errors import ShearsError


class ForeignDrop(Struct, frozen=True):
    session: str
    first: int
    last: int


class ForeignRewrite(Struct, frozen=True):
    session: str
    message_id: str
    text: str
    original: str | None
    created_at: int  # milliseconds since the epoch, 0 if unknown
    updated_at: int


class Skipped(Struct, frozen=True):
    session: str
    entry: str
    reason: str


class _Rule(Struct, rename="camel"):
    drop_turns: list[Any]
    dry_run: bool = False


class _Edit(Struct, rename="camel"):
    text: str
    original: str | None = None
    created_at: int = 0
    updated_at: int = 0


def read_scalpel(path: Path) -> tuple[list[ForeignDrop], list[Skipped]]:
    drops, skipped = [], []
    for session, value in _sessions(path).items():
        try:
            rule = msgspec.convert(value, _Rule)
        except msgspec.ValidationError as error:
            skipped.append(Skipped(session, json.dumps(value), str(error)))
            continue
        for item in rule.drop_turns:
            try:
                first, last = msgspec.convert(item, tuple[int, int])
            except msgspec.ValidationError as error:
                skipped.append(Skipped(session, json.dumps(item), str(error)))
                continue
            if rule.dry_run:
                skipped.append(Skipped(session, json.dumps(item), "it is a dry-run rule"))
            else:
                drops.append(ForeignDrop(session, first, last))
    return drops, skipped


def read_message_edits(path: Path) -> tuple[list[ForeignRewrite], list[Skipped]]:
    rewrites, skipped = [], []
    for session, edits in _sessions(path).items():
        if not isinstance(edits, dict):
            skipped.append(Skipped(session, json.dumps(edits), "expected an object of edits"))
            continue
        for message_id, value in edits.items():
            try:
                edit = msgspec.convert(value, _Edit)
            except msgspec.ValidationError as error:
                skipped.append(Skipped(session, message_id, str(error)))
                continue
            rewrites.append(
                ForeignRewrite(session, message_id, edit.text, edit.original, edit.created_at, edit.updated_at)
            )
    return rewrites, skipped


def _sessions(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ShearsError("unreadable-import", f"{path}: {error}. Fix the file and import again.") from error
    if not isinstance(document, dict) or document.get("version") != 1 or not isinstance(document.get("sessions"), dict):
        raise ShearsError("unknown-import-version", f"{path}: expected version 1 with sessions.")
    sessions: dict[str, Any] = document["sessions"]
    return sessions
