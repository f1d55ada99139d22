"""Retry: ask the latest question again, as it was or in other words, and choose which attempt the model reads."""

from collections.abc import Callable
from typing import Annotated, Self
from uuid import uuid4

from msgspec.structs import replace

from dsh_shears.conversation.entry import CHECKPOINT
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.protection import standing
from dsh_shears.conversation.turns import ALL_TURNS, TurnRange
from dsh_shears.edits.edit import Cautions, Change, Edit, Fork, Request, Snapshot, Status, active_unless, logged
from dsh_shears.edits.summarize import without_folds
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.params.declare import Arg
from dsh_shears.view import ranges
from dsh_shears.view.attempts import Question
from dsh_shears.view.effects import AttemptChoice, Effects
from dsh_shears.view.lookup import current
from dsh_shears.view.overlay import Send, sends
from dsh_shears.view.plan import Plan
from dsh_shears.view.view import View

GAP = "\n\n"  # between a prompt and an instruction
NO_ATTEMPT = 0


class AttemptEdit(Edit, frozen=True, kw_only=True):
    LAPSES_AS = "retries"

    first: int  # the turn of the question's first attempt
    turn: int  # the attempt that the model is to read

    def status(self, now: Snapshot) -> Status:
        view = now.view
        question = view.questions.get(self.first)
        if not (question and any(choice.edit == self.id for choice in question.choices)):
            return Status("never-applied")
        *earlier, last = question.choices
        if last.edit != self.id:
            return Status("superseded", last.edit)
        swapped = (self.turn, earlier[-1].turn if earlier else self.first)
        return active_unless(next((view.covering[turn].edit for turn in swapped if turn in view.covering), None))

    def _inherited(self, fork: Fork, copy: Self | None) -> Self | None:
        """A fork that lacks the chosen attempt reads another, which later checkpoints of the parent say nothing of."""
        fork.diverged = fork.diverged - {self.first} if copy else fork.diverged | {self.first}
        return copy

    def recalled_turns(self, plan_of: Callable[[str], Plan]) -> TurnRange:
        return self.first, ALL_TURNS[1]

    def rules(self, effects: Effects) -> list[TurnRange]:
        return [] if self.id in effects.undone else [(self.first, max(self.first, self.turn))]


class Choose(AttemptEdit, frozen=True, kw_only=True, tag="choose"):
    def affect(self, effects: Effects) -> None:
        effects.choices.append(AttemptChoice(edit=self.id, first=self.first, turn=self.turn))
        effects.dropped.pop(self.turn, None)

    def inherit(self, fork: Fork) -> Self | None:
        return self._inherited(fork, self if self.turn <= fork.turn else None)

    def again(self, now: Snapshot, then: View) -> Change:
        return ChooseRequest(turn=self.turn).plan(now)

    def subject(self) -> Phrase:
        return phrase("subject.attempt", turn=self.turn)

    def extent(self) -> TurnRange:
        return self.turn, self.turn

    def originals(self, view: View) -> list[Item]:
        return logged(view, turns=[self.turn])


class Retry(AttemptEdit, frozen=True, kw_only=True, tag="retry"):
    of: int  # the attempt whose prompt is sent again
    prompt: str  # the id that the new prompt gets
    text: str = ""  # in the place of the old prompt's
    instruction: str = ""

    def affect(self, effects: Effects) -> None:
        effects.choices.append(
            AttemptChoice(edit=self.id, first=self.first, turn=self.turn, prompt=self.prompt, at=self.at)
        )

    def affect_undone(self, effects: Effects) -> None:
        """Its attempt is still in the log, and still one of several."""
        self.affect(effects)

    def inherit(self, fork: Fork) -> Self | None:
        """A subagent that the new attempt starts gets the history before it, and must not read the old attempt."""
        if self.prompt in fork.messages:
            return self._inherited(fork, self)
        delegated = fork.view.log.header.origin == "subagent" and self.of <= fork.turn < self.turn
        return self._inherited(fork, replace(self, turn=NO_ATTEMPT, prompt="") if delegated else None)

    def again(self, now: Snapshot, then: View) -> Change:
        """It goes back to the answer that was given, and asks nothing."""
        question = now.view.questions.get(self.first)
        if question and self.turn in question.turns:
            return ChooseRequest(turn=self.turn).plan(now)
        return Change("retry", self.subject(), None)

    def subject(self) -> Phrase:
        return phrase("subject.retry", turn=self.of)

    def extent(self) -> TurnRange:
        return self.of, self.of

    def words(self, view: View) -> str:
        return view.text(GAP.join(filter(None, (self.text, self.instruction))))

    def originals(self, view: View) -> list[Item]:
        return logged(view, turns=[self.of])


def check(now: Snapshot, after: View, change: Change) -> Cautions:
    """A checkpoint holds the attempt that was chosen when it was made, and a running turn needs its own prompt."""
    before = now.view
    for first in before.questions.keys() | after.questions.keys():
        swapped = {view.questions[first].chosen if first in view.questions else first for view in (before, after)}
        if len(swapped) > 1:
            if now.answering in swapped:
                raise ShearsError("busy", "answering", turn=now.answering)
            if change.edit:  # else it is an import, whose merge has brought choices and checkpoints into line
                ranges.require_uncovered(after, sorted(swapped))
    return {}


def retry_in(edit: Edit | None) -> Retry:
    """The entry that a `RetryRequest` planned or recorded."""
    assert isinstance(edit, Retry)
    return edit


def latest_question(view: View) -> Question | None:
    """The last turn in which anything was said, with the other attempts at it."""
    nodes = (node for node in reversed(view.log.nodes.values()) if not node.replaces)
    last = next((node.turn for node in nodes if not standing(view.layout.item(node.seq))), 0)
    return view.attempts.get(last, Question([last], asked=last)) if last else None


def prompts_of(view: View, turn: int) -> list[Item]:
    return [item for item in logged(view, turns=[turn]) if item.is_prompt]


def _read_of(view: View, question: Question) -> list[Item]:
    return [item for item in view.shown if item.turn == question.chosen and not (item.is_added or standing(item))]


class RetryRequest(Request, frozen=True, kw_only=True):
    """It only plans the edit. `server/resend.py` has the host send the prompt."""

    COMMAND = "retry"
    AUDITED = False  # the editor previews as the user types

    turn: int | None = None  # an attempt at the latest question; by default the one that the user last wanted
    text: str | None = None
    instruction: Annotated[str, Arg(unnamed="in-slash", prose=True)] = ""
    anyway: bool = False  # though the turn changed files, or began work that goes on

    def plan(self, now: Snapshot) -> Change:
        view = now.view
        if now.answering is not None:
            raise ShearsError("busy", "answering", turn=now.answering)
        if (question := latest_question(view)) is None:
            raise ShearsError("nothing-to-do", "retry")
        turn = question.asked if self.turn is None else self.turn
        if turn not in question.turns:
            raise ShearsError("invalid-target", "not-latest", turn=turn, latest=question.turns[-1])
        if view.log.header.origin == "subagent" or not (prompts := prompts_of(view, turn)):
            raise ShearsError("invalid-target", "no-prompt", turn=turn)
        view, undos = without_folds(now, [question.chosen])
        ranges.require_uncovered(view, [turn])
        if self.text is not None and not self.text.strip():
            raise ShearsError("invalid-text", "resend")
        if (chars := len(self.text or "") + len(self.instruction)) > view.settings.max_chars:
            raise ShearsError("text-too-large", chars=chars, limit=view.settings.max_chars)

        edit = Retry(
            first=question.turns[0],
            turn=max(view.log.turns) + 1,
            of=turn,
            prompt=str(uuid4()),
            text=view.to_store(self.text, current(view, prompts[0])) if self.text else "",
            instruction=self.instruction.strip(),
        )
        change = Change("retry", edit.subject(), edit, removed=_read_of(view, question), undos=undos, calls_model=True)
        change.stops_work = question.turns  # of every attempt, not only of the one that was read
        if any(item.nature == "report" for item in change.removed):
            change.cautions["news-lost"] = phrase("caution.news-lost")
        if prompts[1:]:
            change.cautions["not-resent"] = phrase("caution.not-resent", n=len(prompts) - 1)
        return change


def message_to_send(now: Snapshot, retry: Retry) -> Send:
    """The prompt with its rewrite, images and files. An instruction replaces the one before it.

    It is logged in its original wording, and replacements apply to it as to any other prompt.
    """
    view = now.view
    item = view.unreplaced(view.edited(prompts_of(view, retry.of)[0]))
    if retry.text or retry.instruction:
        text = retry.text or view.original(item)
        for earlier in now.edits.values() if retry.instruction else ():
            if isinstance(earlier, Retry) and earlier.first == retry.first and earlier.instruction:
                text = (GAP + text).removesuffix(GAP + earlier.instruction).removeprefix(GAP)
        item = replace(item, op="rewrite", blocks=(GAP.join(filter(None, (text, retry.instruction))),))
    return replace(sends(view.log, [item])[0], id=retry.prompt)


def background_to_send(view: View, retry: Retry) -> list[Send]:
    """What a hand-off put before its first prompt. It belongs to that turn, so each attempt needs a copy."""
    items = [item for item in logged(view, turns=[retry.of]) if item.nature == CHECKPOINT]
    return [replace(send, id=str(uuid4())) for send in sends(view.log, items)]


class ChooseRequest(Request, frozen=True, kw_only=True):
    COMMAND = "attempts"

    turn: Annotated[int, Arg("TURN", flag="choose", unnamed="in-slash", parser="count")]

    def plan(self, now: Snapshot) -> Change:
        view = now.view
        ranges.check_turns(view, self.turn, None)
        if (question := view.attempts.get(self.turn)) is None:
            raise ShearsError("invalid-target", "no-attempt", turn=self.turn)
        view, undos = without_folds(now, {question.chosen} - {self.turn})
        ranges.require_uncovered(view, [self.turn])
        edit = Choose(first=question.turns[0], turn=self.turn)
        if self.turn not in view.dropped:
            return Change("choose", edit.subject(), None)
        change = Change("choose", edit.subject(), edit, removed=_read_of(view, question), undos=undos)
        if change.removed and any(item.turn > question.turns[-1] and item.role == "assistant" for item in view.shown):
            change.cautions["went-on"] = phrase("caution.went-on")
        return change
