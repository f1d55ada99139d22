"""A session turn by turn: the state, the size and the start of each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.item import Item, Op
from dsh_shears.conversation.protection import standing
from dsh_shears.session import past_requests
from dsh_shears.session.session import Session
from dsh_shears.view.layout import seq_range
from dsh_shears.view.view import View

EXCERPT_CHARS = 100
TurnState = Literal["kept", "rewritten", "shrunk", "dropped", "omitted", "trimmed", "summarized", "partial"]
STATES: dict[Op, TurnState] = {
    "omit": "omitted",
    "trim": "trimmed",
    "summarize": "summarized",
    "compaction": "summarized",
    "shrink": "shrunk",
    "prune": "shrunk",
    "rewrite": "rewritten",
}


class TurnRow(Struct):
    """`partial` means that a checkpoint covers some of the turn's steps."""

    turn: int
    tokens: int  # what the model reads of it now; a checkpoint counts towards the first turn that it covers
    state: TurnState
    dropped_tokens: int  # what an undrop would bring back
    edit: str | None  # the edit behind the state
    ending: str  # completed, aborted, error and others; "" while it runs
    excerpt: str


def excerpt(text: str) -> str:
    line = " ".join(text.lstrip()[: 4 * EXCERPT_CHARS].split())
    return line if len(line) <= EXCERPT_CHARS else line[: EXCERPT_CHARS - 1] + "…"


def by_turn(items: Sequence[Item]) -> dict[int, list[Item]]:
    """What each turn still holds of its own."""
    found: dict[int, list[Item]] = defaultdict(list)
    for item in items:
        if not (item.is_checkpoint or standing(item)):
            found[item.turn].append(item)
    return found


def state_of(view: View, turn: int, own: Sequence[Item]) -> tuple[TurnState, str | None]:
    """The state of a turn or a step that holds these items, and the edit behind it."""
    if cover := view.covering.get(turn):
        return "partial" if own else STATES[cover.op], cover.edit
    if turn in view.dropped:
        return "dropped", view.dropped[turn]
    return own_state(view, own)


def own_state(view: View, own: Sequence[Item]) -> tuple[TurnState, str | None]:
    edited = [item for item in own if item.covers or item.id in view.rewrites]
    for item in edited:
        if item.id in view.rewrites:
            return "rewritten", view.rewrites[item.id].edit
    return ("shrunk", edited[-1].edit) if edited else ("kept", None)


def item_state(view: View, item: Item) -> TurnState:
    if item.id in view.over:
        return STATES[view.over[item.id].op]
    if not item.is_added and view.is_dropped(item):
        return "dropped"
    return STATES.get(item.op, "kept")


def prompts(session: Session, turns: Sequence[int], view: View | None = None) -> dict[int, str]:
    """How each turn began, as the model would read it."""
    view, wanted = view or session.view, set(turns)
    first: dict[int, int] = {}
    for node in session.log.nodes.values():
        if node.turn in wanted and node.role == "user" and not (node.replaces or standing(view.layout.item(node.seq))):
            first[node.turn] = node.seq
            wanted.remove(node.turn)
    items = [view.edited(view.layout.item(seq)) for seq in first.values()]
    return {item.turn: message.text for item, message in zip(items, view.messages(items), strict=True)}


def opening(view: View, item: Item) -> Item:
    """The first original message of a checkpoint, whichever of its pieces is given. Any other item opens itself."""
    if not item.is_checkpoint:
        return item
    pieces = [piece for piece in view.layout.made.get(item.edit, ()) if piece.group == item.group] or [item]
    return view.layout.item(seq_range(pieces)[0])


def gists(session: Session, items: Sequence[Item]) -> list[str]:
    """A line for each item. A summary shows how it begins, and an omit or a digest how what it covers did."""
    from dsh_shears.condense.summary import unframed

    view = session.view
    items = [view.edited(opening(view, item)) if item.is_omit or item.is_digest else item for item in items]

    def gist(item: Item, entry: Entry) -> str:
        if item.is_checkpoint:
            return unframed(entry.message.text)
        return entry.message.text or ", ".join(f"{each.tool} {each.target}" for each in session.log.exchanges([entry]))

    return [excerpt(text) for text in map(gist, items, view.entries(items))]


def turns(session: Session, *, excerpts: bool = True, at: int | None = None) -> list[TurnRow]:
    """In the next request, or in the one whose answer is `at`."""
    view, measure = past_requests.measured(session, at)
    talk = [view.edited(item) for item in view.items if not (item.empty or standing(item))]
    tokens: Counter[int] = Counter()
    dropped: Counter[int] = Counter()
    for item, count in zip(talk, measure.each(talk), strict=True):
        (dropped if view.is_dropped(item) else tokens)[item.turn] += count
    own = by_turn(talk)
    began = prompts(session, list(session.log.turns), view) if excerpts else {}
    rows = []
    for number, turn in session.log.turns.items():
        state, edit = state_of(view, number, own.get(number, ()))
        text = excerpt(began.get(number, ""))
        rows.append(TurnRow(number, tokens[number], state, dropped[number], edit, turn.reason, text))
    return rows
