"""What a digest or a summary is made from: the edited history, with earlier checkpoints and notes handled."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace

from dsh_shears.condense.notes import Note
from dsh_shears.conversation.entry import PROMPT, USER_WORDS, Entry
from dsh_shears.conversation.exchange import with_user_words
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.protection import standing
from dsh_shears.replacing.restoring import Tracer
from dsh_shears.view.keys import range_index
from dsh_shears.view.layout import walk
from dsh_shears.view.view import View

FOLDED_BYTES = 8_000_000  # of history that is already folded, a digest reads this much whole, and prompts beyond that


def notes_of(view: View, item: Item) -> list[Note]:
    cut = view.effects.cuts.get(item.edit)  # None for an undone checkpoint, and for the host's
    if cut is None or item.empty or not (item.is_digest or item.is_summary):
        return []
    return cut.notes.get(range_index(item.group), [])


def _by_host(view: View, item: Item) -> bool:
    return item.by_host or item.edit in view.effects.redone_compactions


def carried_notes(view: View, items: Sequence[Item]) -> list[Note]:
    """The notes of our checkpoints among the items, also of those that the host has since summarized."""
    found = walk(items, lambda top: _by_host(view, top) or top.edit in view.undone)
    return list(dict.fromkeys(note for i in found if i.group not in view.withheld for note in notes_of(view, i)))


def _entries(view: View, items: list[Item], tracer: Tracer | None = None) -> list[Entry]:
    """Notes are a checkpoint's last blocks. They are carried apart, so no model or digest can change them."""
    entries = view.entries(items, tracer)
    for item, entry in zip(items, entries, strict=True):
        if item.op and (count := len(notes_of(view, item))):
            entry.message = replace(entry.message, content=entry.message.content[:-count])
    return entries


def opens_session(view: View, items: Sequence[Item]) -> bool:
    """Whether the model reads no prompt and no checkpoint before the items."""
    keys = {item.key for item in items}
    before = view.read(takewhile(lambda item: item.key not in keys, view.items))
    return not any(item.nature in USER_WORDS or item.is_checkpoint for item in before)


def for_summary(view: View, items: Sequence[Item], tracer: Tracer | None = None) -> list[Entry]:
    """The range as the model reads it now."""
    entries = _entries(view, [item for item in view.read(items) if not standing(item) and not item.is_omit], tracer)
    return with_user_words(entries, view.log.exchanges(entries))


def for_digest(
    view: View, items: Sequence[Item], through: int | None = None, tracer: Tracer | None = None
) -> list[Entry]:
    """The originals beneath stubs and earlier digests, so that digests never nest, up to seq `through`.

    A summary that the user reviewed stands for its range, with only the user's own words from beneath it.
    """
    found: list[Item] = []
    reviewed: set[int] = set()
    room = FOLDED_BYTES
    stack = [(item, "live") for item in items]
    while stack:
        item, depth = stack.pop()
        undone = item.edit in view.undone
        if item.group in view.withheld or (item.is_omit and not undone):
            continue
        if item.covers:
            if item.is_summary and not undone and (through is None or 0 <= item.seq <= through):
                if depth in ("live", "trimmed") and not item.empty:
                    found.append(item)
                depth = "reviewed" if not _by_host(view, item) or depth == "reviewed" else "summarized"
            elif depth == "live" and item.is_checkpoint:
                depth = "trimmed"
            stack.extend((beneath, depth) for beneath in item.covers)
        elif through is not None and item.origin > through:
            continue
        elif depth == "live" or item.nature in USER_WORDS or room > 0:
            found.append(item)
            if depth == "reviewed":
                reviewed.add(item.origin)
            room -= 0 if depth == "live" else item.size
    entries = _entries(view, [item for item in view.read(reversed(found)) if not standing(item)], tracer)
    beneath = [entry for entry in entries if entry.seq in reviewed]
    said = {each.seq: each for each in with_user_words(beneath, view.log.exchanges(beneath)) if each.nature == PROMPT}
    return [said.get(entry.seq, entry) for entry in entries if entry.seq in said or entry.seq not in reviewed]
