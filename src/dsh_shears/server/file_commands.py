"""The commands under `/shears` that work with files: export, import and clean."""

import os
from pathlib import Path

from dsh_shears.edits.edit import Params
from dsh_shears.edits.retry import ANYWAY
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.server.operations import Context
from dsh_shears.session import cleaning, export_import, input_file
from dsh_shears.store.files import FOLDER_MODE


def full_path(line: str) -> Path:
    """As a file manager copies it, perhaps in quotes. A chat has no working folder for a relative one to start from."""
    path = Path(os.path.expanduser(line.strip("\"'“”")))  # noqa: PTH111 (it never raises)
    if not path.is_absolute() or "\0" in line:
        raise ShearsError("invalid-body", "full-path")
    return path


def named_file(line: str) -> bytes:
    path = full_path(line)
    if not path.is_file():  # reading a pipe would stop the engine
        raise ShearsError("invalid-body", "no-file", path=str(path))
    return input_file.read(path)


def export(context: Context, params: Params, line: str) -> list[Phrase | str]:
    exported = export_import.export(context.session(params))
    path = full_path(line) if line else context.workspace.folder / "exports"
    if not line:
        with context.workspace.store.guard():
            path.mkdir(FOLDER_MODE, exist_ok=True)
    return [*export_import.save(exported, path).words()]


def import_(context: Context, params: Params, line: str) -> list[Phrase | str]:
    path = line.removeprefix(ANYWAY).removesuffix(f" {ANYWAY}")
    outcome = context.import_edits(named_file(path.strip()), into=None, dry=False, anyway=path != line)
    if outcome.state == "unchanged":
        return [phrase("unchanged.import"), *outcome.cautions.values()]
    done = phrase("done.import", subject=outcome.subject)
    figures = phrase(
        "slash.imported", before=outcome.tokens_before, after=outcome.tokens_after, n=outcome.cache.cold_tokens
    )
    return [done, figures, *outcome.cautions.values()]


def clean(context: Context, params: Params, line: str) -> list[Phrase | str]:
    """Alone it only lists."""
    words = line.split()
    found = cleaning.clean(context.workspace, dry=not words, only=None if words in ([], ["now"]) else words)
    lines: list[Phrase | str] = [phrase("clean.line", session=e.label, words=e.words) for e in found.removed]
    lines += [found.words, *[phrase("slash.clean-now")] * bool(found.dry and found.removed)]
    if found.kept:
        lines.append(phrase("clean.kept", command="/shears clean ID"))
        lines += [phrase("clean.line", session=each.label, words=each.words) for each in found.kept]
    return lines
