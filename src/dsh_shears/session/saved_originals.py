"""Copies of what an edit is about to remove: `--export` files, and the packs of deep trims."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

import msgspec
import zstandard

from dsh_shears.edits.edit import Change
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session.session import Session
from dsh_shears.store.files import private_file
from dsh_shears.view.layout import beneath


def _document(session: Session, change: Change) -> bytes:
    """The events are the log's own lines, byte for byte."""
    log = session.log
    seqs = sorted({item.origin for item in beneath(change.removed)})
    return msgspec.json.encode(
        {
            "format": "dsh-shears-export",
            "version": 1,
            "session": session.id,
            "edit": {"kind": change.kind, "detail": str(change.subject)},
            "log": {"path": str(log.path), "last_seq": log.last_seq, "sha256": log.fingerprint()},
            "events": [msgspec.Raw(line) for line in log.raw(seqs)],
        }
    )


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ShearsError("export-failed", path=str(path), cause=error.strerror) from error


def write_export(session: Session, change: Change, path: Path) -> str:
    """Never over another file. The same export again, as after a dry run, is no conflict."""
    document = _document(session, change)
    with writing(path):
        if not (path.is_file() and path.stat().st_size == len(document) and path.read_bytes() == document):
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(document)
    return str(path)


def packs(folder: Path) -> dict[str, list[Path]]:
    """Those in a data folder, by session."""
    found: dict[str, list[Path]] = {}
    for path in folder.glob("packs/*-*.json.zst"):
        found.setdefault(unquote(path.name.rpartition("-")[0]), []).append(path)
    return found


def write_pack(session: Session, change: Change, edit: str) -> str:
    path = session.workspace.folder / "packs" / f"{quote(session.id, safe='')}-{edit}.json.zst"
    with writing(path):
        private_file(path).write_bytes(zstandard.compress(_document(session, change)))
    return str(path)
