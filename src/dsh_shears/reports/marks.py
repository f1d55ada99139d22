"""What happened between one request and the next: edits, compactions, and what the host or a plugin put in."""

from bisect import bisect_left, bisect_right
from typing import Literal

from msgspec import Struct

from dsh_shears.edits import undo
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.session.session import Session

MarkKind = Literal["edit", "compaction", "context", "model", "tools", "system"]


class Mark(Struct):
    kind: MarkKind
    label: Phrase
    edit: str | None = None  # its entry in the history


class Marks:
    """The edits and compactions of a session, each with the first event that it can have changed a request for."""

    def __init__(self, session: Session) -> None:
        now, log = session.now, session.log
        entries = {entry.id: entry for entry in undo.entries(now)}
        found = []
        for entry in reversed(entries.values()):
            if entry.id in now.edits:
                found.append((entry.at + 1, Mark("edit", undo.named(entry), entry.id)))
            elif entry.id in now.view.landed:
                kind: MarkKind = "compaction" if entry.items(now.view)[0].by_host else "edit"
                found.append((entry.at, Mark(kind, undo.named(entry), entry.id)))
        for edit in now.edits.values():
            if target := entries.get(edit.undoes):
                found.append((edit.at + 1, Mark("edit", phrase("mark.undo", edit=undo.named(target)), target.id)))
        found += [(seq, Mark("compaction", phrase("mark.offload"))) for seq in {seq for seq, _ in log.offloads}]
        found.sort(key=lambda pair: pair[0])
        self._seqs, self._marks = [seq for seq, _ in found], [mark for _, mark in found]

    def between(self, after: int, through: int) -> list[Mark]:
        return self._marks[bisect_left(self._seqs, after + 1) : bisect_right(self._seqs, through)]
