"""The panel's picture of a session: its groups and its topics, and the state that views poll."""

from collections.abc import Sequence
from typing import Literal
from zlib import crc32

from msgspec import Struct

from dsh_shears.conversation.item import Item, Key
from dsh_shears.conversation.protection import extent, standing, steps
from dsh_shears.conversation.turns import turn_ranges
from dsh_shears.edits.replace import last_replacement
from dsh_shears.edits.rewrite import changes
from dsh_shears.reports.attempts import Attempts, questions, retryable
from dsh_shears.reports.context import ContextReport, context
from dsh_shears.reports.reminders import reminded_turns
from dsh_shears.reports.turns import STATES, TurnState, by_turn, gists, opening, own_state, state_of
from dsh_shears.session.session import Session
from dsh_shears.view import ranges
from dsh_shears.view.topics import topics_of
from dsh_shears.view.view import View


class Group(Struct):
    """A row of the panel: what is left of a turn, one of its steps, or a checkpoint with the turns that it covers."""

    key: str  # names it in a selection
    kind: Literal["turn", "step", "checkpoint"]
    first_turn: int
    last_turn: int
    step: int | None  # of a checkpoint too, if it begins in the middle of its only turn
    steps: int  # of a turn; more than one means that it opens
    seq: int  # of its first message: the default source event of a note
    tokens: int
    dropped_tokens: int
    state: TurnState
    edit: str | None  # what Undo on this row undoes
    pending: bool
    ending: str
    excerpt: str
    reasoning: bool
    image: bool
    protected: str | None  # why no range edit may take it: latest-turn, unfinished-tools or instructions
    droppable: bool


class Overview(Struct):
    revision: str
    title: str
    busy: bool
    context: ContextReport
    groups: list[Group]


class TopicRow(Struct):
    first_turn: int
    last_turn: int
    label: str
    tokens: int
    keys: list[str]  # of its rows


class HiddenTurns(Struct):
    """Turns that the model no longer reads."""

    first_turn: int
    last_turn: int
    state: TurnState
    edit: str


class State(Struct):
    """What the header button and the chat poll. Cheap while `revision` stays the same."""

    revision: str
    busy: bool
    tokens: int
    window: int | None
    marks: list[HiddenTurns]
    rewritten: dict[str, tuple[int, int]]  # message id -> turn, version
    pinned: dict[str, str]  # message id -> pin id
    reminded: list[int]  # the turns whose prompt got a reminder
    last_replacement: int  # grows with each new one; 0 if none is in force
    attempts: list[Attempts]
    retryable: dict[int, list[str]]  # for each attempt at the latest question, the ids of its prompt and its answers
    enabled: bool
    rewrite_in_context: bool
    transcript_card: bool


def step_parts(turn: int, own: Sequence[Item]) -> dict[str, list[Item]]:
    return {f"t{turn}s{part[0].step}": part for part in steps(own)}


def group_parts(view: View) -> dict[str, list[Item]]:
    """The items of each row, in order. Instructions belong to no row."""
    parts: dict[str, list[Item]] = {}
    for item in view.items:
        if not standing(item):
            parts.setdefault(f"k{item.group}" if item.is_checkpoint else f"t{item.turn}", []).append(item)
    return parts


def _first_step(view: View, lead: Item) -> int | None:
    """Where a checkpoint begins, unless that is with its turn's prompt."""
    first = opening(view, lead)
    return first.step if lead.is_checkpoint and not first.is_prompt else None


def _groups(session: Session, parts: dict[str, list[Item]], kind: Literal["turn", "step"]) -> list[Group]:
    view = session.view
    reasons = ranges.protection(view, session.measure)
    items = [view.edited(item) for part in parts.values() for item in part if not item.empty]
    sizes: dict[Key, tuple[int, ...]] = dict(zip((i.key for i in items), session.measure.parts(items), strict=True))
    leads = [view.edited(next((i for i in part if not i.empty), part[0])) for part in parts.values()]
    rows = []
    for (key, part), lead, gist in zip(parts.items(), leads, gists(session, leads), strict=True):
        measured = [sizes[item.key] for item in part if item.key in sizes]
        tokens = sum(round(sum(size) * session.measure.scale) for size in measured)
        dropped = view.is_dropped(lead)
        if lead.is_checkpoint:
            state, edit = STATES[lead.op], lead.edit or None
        elif kind == "step" and not dropped:
            state, edit = own_state(view, part)
        else:
            state, edit = state_of(view, lead.turn, part)
        first, last = extent(part)
        rows.append(
            Group(
                key=key,
                kind="checkpoint" if lead.is_checkpoint else kind,
                first_turn=first,
                last_turn=last,
                step=lead.step if kind == "step" else _first_step(view, lead) if first == last else None,
                steps=1 if lead.is_checkpoint else len({item.step for item in part}),
                seq=lead.origin,
                tokens=0 if dropped else tokens,
                dropped_tokens=tokens if dropped else 0,
                state=state,
                edit=edit,
                pending=edit in view.pending,
                ending="" if lead.is_checkpoint else view.log.turns[lead.turn].reason,
                excerpt=gist,
                reasoning=any(size[1] for size in measured),
                image=any(size[3] for size in measured),
                protected=reasons[part[-1].key] if all(item.key in reasons for item in part) else None,
                droppable=kind == "turn" and lead.turn not in view.covering and lead.turn != session.answering,
            )
        )
    return rows


def groups(session: Session) -> list[Group]:
    return _groups(session, group_parts(session.view), "turn")


def turn_steps(session: Session, turn: int) -> list[Group]:
    ranges.check_turns(session.view, turn, None)
    return _groups(session, step_parts(turn, by_turn(session.view.items).get(turn, [])), "step")


def revision(session: Session) -> str:
    return f"{crc32(repr((session.history_state, session.log.open_turn, session.running)).encode()):08x}"


def overview(session: Session) -> Overview:
    return Overview(
        revision=revision(session),
        title=session.view.title,
        busy=bool(session.running),
        context=context(session),
        groups=session.cached(groups),
    )


def state(session: Session) -> State:
    view, settings = session.view, session.workspace.settings
    own = by_turn(view.items)
    marked: dict[tuple[TurnState, str | None], list[int]] = {}
    for turn in view.covering.keys() | view.dropped.keys():
        marked.setdefault(state_of(view, turn, own.get(turn, ())), []).append(turn)
    marks = [
        HiddenTurns(*span, found, edit or "") for (found, edit), own in marked.items() for span in turn_ranges(own)
    ]
    return State(
        revision=revision(session),
        busy=bool(session.running),
        tokens=session.measure.total(view),
        window=session.log.window,
        marks=sorted(marks, key=lambda mark: mark.first_turn),
        rewritten={name: (edit.turn, len(changes(session.now, name))) for name, edit in view.rewrites.items()},
        pinned={pin.source[1]: name for name, pin in view.pins.items() if pin.source},
        reminded=reminded_turns(view),
        last_replacement=last_replacement(session.now),
        attempts=questions(view),
        retryable=retryable(view) if session.answering is None else {},
        enabled=settings.enabled,
        rewrite_in_context=settings.rewrite_in_context,
        transcript_card=settings.transcript_card,
    )


def topics(session: Session) -> list[TopicRow]:
    rows, found = session.cached(groups), []
    for topic in topics_of(session.view):
        own = [row for row in rows if topic.first <= row.first_turn and row.last_turn <= topic.last]
        found.append(
            TopicRow(
                first_turn=topic.first,
                last_turn=topic.last,
                label=topic.label,
                tokens=sum(row.tokens for row in own),
                keys=[row.key for row in own],
            )
        )
    return found
