"""Turns that asked one question again and again, and the one among them that the model reads.

An edit says which attempt is wanted, and the log says whether it was ever made and answered. Every other attempt counts
as dropped, whatever else the history holds, so the model never reads two.
"""

from typing import Literal

from msgspec import Struct

from dsh_shears.conversation.entry import PROMPT
from dsh_shears.conversation.transcript import Transcript
from dsh_shears.view.effects import AttemptChoice, Edits, Effects
from dsh_shears.view.layout import Layout

# awaited: the host has yet to log its prompt. lost: it never will. failed: its turn only thought or looked at things.
Fate = Literal["made", "awaited", "lost", "failed"]


class FailedRetry(Struct):
    """A retry that came to nothing."""

    turn: int  # the attempt that was set aside for it, and is read again
    during: range  # the events for which it was aside


class Question(Struct):
    turns: list[int]  # its attempts, oldest first
    choices: list[AttemptChoice] = []  # those in force, oldest first
    asked: int = 0  # the attempt that the user last wanted, even if it failed
    awaited: bool = False  # the chosen attempt is not in the log yet

    @property
    def chosen(self) -> int:
        return self.choices[-1].turn if self.choices else self.turns[0]


def drop_unchosen(effects: Effects, log: Transcript) -> tuple[dict[int, Question], list[FailedRetry]]:
    """Drop all attempts but the chosen ones. Each question is known by its first turn."""
    questions: dict[int, Question] = {}
    latest: dict[int, str] = {}
    failures: list[FailedRetry] = []
    for choice in effects.choices:
        fate, end = _fate(choice, log)
        question = questions.get(choice.first) or Question([choice.first], asked=choice.first)
        if end and choice.edit not in effects.undone:
            failures.append(FailedRetry(question.chosen, range(choice.at, end)))
        if fate == "lost":
            continue
        questions[choice.first] = question
        latest[choice.first] = choice.edit
        if choice.prompt and fate != "awaited":
            question.turns.append(choice.turn)
        if choice.edit not in effects.undone:
            question.awaited = fate == "awaited"
            question.asked = choice.turn if choice.turn in question.turns else question.asked
            if fate != "failed":
                question.choices.append(choice)
    for first, question in questions.items():
        for turn in question.turns:
            if turn != question.chosen:
                effects.dropped.setdefault(turn, question.choices[-1].edit if question.choices else latest[first])
    return questions, failures


def undo_checkpoints(failure: FailedRetry, effects: Effects, edits: Edits, layout: Layout) -> None:
    """Count as undone the digests and summaries that cover the attempt which came back, landed or not.

    They were made while it was set aside, so they say nothing of it. What the user took away on purpose stays away.
    """
    nodes, spans = layout.log.nodes, {}
    for edit, cut in effects.cuts.items():
        if cut.at in failure.during:
            seqs = (fold.seqs for fold in edits.plan(edit).folds if fold.seqs and not fold.is_omit)
            spans[edit] = [(nodes[first].turn, nodes[last].turn) for first, last in seqs]
    for edit, seq in layout.landed.items():
        if seq in failure.during and edit not in layout.sealed:
            spans[edit] = [(i.turn, i.last_turn) for i in layout.made[edit] if i.is_checkpoint and not i.is_omit]
    for edit, turns in spans.items():
        if any(first <= failure.turn <= last for first, last in turns):
            effects.undone.add(edit)
            effects.cuts.pop(edit, None)


def _fate(choice: AttemptChoice, log: Transcript) -> tuple[Fate, int | None]:
    """If it is lost or has failed, with the event that shows so."""
    if not choice.prompt:
        return "made", None
    end = log.unanswered.get(choice.turn)
    for seq in range(choice.at + 1, next(reversed(log.nodes), -1) + 1):
        node = log.nodes.get(seq)
        if node and node.id == choice.prompt and node.turn == choice.turn:
            return "failed" if end else "made", end
        if node and not node.replaces and node.turn >= choice.turn and node.nature in (PROMPT, "answer"):
            return "lost", min(seq, end or seq)
    return "lost" if end else "awaited", end
