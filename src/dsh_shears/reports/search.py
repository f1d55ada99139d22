"""Find the turns that mention something, in folded and dropped history too: literally, or best first."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from msgspec import Struct

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Message, Node
from dsh_shears.conversation.protection import standing
from dsh_shears.conversation.search import Matcher, line_at, matcher
from dsh_shears.recall.ranking import Match
from dsh_shears.reports.ranked import batches, ranked, readable
from dsh_shears.reports.turns import TurnState, item_state
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace
from dsh_shears.view.unlocked import Unlocked


class Hit(Struct):
    turn: int
    seq: int
    excerpt: str
    role: str
    state: TurnState
    session: str


def _hits(session: Session, found: Iterable[tuple[Item, str]]) -> Iterator[Hit]:
    for item, excerpt in found:
        if not standing(item):
            yield Hit(item.turn, item.seq, excerpt, item.role, item_state(session.view, item), session.id)


def _said(session: Session) -> list[Item]:
    """In order. A rewritten message is searched as the model reads it."""
    view = session.view
    return [view.edited(view.layout.item(node.seq)) for node in session.log.nodes.values() if not node.replaces]


def best_first(session: Session, query: str, *, limit: int, unlocked: Unlocked = nullcontext) -> list[Hit]:
    """For the panel, where hits get selected and edited: the exact ones, and only failing those the nearest.

    What an edit took away is in no index. It is searched literally, and comes last.
    """
    while True:
        found = ranked(session, query, limit=limit, unlocked=unlocked)
        state, literal = session.edit_state, matcher(query)
        hits = [(item, line_at(each.text, each.at)) for item, each in found if each.match == Match.EXACT]
        for batch in batches(session, session.cached(_taken_away)):
            with unlocked():
                hits += [(item, excerpt) for item, message in batch if (excerpt := literal.excerpt(message))]
            if len(hits) >= limit:
                break
        hits = hits or [(item, line_at(each.text, each.at)) for item, each in found if each.match == Match.TERMS]
        if session.edit_state == state:
            return list(_hits(session, hits[:limit]))


def _taken_away(session: Session) -> list[Item]:
    kept = session.cached(readable)
    return [item for item in _said(session) if item.origin not in kept and not standing(item)]


def search_file(workspace: Workspace, path: Path, matcher: Matcher) -> Iterator[Hit]:
    """Literal and in order, in the one pass that opens the log."""
    seen: dict[int, str | None] = {}

    def visit(node: Node, message: Message) -> None:
        seen[node.seq] = matcher.excerpt(message)

    session = Session(workspace, path, visit)
    items = _said(session)
    rewritten = [item for item in items if item.blocks is not None or item.filters]
    for item, message in zip(rewritten, session.view.messages(rewritten), strict=True):
        seen[item.seq] = matcher.excerpt(message)
    return _hits(session, ((item, excerpt) for item in items if (excerpt := seen[item.seq])))
