"""The model's way back to folded history. It sees the edited history, and nothing that the user took away."""

from contextlib import nullcontext, suppress
from itertools import zip_longest
from typing import Annotated

import msgspec

from dsh_shears.condense.transcript import transcript
from dsh_shears.conversation.search import one_line
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.words import render
from dsh_shears.reports.ranked import ranked, readable
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace
from dsh_shears.view.recalled import revision_line
from dsh_shears.view.unlocked import Unlocked

PAGE_CHARS = 8_000
PAGE_HITS = 10
MAX_HITS = 50


class Arguments(msgspec.Struct, forbid_unknown_fields=True):
    query: Annotated[str, msgspec.Meta(max_length=500)] | None = None
    turn: Annotated[int, msgspec.Meta(ge=1)] | None = None
    seq: Annotated[int, msgspec.Meta(ge=0)] | None = None
    session: str = ""
    page: Annotated[int, msgspec.Meta(ge=1)] | None = None


class Recalled(msgspec.Struct):
    turn: int
    seq: int
    excerpt: str  # the passage that matched
    role: str


def passages(
    session: Session, query: str, *, limit: int, folded_only: bool = False, unlocked: Unlocked = nullcontext
) -> list[Recalled]:
    """Best first, one for each message."""
    return [
        Recalled(turn=item.turn, seq=each.seq, excerpt=one_line(each.text, each.start, each.end), role=item.role)
        for item, each in ranked(session, query, limit=limit, folded_only=folded_only, unlocked=unlocked)
    ]


def _earlier(workspace: Workspace, session: Session) -> dict[str, Session]:
    """The sessions that it was handed off from, as far as they still exist."""
    found = {}
    for name in session.view.effects.earlier_sessions:
        with suppress(ShearsError):
            found[name] = workspace.by_id(name)
    return found


def _hits(session: Session, query: str, unlocked: Unlocked, *, earlier: bool) -> list[str]:
    label = f"session {session.id}, " * earlier
    return [
        f"{label}turn {hit.turn}, seq {hit.seq}, {hit.role}: {msgspec.json.encode(hit.excerpt).decode()}"
        for hit in passages(session, query, limit=MAX_HITS, folded_only=not earlier, unlocked=unlocked)
    ]


def recall(workspace: Workspace, session: Session, asked: Arguments, unlocked: Unlocked = nullcontext) -> str:
    """The tool's answer."""
    if sum(value is not None for value in (asked.query, asked.turn, asked.seq)) != 1:
        raise ShearsError("invalid-body", "recall-one")
    language, earlier = session.view.language, _earlier(workspace, session)
    if asked.session and asked.session not in earlier:
        raise ShearsError("target-not-found", "recall-session", session=asked.session)
    source = earlier.get(asked.session, session)

    if asked.query is not None:
        searched = [source] if asked.session else [session, *earlier.values()]
        found = [_hits(each, asked.query, unlocked, earlier=each is not session) for each in searched]
        hits = [hit for alike in zip_longest(*found) for hit in alike if hit][:MAX_HITS]
        pages = ["\n".join(hits[at : at + PAGE_HITS]) for at in range(0, len(hits), PAGE_HITS)]
        if not pages:
            return render(language, "recall.nothing")
        heading, quoted = render(language, "recall.matches"), [each for each in searched if each is not session]
    else:
        items = [item for seq, item in source.cached(readable).items() if item.turn == asked.turn or seq == asked.seq]
        if not items:
            raise ShearsError("target-not-found", "recall")
        text = transcript(source.view.entries(items))
        pages = [text[at : at + PAGE_CHARS] for at in range(0, len(text), PAGE_CHARS)] or [""]
        heading, quoted = render(language, "recall.messages"), [source] * (source is not session)
    page = asked.page or 1
    if page > len(pages):
        raise ShearsError("invalid-range", "recall-page", page=page, last=len(pages))
    more = [render(language, "recall.more", page=page, last=len(pages), next=page + 1)] if page < len(pages) else []
    return "\n".join([heading, *(revision_line(each.id, each.revision) for each in quoted), pages[page - 1], *more])
