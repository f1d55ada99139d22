"""Ranked search of a session's edited history: for the model, for reminders, for `shears recall`, and for the panel.

The engine serves every session under one lock. A search holds it only to read a small batch of messages, and does the
rest unlocked. If an edit arrives meanwhile, the search starts again, so it never returns text that was just taken away.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import TypeVar
from weakref import WeakKeyDictionary

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Message
from dsh_shears.conversation.protection import standing
from dsh_shears.conversation.search import argument_values, require_query
from dsh_shears.recall.index import Document, Index
from dsh_shears.recall.ranking import RankedMessage, document, rank
from dsh_shears.session.session import Session
from dsh_shears.view import recall_tool
from dsh_shears.view.unlocked import Unlocked

T = TypeVar("T")
BATCH_BYTES = 300_000  # of the log


class _SessionIndex:
    """What lasts from one search of a session to the next."""

    def __init__(self) -> None:
        self.lock = threading.Lock()  # never waited for under the engine's lock
        self.index = Index()
        self.edited: dict[int, object] = {}  # by seq, the edits with which each text was read


_INDEXES: WeakKeyDictionary[Session, _SessionIndex] = WeakKeyDictionary()


def readable(session: Session) -> dict[int, Item]:
    """The original messages that no edit took away, as edited. By seq, oldest first."""
    view = session.view
    items = view.read(item for item in view.originals(view.items) if not standing(item))
    return {item.origin: item for item in sorted(items, key=lambda item: item.origin)}


def batches(session: Session, items: Sequence[Item]) -> Iterator[list[tuple[Item, Message]]]:
    """The items with their messages. It stops early if the session is edited between two batches."""
    state, start, size = session.edit_state, 0, 0
    for end, item in enumerate(items, 1):
        size += item.size
        if size >= BATCH_BYTES or end == len(items):
            if session.edit_state != state:
                return
            yield list(zip(items[start:end], session.view.messages(items[start:end]), strict=True))
            start, size = end, 0


def ranked(
    session: Session, query: str, *, limit: int, folded_only: bool = False, unlocked: Unlocked = nullcontext
) -> list[tuple[Item, RankedMessage]]:
    require_query(query)
    folded = session.view.folded if folded_only else None

    def search(index: Index, order: list[int]) -> list[RankedMessage]:
        return rank(index, query, order, set(order) if folded is None else folded.intersection(order), limit)

    found, items = searching(session, search, unlocked)
    return [(items[each.seq], each) for each in found]


def searching(
    session: Session, search: Callable[[Index, list[int]], T], unlocked: Unlocked, before: float = math.inf
) -> tuple[T, dict[int, Item]]:
    """Runs `search` on an index of the messages `before` that seq, given their seqs. It returns those messages too."""
    kept = _INDEXES.get(session) or _INDEXES.setdefault(session, _SessionIndex())
    with unlocked():
        kept.lock.acquire()
    try:
        while True:
            state, items = session.edit_state, {seq: i for seq, i in session.cached(readable).items() if seq < before}
            _catch_up(session, kept, items, unlocked)
            if session.edit_state == state:
                with unlocked():
                    found = search(kept.index, list(items))
                session.refresh()
                if session.edit_state == state:
                    return found, items
    finally:
        kept.lock.release()


def _catch_up(session: Session, kept: _SessionIndex, items: dict[int, Item], unlocked: Unlocked) -> None:
    """Bring the index to these items, reading only those that are new or were edited."""
    edited = {seq: (session.log.epoch, item.blocks, item.filters) for seq, item in items.items()}
    for batch in batches(session, [item for seq, item in items.items() if kept.edited.get(seq) != edited[seq]]):
        with unlocked():
            kept.index.put(_document(item, message) for item, message in batch)
        kept.edited.update((item.origin, edited[item.origin]) for item, _ in batch)
    with unlocked():
        kept.index.keep_only(items)
    kept.edited = {seq: how for seq, how in kept.edited.items() if seq in items}


def _document(item: Item, message: Message) -> Document:
    """Reasoning is never searched. Nor are earlier queries, which would be the best match for themselves."""
    calls = (block for block in message.content if block.type == "tool-call" and block.name != recall_tool.NAME)
    talk, work = message.text.strip(), [argument_values(block.arguments) for block in calls]
    if item.nature in ("result", "skill", "context"):
        talk, work = "", [talk]
    return document(item.origin, talk=talk, work="\n".join(work), calls_a_tool=bool(item.calls))
