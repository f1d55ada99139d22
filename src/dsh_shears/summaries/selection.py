"""What the rows ticked in the panel stand for: ranges to replace, or whole turns to drop."""

from collections.abc import Callable, Collection
from typing import Literal

from msgspec import Struct

from dsh_shears.condense import notes as note_text
from dsh_shears.condense.notes import Note
from dsh_shears.conversation.item import Item, Key
from dsh_shears.conversation.protection import standing
from dsh_shears.conversation.turns import name_turns, turn_ranges
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase
from dsh_shears.params.declare import Params
from dsh_shears.reports.overview import Group, group_parts, groups, step_parts
from dsh_shears.reports.turns import by_turn
from dsh_shears.session.session import Session
from dsh_shears.view import ranges, sources
from dsh_shears.view.trimming import note_blocks

Action = Literal["summarize", "digest", "omit"]
ToolOutput = Literal["summarize", "keep", "omit"]


class RowAction(Struct, forbid_unknown_fields=True):
    key: str
    action: Action


class GroupNote(Struct, forbid_unknown_fields=True):
    """A note on a selected group, or on a range of a preview (`key` is then the range's)."""

    key: str
    kind: Literal["decision", "rejected", "risk", "next", "fact"]
    text: str
    seq: int | None = None


class Selection(Params, frozen=True, kw_only=True):
    choices: list[RowAction]
    notes: list[GroupNote] = []
    tool_output: ToolOutput = "summarize"
    instruction: str = ""
    model: str | None = None  # that writes the summaries, as provider/model


class WholeTurns(Struct, kw_only=True):
    turns: list[int]
    name: Phrase
    keys: list[str]  # the ticked rows that make them up


class DropChoices(Struct, kw_only=True):
    """What Drop and Undrop would take of the ticked rows."""

    drop: WholeTurns | None
    undrop: WholeTurns | None


class Range(Struct):
    """Neighbouring rows with one action."""

    key: str
    action: Action
    items: list[Item]
    notes: list[Note] = []
    rows: list[str] = []  # the keys of the choices that it is made of


def _parts(session: Session, keys: Collection[str]) -> dict[str, list[Item]]:
    """The items of each row. Steps are listed only if one is asked for."""
    parts = group_parts(session.view)
    if not parts.keys() >= set(keys):
        for turn, own in by_turn(session.view.items).items():
            parts |= step_parts(turn, own)
    return parts


def make_note(session: Session, note: GroupNote, default_seq: int) -> Note:
    if note.seq is not None and note.seq >= 0 and note.seq not in session.log.nodes:
        raise ShearsError("invalid-note", "source", seq=note.seq)
    seq = default_seq if note.seq is None else note.seq
    return Note(note.kind, session.view.to_store(note.text), seq if seq >= 0 else None, session.id)


def check_notes(session: Session, each: Range) -> None:
    if not each.notes:
        return
    if each.action == "omit":
        raise ShearsError("invalid-note", "omitted", turns=ranges.describe(each.items))
    note_text.check(each.notes)
    view, measure = session.view, session.measure
    if measure.text("".join(note_blocks(view, each.notes))) >= measure.tokens(view.read(each.items)):
        raise ShearsError("notes-exceed-range", turns=ranges.describe(each.items), key=each.key)


def to_ranges(session: Session, selection: Selection) -> list[Range]:
    view = session.view
    keys = dict.fromkeys([*(each.key for each in selection.choices), *(each.key for each in selection.notes)])
    parts = _parts(session, keys)
    if gone := [key for key in keys if key not in parts]:
        raise ShearsError("changed", "rows", n=len(gone), keys=gone)
    reasons = ranges.protection(view, session.measure)
    actions: dict[Key, Action] = {}
    for choice in sorted(selection.choices, key=lambda choice: -len(parts[choice.key])):  # a step overrides its turn
        actions |= {item.key: choice.action for item in ranges.free(parts[choice.key], reasons)}

    found: list[Range] = []
    range_of: dict[Key, Range] = {}
    current: Range | None = None
    for item in view.items:
        action = actions.get(item.key)
        if item.group in range_of:
            current = range_of[item.group]
        elif action and not (current and current.action == action):
            found.append(current := Range(f"r{len(found)}", action, []))
        elif item.key in reasons or (standing(item) and not current):
            continue
        elif not (action or standing(item)):
            current = None
        if current:
            current.items.append(item)
            range_of[item.group] = current
    if not found:
        raise ShearsError("nothing-to-do", "unselected")

    for each in found:
        each.notes = [] if each.action == "omit" else sources.carried_notes(view, each.items)
    range_of_row = {
        key: next((range_of[item.group] for item in parts[key] if item.group in range_of), None) for key in keys
    }
    for key, its_range in range_of_row.items():
        if its_range:
            its_range.rows.append(key)
    for note in selection.notes:
        its_range = range_of_row[note.key]
        if its_range is None:
            raise ShearsError("invalid-note", "unselected", key=note.key)
        its_range.notes.append(make_note(session, note, parts[note.key][0].origin))
    for each in found:
        check_notes(session, each)
    return found


def drop_choices(session: Session, keys: list[str]) -> DropChoices:
    """Drop and undrop take whole turns: those ticked as one row, and those with every step ticked."""
    parts = _parts(session, keys)
    ticked = {item.key: key for key in keys for item in parts.get(key, ())}
    rows = [
        row
        for row in session.cached(groups)
        if row.kind == "turn" and all(item.key in ticked for item in parts[row.key])
    ]

    def whole_turns(wanted: Callable[[Group], bool]) -> WholeTurns | None:
        chosen = list(filter(wanted, rows))
        turns = [row.first_turn for row in chosen]
        used = dict.fromkeys(ticked[item.key] for row in chosen for item in parts[row.key])
        return WholeTurns(turns=turns, name=name_turns(turn_ranges(turns)), keys=list(used)) if turns else None

    return DropChoices(
        drop=whole_turns(lambda row: row.droppable and row.state != "dropped"),
        undrop=whole_turns(lambda row: row.state == "dropped"),
    )
