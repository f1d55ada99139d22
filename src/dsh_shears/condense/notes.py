"""Notes that the user keeps, word for word, beside a summary or a digest.

Notes travel in the store and are never parsed back from text, so nothing that imitates their
format can become one.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.words import Language, render

MAX_NOTE_CHARS = 2_000
MAX_NOTES = 32
MAX_TOTAL_CHARS = 16_000

Kind = Literal["decision", "rejected", "risk", "next", "fact"]  # a fact is kept from the loss report


class Note(Struct, frozen=True):
    kind: Kind
    text: str
    seq: int | None = None  # the event that it is about
    session: str = ""  # where that event is, which after a fork may be the parent


def check(notes: Sequence[Note]) -> None:
    """Refuse the notes of one range if any is empty or they pass a limit."""
    if len(notes) > MAX_NOTES:
        raise ShearsError("too-many-notes", "count", count=len(notes), limit=MAX_NOTES)
    for index, note in enumerate(notes):
        where = {"index": index, "number": index + 1}
        if not note.text.strip():
            raise ShearsError("invalid-note", "empty", **where)
        if len(note.text) > MAX_NOTE_CHARS:
            raise ShearsError("note-too-large", chars=len(note.text), limit=MAX_NOTE_CHARS, **where)
    total = sum(len(note.text) for note in notes)
    if total > MAX_TOTAL_CHARS:
        raise ShearsError("too-many-notes", "chars", chars=total, limit=MAX_TOTAL_CHARS)


def block(note: Note, language: Language) -> str:
    """The text of the note's own content block: a line that gives its kind and source, then the note."""
    labels = [render(language, "note.label", kind=render(language, f"note.kind.{note.kind}"))]
    if note.seq is not None:
        labels.append(render(language, "note.seq", seq=note.seq))
    if note.session:
        labels.append(render(language, "note.session", session=note.session))
    return f"[{' · '.join(labels)}]\n{note.text}"
