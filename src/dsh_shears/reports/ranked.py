"""Ranked search of a session's edited history: for the model, for `shears recall`, and for the panel.

The engine serves every session under one lock. A search holds it only to read a small batch of messages, and does the
rest unlocked. If an edit arrives meanwhile, the search starts again, so it never returns text that was just taken away.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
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

BATCH_BYTES = 300_000  # of the log


class _SessionIndex:
    """What lasts from one search of a session to the next."""

    def __init__(self) -> None:
        self.lock = threading.Lock()  # never waited for under the engine's lock
        self.index = Index()
        self.edit_state: object = None  # under which every text in the index was read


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
    kept = _INDEXES.get(session) or _INDEXES.setdefault(session, _SessionIndex())
    with unlocked():
        kept.lock.acquire()
    try:
        while True:
            state, items = session.edit_state, session.cached(readable)
            among = items.keys() & session.cached(_folded) if folded_only else items.keys()
            if _catch_up(session, kept, items, unlocked):
                with unlocked():
                    found = rank(kept.index, query, list(items), among, limit)
            session.refresh()
            if session.edit_state == state == kept.edit_state:
                return [(items[each.seq], each) for each in found]
    finally:
        kept.lock.release()


def _folded(session: Session) -> set[int]:
    view = session.view
    return {item.origin for item in view.originals([top for top in view.items if top.covers])}


def _catch_up(session: Session, kept: _SessionIndex, items: dict[int, Item], unlocked: Unlocked) -> bool:
    """Bring the index to these items. After an edit any text may differ, so each is read again and compared."""
    state = session.edit_state
    known = kept.index.documents if kept.edit_state == state else {}
    kept.edit_state = None
    for batch in batches(session, [item for seq, item in items.items() if seq not in known]):
        with unlocked():
            kept.index.put(_document(item, message) for item, message in batch)
    with unlocked():
        kept.index.keep_only(items)
    if session.edit_state == state:
        kept.edit_state = state
    return kept.edit_state == state


def _document(item: Item, message: Message) -> Document:
    """Reasoning is never searched. Nor are earlier queries, which would be the best match for themselves."""
    calls = (block for block in message.content if block.type == "tool-call" and block.name != recall_tool.NAME)
    talk, work = message.text.strip(), [argument_values(block.arguments) for block in calls]
    if item.nature in ("result", "skill", "context"):
        talk, work = "", [talk]
    return document(item.origin, talk=talk, work="\n".join(work), calls_a_tool=bool(item.calls))
