"""The cheapest savings: those that lose least, ranked by what they free for the cache that they cost."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from dsh_shears.edits.drop import DropRequest
from dsh_shears.edits.shrink import Shrink
from dsh_shears.locale.errors import ShearsError
from dsh_shears.reports import comparing
from dsh_shears.reports.turns import excerpt, prompts, turns
from dsh_shears.session.editing import price
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.removal_warnings import successful_work
from dsh_shears.session.session import Session
from dsh_shears.view.trimming import Stub, Trimmer, with_stubs
from dsh_shears.view.view import View

HUGE = 4_000  # tokens
EACH_KIND = 3
MOST_COLD = 20  # tokens that may go cold for each one freed, where the saving buys only room
READ_ONLY = ("read", "search", "poll", "todos", "skill")  # a command may have changed anything

Reason = Literal["huge-result", "stale-reads", "old-output", "aborted-turn", "asked-twice"]


class Suggestion(Struct):
    """One cheap saving. POST `body` to `route`, with `dry` to preview it."""

    kind: Reason
    turns: list[int]
    subject: str  # a path, a command or the question
    outcome: Outcome
    route: str
    body: dict[str, object]


def _shrinks(session: Session) -> Iterator[tuple[Reason, str, list[Stub]]]:
    """Each with its subject."""
    view = session.view
    stubs = {stub.item.origin: stub for stub in Trimmer(view, session.measure).stubs()}
    made = session.log.exchanges(view.entries([item for item in view.shown if item.calls or item.role == "tool"]))
    answered = [(each, stubs[each.result.seq]) for each in made if each.result and each.result.seq in stubs]
    for each, stub in sorted(answered, key=lambda pair: -pair[1].saving)[:EACH_KIND]:
        if stub.saving >= HUGE:
            yield "huge-result", f"{each.tool} {each.target}", [stub]
    changed = {each.target: each.seq for each in made if each.kind == "change" and not each.failed}
    stale = [(each, stub) for each, stub in answered if each.kind == "read" and changed.get(each.target, 0) > each.seq]
    if stale:
        yield "stale-reads", ", ".join(dict.fromkeys(each.target for each, _ in stale)), [stub for _, stub in stale]
    if len(stubs) > max(1, len(stale)):
        yield "old-output", "", list(stubs.values())


def _drops(session: Session) -> Iterator[tuple[Reason, str, list[int]]]:
    """Turns that changed nothing, and whose question a complete turn also has. The first of each list can go."""
    view = session.view
    rows = {row.turn: row for row in turns(session, excerpts=False) if row.tokens and row.turn not in view.covering}
    asked = prompts(session, list(rows))
    found: dict[int, int] = {}  # a turn that can go -> the one that stays
    for earlier, later in comparing.repeated(session, asked):
        stays = found.get(later, later)
        if rows[stays].ending == "completed":
            found[earlier] = stays
        elif rows[earlier].ending == "completed":
            found |= {turn: earlier for turn in (stays, later) if rows[turn].ending == "aborted"}
    spare = [turn for turn in sorted(found, key=lambda turn: -rows[turn].tokens) if _leaves_no_trace(view, turn)]
    for turn in [turn for turn in spare if rows[turn].ending == "aborted"][:EACH_KIND]:
        yield "aborted-turn", asked[turn], [turn]
    for turn in [turn for turn in spare if rows[turn].ending != "aborted"][:EACH_KIND]:
        yield "asked-twice", asked[turn], [turn, found[turn]]


def _leaves_no_trace(view: View, turn: int) -> bool:
    """Whether the turn holds no more of the user's words than its first prompt, and only looked at things."""
    items = [item for item in view.shown if item.turn == turn and not item.is_added]
    work = successful_work(view, items)
    return sum(item.is_prompt for item in items) <= 1 and all(each.kind in READ_ONLY for each in work)


def _cheap(outcome: Outcome) -> bool:
    cache = outcome.cache
    return cache.buys == "money" or cache.cold_tokens <= MOST_COLD * (outcome.tokens_before - outcome.tokens_after)


def suggestions(session: Session) -> list[Suggestion]:
    found = []
    for kind, subject, stubs in _shrinks(session):
        with suppress(ShearsError):
            cut = with_stubs(stubs)
            outcome = price(session, Shrink().over(cut.plan, cut.items))
            numbers = sorted({stub.item.turn for stub in stubs})
            body: dict[str, object] = {} if kind == "old-output" else {"seqs": [stub.item.origin for stub in stubs]}
            found.append(Suggestion(kind, numbers, excerpt(subject), outcome, "shrink", body))
    for reason, subject, numbers in _drops(session):
        with suppress(ShearsError):
            outcome = price(session, DropRequest(first=numbers[0]).plan(session.now))
            found.append(Suggestion(reason, numbers, excerpt(subject), outcome, "drop", {"turns": numbers[:1]}))
    return sorted(
        (each for each in found if _cheap(each.outcome)),
        key=lambda s: (s.outcome.cache.payback_requests or 0, s.outcome.tokens_after - s.outcome.tokens_before),
    )
