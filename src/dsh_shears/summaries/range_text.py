"""The text that is to replace one range, from the checks before it is paid for to the blocks that are applied."""

import os
from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from dsh_shears.condense import summary
from dsh_shears.condense.notes import Note
from dsh_shears.conversation.item import Item, Key, RangeOp
from dsh_shears.conversation.protection import extent, standing
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.words import render
from dsh_shears.replacing.replacements import Replacements
from dsh_shears.session.session import Session
from dsh_shears.summaries.model_calls import Reply
from dsh_shears.summaries.selection import Action, Range, Selection, ToolOutput
from dsh_shears.view import ranges, sources, trimming
from dsh_shears.view.measure import RECALL_TOKENS
from dsh_shears.view.trimming import note_blocks, recall_name
from dsh_shears.view.view import View

SHORTEST_SUMMARY = 50  # tokens; a range with less room than this is not worth a call


def new_id() -> str:
    return os.urandom(8).hex()


class Recipe(Struct, kw_only=True):
    """All that a range's text is made from. With the same recipe, the same text serves again."""

    action: Action
    first_turn: int
    last_turn: int
    reads: list[tuple[Key, str]]  # what the model reads of the range, each with the edit that made it so
    tool_output: ToolOutput
    instruction: str
    model: str = ""  # as it was picked


class RangeText(Struct, kw_only=True):
    """This is stored, so a field may be added but not changed. Its texts are originals, with no stand-in put in."""

    id: str = field(default_factory=new_id)
    key: str  # of its range in the preview
    rows: list[str]  # the panel's rows that were ticked for it
    recipe: Recipe
    groups: list[Key]  # what it covers
    tokens: int  # of the range when it was made
    calls: int = 0  # that its summary takes
    replies: list[Reply] = []
    text: str = ""  # empty until every call has been answered
    edited: bool = False
    loses_story: bool = False  # it is a digest that keeps only part of a story
    kept_output: str = ""
    given_notes: list[Note] = []  # carried from earlier checkpoints, or put on rows
    notes: list[Note] = []  # the same, with the changes made in the preview

    @property
    def own_notes(self) -> list[Note]:
        return [note for note in self.notes if note not in self.given_notes]

    @property
    def precious(self) -> bool:
        """Whether somebody typed or paid for it."""
        return bool(self.replies or self.edited or self.own_notes)

    @property
    def op(self) -> RangeOp:
        """A later digest is made afresh from the originals. So a digest that the user edited counts as a summary."""
        action = self.recipe.action
        return "omit" if action == "omit" else "trim" if action == "digest" and not self.edited else "summarize"

    def overlaps(self, other: Self) -> bool:
        mine, theirs = self.recipe, other.recipe
        if mine.first_turn == mine.last_turn == theirs.first_turn == theirs.last_turn:
            return not set(self.groups).isdisjoint(other.groups)  # they may be different steps
        return mine.first_turn <= theirs.last_turn and theirs.first_turn <= mine.last_turn

    def items(self, session: Session) -> list[Item] | None:
        """What it covers; None if the model no longer reads there what it was made from, or that is now protected."""
        groups, reasons = set(self.groups), session.cached(_protected)
        items = [item for item in session.view.items if item.group in groups and item.key not in reasons]
        same = {item.group for item in items} == groups and _reads(session.view, items) == self.recipe.reads
        return items if same else None

    def blocks(self, view: View) -> list[str]:
        return [self.text, *filter(None, [self.kept_output]), *note_blocks(view, self.notes)]

    def tokens_after(self, session: Session) -> int:
        return sum(session.measure.text(session.view.text(block)) for block in self.blocks(session.view))

    def framed(self, view: View, parts: list[str]) -> str:
        first, last = self.recipe.first_turn, self.recipe.last_turn
        return summary.frame(summary.join(parts, view.language), first, last, view.language, recall_name(view))


class Job(Struct):
    """A range's text, with the work that it still needs."""

    result: RangeText
    items: list[Item]
    replacements: Replacements  # that its prompts were made with
    prompts: list[summary.SummaryPrompt] = []  # the calls that are not yet paid for
    source: RangeText | None = None  # the earlier text, or the earlier replies, that it reuses


def _protected(session: Session) -> dict[Key, str]:
    return ranges.protection(session.view, session.measure)


def _reads(view: View, items: list[Item]) -> list[tuple[Key, str]]:
    return [(item.group, item.edit or item.op) for item in view.read(items) if not standing(item)]


def plan(session: Session, selection: Selection, each: Range, earlier: list[RangeText], window: int | None) -> Job:
    """Calls no model. It reuses the first of `earlier` with the same recipe, and refuses what cannot shrink."""
    view = session.view
    first, last = extent(each.items)
    recipe = Recipe(
        action=each.action,
        first_turn=first,
        last_turn=last,
        reads=_reads(view, each.items),
        tool_output="summarize" if each.action == "omit" else selection.tool_output,
        instruction=selection.instruction.strip() if each.action == "summarize" else "",
        model=selection.model or "" if each.action == "summarize" else "",
    )
    new = RangeText(
        key=each.key,
        rows=each.rows,
        recipe=recipe,
        groups=list(dict.fromkeys(item.group for item in each.items)),
        tokens=session.measure.tokens(view.read(each.items)),
        given_notes=each.notes,
        notes=each.notes,
    )
    job = Job(new, each.items, view.replacements)
    if each.action != "omit":
        job.prompts = _prepare(session, new, each.items, window)
        new.calls = len(job.prompts)
    job.source = next(
        (old for old in earlier if old.recipe == recipe and old.precious and (old.text or old.calls == new.calls)), None
    )
    if old := job.source:
        removed = [note for note in old.given_notes if note not in old.notes]
        new.notes = list(dict.fromkeys([*(note for note in each.notes if note not in removed), *old.own_notes]))
        new.text, new.edited, new.replies = old.text, old.edited, list(old.replies)
        job.prompts = [] if old.text else job.prompts[len(old.replies) :]
    return job


def _prepare(session: Session, new: RangeText, items: list[Item], window: int | None) -> list[summary.SummaryPrompt]:
    """Set the kept output, and plan the calls. Refuses if the shortest text that we could get would save nothing."""
    view, recipe = session.view, new.recipe
    entries = sources.for_summary(view, items)
    if not entries:
        raise ShearsError("nothing-to-do", "unread", turns=ranges.describe(items))
    if recipe.tool_output == "keep":
        new.kept_output = trimming.kept_output(view, items)
    prompts = []
    least = new.tokens_after(session)
    if recipe.action == "summarize":
        prompts = summary.plan_calls(
            entries, instruction=view.text(recipe.instruction), tool_output=recipe.tool_output, window=window
        )
        brings_recall = view.settings.recall == "auto" and not view.offers_recall
        least += session.measure.text(new.framed(view, [""])) + SHORTEST_SUMMARY + RECALL_TOKENS * brings_recall
    if least >= new.tokens or (recipe.action == "summarize" and not prompts):
        raise ShearsError(
            "not-smaller", "verbatim" if new.kept_output else "range", turns=ranges.describe(items), n=new.tokens
        )
    return prompts


def finish(session: Session, job: Job) -> RangeText:
    """Write the text, once every call has been answered."""
    view, new = session.view, job.result
    if new.text:
        return new
    if new.recipe.action == "omit":
        return replace(new, text=render(view.language, "model.omitted"))
    if new.recipe.action == "digest":
        made = trimming.default_digest(view, job.items, tool_output=new.recipe.tool_output == "summarize")
        new = replace(new, text=made.text, loses_story=made.loses_story)
    else:
        new = replace(new, text=new.framed(view, [reply.text for reply in new.replies]))
    if new.text and new.tokens_after(session) < new.tokens:
        return new
    if new.replies:
        raise ShearsError("summary-larger", turns=ranges.describe(job.items))
    raise ShearsError("not-smaller", "range", turns=ranges.describe(job.items), n=new.tokens)
