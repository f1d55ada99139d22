"""The walk's oracle: what was said in a session, and what the user then did to it. It knows nothing of the product.

Every text carries a mark such as `q12x`, which no other text has. From the record follow the marks that a request must
hold and those that it may hold. Any other mark is a leak: of removed text, of a fork's future or of another session.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from walk.lore import Lore
from walk.wording import shown

MARK = re.compile(r"\b[a-z]\d+x\b")
DELEGATED = {"replace", "tools/switch", "pins/put", "pins/delete"}  # the routes whose edits hold in a subagent
HANDED_ON = {*DELEGATED, "pins/import", "handoff"}


def marks_in(text):
    return set(MARK.findall(text))


@dataclass(eq=False)
class Turn:
    """Edits name these and not their numbers, which a fork gives to other turns."""

    number: int
    prompt: str
    answer: str
    musing: str  # the reasoning behind the answer
    mention: str  # the name in its prompt, as it was typed
    may_write: bool  # by the permissions that it ran with
    background: set[str] = field(default_factory=set)  # the marks in the text of a hand-off, which it begins with
    thoughts: set[str] = field(default_factory=set)  # the reasoning of earlier steps
    outputs: set[str] = field(default_factory=set)  # of tools and subagents
    recalled: set[str] = field(default_factory=set)  # other turns' marks that the recall tool copied into this one
    withdrawn: bool | None = False  # whether undoing every edit withdraws what it recalled; None if either is right
    answered: bool = True
    acted: bool = False  # it changed a file, or delegated
    first: "Turn | None" = None  # if it is a retry, the first attempt at its question
    sent: list[dict] = field(default_factory=list)  # its requests as they reached the model, refused ones too


@dataclass
class State:
    """The sum of the entries that were not undone."""

    dropped: set[Turn] = field(default_factory=set)
    chosen: dict[Turn, Turn] = field(default_factory=dict)  # by the first attempt, which is also the default
    aside: set[Turn] = field(default_factory=set)  # the other attempts; in the end they count as dropped too
    omitted: set[Turn] = field(default_factory=set)
    rewritten: dict[tuple[Turn, str], str] = field(default_factory=dict)  # a message's mark -> that of its new version
    replaced: dict[int, tuple[str, str]] = field(default_factory=dict)  # old and new, by when it was first made
    hidden: set[str] = field(default_factory=set)  # tools
    pins: dict[object, tuple[str, str]] = field(default_factory=dict)  # the mark and the id of each
    lore: dict[str, Lore] = field(default_factory=dict)  # mark -> a pin with a word or a depth
    condensed: set[Turn] = field(default_factory=set)  # any part of these may be left out
    optional: set[str] = field(default_factory=set)  # single marks that may be left out
    follows: list["Record"] = field(default_factory=list)  # the sessions that it was handed off from

    @property
    def steps(self):
        return tuple(step for _, step in sorted(self.replaced.items()))

    def said(self, turn):
        """The marks of a turn's prompt and answer as they now stand."""
        return [self.rewritten.get((turn, mark), mark) for mark in (turn.prompt, turn.answer)]


@dataclass(eq=False)
class Entry:
    id: str
    effect: Callable[[State, str], object]  # it is given the entry's id
    about: list[Turn]  # a fork that has none of these lacks the entry; empty if it concerns no turn
    route: str = ""


def condense(turns):
    turns = [*turns]
    return lambda state, _: state.condensed.update(turns)


@dataclass(eq=False)
class Record:
    turns: list[Turn] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)  # in force, oldest first
    undone: list[Entry] = field(default_factory=list)
    condensed: set[Turn] = field(default_factory=set)  # by autopilot, whose cuts the user does not see being made
    copied: set[str] = field(default_factory=set)  # a summarizer has repeated these
    retold: set[tuple[str, str]] = field(default_factory=set)  # steps whose stand-in a summary keeps after an undo
    parent: "Record | None" = None  # of a subagent
    news: list[Entry | str] = field(default_factory=list)  # each replacement that was made, and each id that was undone
    since: dict["Record", int] = field(default_factory=dict)  # how much news each earlier session had at the hand-off
    heard: dict["Record", int] = field(default_factory=dict)  # and how much of it this one has followed

    def copy(self, **changes):
        held = {name: value.copy() for name, value in vars(self).items() if isinstance(value, list | set | dict)}
        return replace(self, **held | changes)

    def fork(self, number):
        turns = self.turns[:number]
        entries = [entry for entry in self.entries if not entry.about or {*entry.about} & {*turns}]
        return self.copy(turns=turns, entries=entries, undone=[])

    def subagent(self, *, forked):
        own = [entry for entry in self.entries if entry.route not in DELEGATED]
        return self.copy(entries=own, parent=self) if forked else Record(parent=self)

    def hand_off(self):
        entries = [replace(entry, about=[]) for entry in self.entries if entry.route in HANDED_ON]
        link = Entry("", lambda state, _: state.follows.append(self), [], "handoff")
        since = {source: len(source.news) for source in (self, *self.state.follows)}
        return Record(entries=[link, *entries], since=since, heard={**since})

    def follow(self):
        """Take over the replacements that the earlier sessions have made since the hand-off, and their undos."""
        for source in self.since:
            source.follow()
            for each in source.news[self.heard[source] :]:
                if isinstance(each, Entry) and each not in self.news:
                    self.add(each)
                elif each in (made.id for made in source.news[self.since[source] :] if isinstance(made, Entry)):
                    self._remove(each)
            self.heard[source] = len(source.news)

    def add(self, entry):
        self.entries.append(entry)
        self.news += [entry] * (entry.route == "replace")

    def _remove(self, name):
        entry = next((entry for entry in self.entries if entry.id == name), None)
        if entry:
            self.entries.remove(entry)
            self.news.append(name)
        return entry

    def undo(self, name):
        """One that is not in the record is the host's or autopilot's. Made again, it may condense anything."""
        self.undone.append(self._remove(name) or Entry(name, condense(self.turns), [*self.turns]))

    def redo(self, entry, name):
        self.undone.remove(entry)
        self.add(replace(entry, id=name))

    def retell(self, marks):
        """A summarizer has read these. No undo takes its stand-ins back, nor an edit of another session its quotes."""
        steps = {step for step in self.state.steps if step[1] in marks}
        self.retold |= steps
        self.copied |= {new for _, new in steps} | marks & self._foreign()

    def _foreign(self):
        return set().union(*(source.expected()[1] for source in self.since))

    @property
    def state(self):
        state = State(condensed={*self.condensed})
        followed = [entry for entry in self.parent.entries if entry.route in DELEGATED] if self.parent else []
        for entry in self.entries + followed:
            entry.effect(state, entry.id)
        for turn in self.turns:
            first = turn.first or turn
            if state.chosen.get(first, first) is not turn:
                state.aside.add(turn)
        state.dropped |= state.aside
        return state

    def outline(self):
        state = self.state
        return self.expected()[1], state.steps, state.hidden, {mark for mark, _ in state.pins.values()}, {*state.lore}

    def expected(self):
        """The marks that the history must hold, and those that it may hold."""
        state, must, may = self.state, set(), self.copied | self._foreign()
        for turn in self.turns:
            if turn in state.dropped or turn in state.omitted:
                continue
            prompt, answer = state.said(turn)
            ending = {answer, turn.musing} if answer == turn.answer else {answer}
            marks = {prompt} | turn.background | turn.thoughts | turn.outputs | ending
            may |= marks
            if turn not in state.condensed:
                must |= marks - state.optional - (set() if turn.answered else ending)
        steps = state.steps
        must -= {old for old, new in self.retold if shown(old, steps) != new}
        return tuple({shown(mark, steps) for mark in marks} for marks in (must, may))
