"""The checkpoint that holds the model's notes, and the correction of notes that are in it or wait for it.

There is one such checkpoint, at the start of the history, and the next takes its place. Its blocks are the opening, the
dated notes on each stretch, what now holds, and the user's own notes.
"""

from collections.abc import Sequence
from hashlib import sha256
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.condense import model_notes, summary
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.protection import extent
from dsh_shears.edits import by_model
from dsh_shears.edits.edit import Change, Snapshot
from dsh_shears.edits.notes import Draft, Notes, chain
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase
from dsh_shears.locale.words import render
from dsh_shears.view import ranges, sources
from dsh_shears.view.trimming import recall_name, standing_in
from dsh_shears.view.view import View

LEAST_SHARE = 0.5  # of the target: notes may take this much, even where that leaves the request above it


def _texts(view: View, swapped: Sequence[Item]) -> list[str]:
    """In the checkpoint, as original text: the dated notes on each stretch, and last what now holds."""
    if item := next((piece for piece in swapped if not piece.empty), None):
        _, *dated, closing = view.original_blocks(item)[: -len(sources.notes_of(view, item)) or None]
        return [*dated, summary.unframed(closing)]
    return [""]


def _blocks(view: View, items: list[Item], opening: str, texts: list[str]) -> list[str]:
    return [opening, *texts[:-1], summary.frame(texts[-1], *extent(items), view.language, recall_name(view))]


def _replacing(view: View, edit: Notes, items: list[Item], blocks: list[str]) -> Change:
    cut = standing_in(view, items, "summarize", blocks)
    return replace(edit, notes=cut.notes).over(cut.plan, items)


def plan_swap(now: Snapshot, target: int | None = None) -> Change:
    """Swap in all drafts, or as few as bring the request under `target`. If all do not, the oldest notes give way."""
    view, measure = now.view, now.measure
    swapped, waiting, _, _ = chain(now)
    if not waiting:
        raise ShearsError("nothing-to-do", "no-notes")
    protected = ranges.protection(view, measure).keys() | ranges.kept_by_setting(view)
    total = measure.tools(view) + measure.tokens([item for item in view.shown if not item.is_reminder])  # those end
    free = [item for item in view.items if item.key not in protected]
    *dated, state = _texts(view, swapped)
    used: list[str] = []
    for draft in waiting:
        lines, holds = model_notes.parts(draft.text)
        dated, state, used = [*dated, lines], holds or state, [*used, draft.id]
        items = [item for item in free if item.turn <= draft.turns[1]]
        opening = "\n\n".join([*by_model.opening(view, items), render(view.language, "notes.opening")])
        room = (target or 0) - total + measure.tokens(view.read(items)) - measure.text(opening)
        blocks = _blocks(view, items, opening, [*dated, state])
        sizes = list(map(measure.text, blocks[1:]))
        if sum(sizes) <= room:
            break
    while target and len(sizes) > 2 and sum(sizes) > max(room, LEAST_SHARE * target):
        del blocks[1], sizes[0]
    return _replacing(view, Notes(through=draft.turns[1], reads=draft.link, used=used), items, blocks)


class Sheet(Struct, kw_only=True):
    """A text that can be read and corrected."""

    id: str
    entry: str  # in the history
    undo: Literal["discard", "unswap", "uncorrect"]  # what an undo of that entry does
    waiting: bool  # if not, the model reads it
    text: str


def sheets(now: Snapshot) -> list[Sheet]:
    """Oldest first."""
    view, (swapped, waiting, _, _), found = now.view, chain(now), []
    if swapped and isinstance(swap := now.edits[swapped[0].edit], Notes):
        found = [
            Sheet(
                id=f"{swap.id}.{n}",
                entry=swap.id,
                undo="unswap" if swap.used else "uncorrect",
                waiting=False,
                text=view.text(block),
            )
            for n, block in enumerate(_texts(view, swapped), 1)
            if block
        ]
    return found + [
        Sheet(
            id=each.id,
            entry=each.id,
            undo="uncorrect" if each.corrects else "discard",
            waiting=True,
            text=each.words(view),
        )
        for each in waiting
    ]


def sheet_named(now: Snapshot, name: str) -> Sheet:
    if found := next((each for each in sheets(now) if each.id == name), None):
        return found
    raise ShearsError("target-not-found", "notes", id=name)


def plan_correction(now: Snapshot, name: str, text: str) -> Change:
    """A change to what now holds voids the later notes that wait. They went on from the old words."""
    view, sheet, (swapped, later, _, _) = now.view, sheet_named(now, name), chain(now)
    if not text.strip():
        raise ShearsError("invalid-text", "replacement")
    old, mark = now.edits[sheet.entry], sha256(f"{name}{text}".encode()).hexdigest()[:8]
    if isinstance(old, Draft):
        new = replace(old, text=view.to_store(text, old.text), route=None, usage=None, redoes="", corrects=old.id)
        voids, later = model_notes.parts(new.text)[1] != model_notes.parts(old.text)[1], later[later.index(old) + 1 :]
        change = Change(old.kind, old.subject(), replace(new, amended=mark) if voids else new)
    else:
        assert isinstance(old, Notes)
        texts, opening = _texts(view, swapped), view.original_blocks(next(i for i in swapped if not i.empty))[0]
        index = int(name.partition(".")[2]) - 1
        texts[index], voids = view.to_store(text, texts[index]), index == len(texts) - 1
        edit = Notes(through=old.through, reads=mark if voids else old.reads)
        change = _replacing(view, edit, swapped, _blocks(view, swapped, opening, texts))
    if text == sheet.text:
        change.edit = None
    elif voids and later:
        change.cautions["notes-voided"] = phrase("caution.notes-voided", n=len(later))
    return replace(change, kind="correct", must_shrink=False)
