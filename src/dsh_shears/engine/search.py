"""Find the turns that mention something, in folded and dropped history too."""

from collections.abc import Iterator, Sequence

from dsh_shears.context.item import Item
from dsh_shears.context.protection import standing
from dsh_shears.context.search import Matcher
from dsh_shears.edits import content
from dsh_shears.engine.reading import item_state
from dsh_shears.engine.session import Session
from dsh_shears.engine.shapes import Hit
from dsh_shears.log.session import Log

BATCH_BYTES = 8_000_000  # read at a time, so that memory does not follow the log


def matches(log: Log, items: Sequence[Item], matcher: Matcher) -> Iterator[tuple[Item, str]]:
    start = size = 0
    for end, item in enumerate(items, 1):
        size += item.size
        if size >= BATCH_BYTES or end == len(items):
            batch = items[start:end]
            for each, message in zip(batch, content.messages(log, batch), strict=True):
                if found := matcher.excerpt(message):
                    yield each, found
            start, size = end, 0


def search(session: Session, matcher: Matcher) -> Iterator[Hit]:
    """In order. A rewritten message is searched as the model reads it."""
    view = session.view
    logged = (view.tree.item(node.seq) for node in session.log.nodes.values() if not node.replaces)
    items = [view.rewritten(item) for item in logged if not standing(item)]
    for item, excerpt in matches(session.log, items, matcher):
        yield Hit(item.turn, item.seq, excerpt, item.role, item_state(view, item), session.id)
