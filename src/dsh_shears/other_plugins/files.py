"""Readers for the files in which dsh-scalpel and dsh-message-edit keep their edits.

They only read. An entry that cannot be taken over is reported and never hides the others; only a
file that cannot be understood as a whole is an error. Session ids are returned as written, but for
spaces around them, so they may lack `session-`.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//.*|/\*[\s\S]*?(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")
_SHOWN_CHARS = 80
_RULE = '{"dropTurns": [[5, 7]], "dryRun": false}'

_Whole = Annotated[int, Meta(ge=0, le=2**53)]
_Ends = Annotated[list[_Whole | None], Meta(min_length=1, max_length=2)]


class ForeignDrop(Struct, frozen=True):
    session: str
    first: int  # as dsh-scalpel counts turns
    last: int  # may lie past the session's end


class ForeignRewrite(Struct, frozen=True):
    session: str
    message_id: str
    text: str


class Skipped(Struct, frozen=True):
    session: str
    entry: str
    reason: Phrase


class _Rule(Struct, rename="camel"):
    drop_turns: list[Any]
    dry_run: bool | None = None


class _Edit(Struct, rename="camel"):
    text: str


class _Object(dict[str, Any]):
    """A JSON object that also keeps the entries which a later one with the same key hides."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        last = {key: index for index, (key, _) in enumerate(pairs)}
        self.hidden = [pair for index, pair in enumerate(pairs) if index != last[pair[0]]]


class _HandWritten(json.JSONDecoder):
    """Passes over comments, which dsh-scalpel's own example has, and trailing commas. Positions stay true."""

    def decode(self, s: str, *_: object) -> Any:
        for pattern in (_COMMENT, _LAST_COMMA):
            s = pattern.sub(lambda match: match[1] or re.sub(".", " ", match[0]), s)
        return super().decode(s)


def read_scalpel(path: Path) -> tuple[list[ForeignDrop], list[Skipped]]:
    """The active rules of a `scalpel-drop.json`, and the entries that are not."""
    drops: list[ForeignDrop] = []
    skipped: list[Skipped] = []
    for session, value in _sessions(path, skipped):
        try:
            rule = msgspec.convert(value, _Rule, strict=False)
        except msgspec.ValidationError as error:
            skipped.append(Skipped(session, _shown(value), phrase("import.bad-rule", cause=str(error), example=_RULE)))
            continue
        if misspelt := [key for key in value if key != "dryRun" and "dry" in key.lower()]:
            skipped.append(Skipped(session, _shown(value), phrase("import.maybe-dry", name=_shown(misspelt[0]))))
            continue
        for item in rule.drop_turns:
            if (turns := _turns(item)) is None:
                skipped.append(Skipped(session, _shown(item), phrase("import.bad-range")))
            elif rule.dry_run:
                skipped.append(Skipped(session, _shown(item), phrase("import.dry")))
            else:
                drops.append(ForeignDrop(session, *turns))
    return list(dict.fromkeys(drops)), skipped


def read_message_edits(path: Path) -> tuple[list[ForeignRewrite], list[Skipped]]:
    """The rewrites of a `message-edit/edits.json`, and the entries that are malformed."""
    rewrites: list[ForeignRewrite] = []
    skipped: list[Skipped] = []
    for session, edits in _sessions(path, skipped):
        for message_id, value in edits.items():
            try:
                edit = msgspec.convert(value, _Edit, strict=False)
            except msgspec.ValidationError as error:
                skipped.append(Skipped(session, message_id, phrase("import.bad-rewrite", cause=str(error))))
                continue
            if not edit.text.strip():
                skipped.append(Skipped(session, message_id, phrase("import.empty")))
                continue
            whole = edit.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # JavaScript halves emoji
            rewrites.append(ForeignRewrite(session, message_id, whole))
    return rewrites, skipped


def _turns(item: object) -> tuple[int, int] | None:
    """dsh-scalpel takes 5, [5] and [5, null] for one turn, numbers in quotes, and the ends in either order."""
    ends = item if isinstance(item, list) else [item]
    try:
        first, *rest = msgspec.convert(ends, _Ends, strict=False)
    except msgspec.ValidationError:
        return None
    if first is None:
        return None
    low, high = sorted((first, rest[0] if rest and rest[0] is not None else first))
    return (max(low, 1), high) if high else None


def _sessions(path: Path, skipped: list[Skipped]) -> Iterator[tuple[str, _Object]]:
    """Each session's object. What is no such object, or is hidden by a repeated key, goes to `skipped`."""
    sessions = _load(path)
    repeated = phrase("import.repeated")
    skipped += [Skipped(session, _shown(value), repeated) for session, value in sessions.hidden]
    for session, value in sessions.items():
        if not session.strip():
            skipped.append(Skipped(session, _shown(value), phrase("import.no-session")))
        elif not isinstance(value, _Object):
            skipped.append(Skipped(session, _shown(value), phrase("import.no-object")))
        else:
            skipped += [Skipped(session, _shown({key: hidden}), repeated) for key, hidden in value.hidden]
            yield session.strip(), value


def _load(path: Path) -> _Object:
    def unreadable(cause: Phrase, line: int | None = None) -> ShearsError:
        return ShearsError("unreadable-import", "line" if line else "", path=str(path), line=line, cause=cause)

    try:
        data = path.read_bytes()
        document = json.loads(data, cls=_HandWritten, object_pairs_hook=_Object)
    except OSError as error:
        raise unreadable(phrase("import.file.closed", cause=error.strerror)) from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise unreadable(phrase("import.file.encoding", encoding=error.encoding.upper()), line) from error
    except json.JSONDecodeError as error:
        char = error.doc[error.pos : error.pos + 1]
        found = repr(char) if char else phrase("import.file.end")
        cause = phrase("import.file.syntax", cause=error.msg.removesuffix(" at"), column=error.colno, found=found)
        raise unreadable(cause, error.lineno) from error
    except (ValueError, RecursionError) as error:
        raise unreadable(phrase("import.file.too-deep")) from error
    if not isinstance(document, _Object):
        raise unreadable(phrase("import.file.no-object", example='{"version": 1, "sessions": {…}}'))
    if (version := document.get("version", 1)) not in (1, "1"):
        raise ShearsError("unknown-import-version", path=str(path), version=_shown(version))
    sessions = document.get("sessions")
    if not isinstance(sessions, _Object) or "sessions" in dict(document.hidden):
        raise unreadable(phrase("import.file.sessions"))
    return sessions


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN_CHARS else text[: _SHOWN_CHARS - 1] + "…"
