"""What a digest says of the work: a line for each piece of it, and how things stand at the end.

A line says what happened at its own place in time, so it stays true. Text from tools is masked and stands in « ».
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from dsh_shears.condense import activity, work_state
from dsh_shears.condense.quoting import code, command_line, path_end, quoted
from dsh_shears.condense.work_state import PLAN_CHARS
from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.exchange import Exchange, unfolded
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.locale.words import Language

# What a line is worth, before its age is counted.
_REPORT, _CHANGE, _FAILURE, _TASK, _COMMAND, _READ, _OTHER = 1.0, 1.0, 0.8, 0.7, 0.4, 0.3, 0.15
_REPEATED = 0.2  # the share that is left to a line when a later one tells of the same thing
_HALF_AGE = 3  # a line this many turns old has lost half of its lead over the oldest
_FILES_A_LINE, _DEFINITIONS_A_FILE = 8, 4
_REPORT_CHARS, _ERROR_CHARS, _TARGET_CHARS = 1200, 160, 100
_MOST_CALLS = 3000  # the latest; no digest has room for more
_DEFINITION = re.compile(
    r"^[ \t]{0,4}+(?:(?:export|default|pub|async|abstract) )*+"
    r"(?:def|class|function|interface|enum|struct|fn|func) (\w+)"
    r"|^export (?:const|type) (\w+)|^[ \t]++(?:(?:private|public|protected|static|async) )++(\w+)\(",
    re.MULTILINE,
)


class WorkLine(Struct, gc=False):
    turn: int
    seq: int  # of the entry at which it happened
    text: str
    worth: float
    passed: bool  # it tells of a command that went well


class Work(Struct):
    goal: list[str]  # the one that is active, if any
    state: list[str]  # what is open at the end, the most needed first
    lines: list[WorkLine]  # the best first
    calls: list[Exchange]


def work(
    entries: Sequence[Entry], exchanges: Sequence[Exchange], language: Language, endings: Mapping[int, str]
) -> Work:
    """`endings` gives each turn's end reason."""
    calls, last_turn = list(unfolded(exchanges))[-_MOST_CALLS:], entries[-1].turn
    failed = work_state.open_failures(entries, exchanges, endings.get(last_turn, ""))
    writer = _Writer(language, {*failed, *work_state.recent_plan(calls, last_turn)})
    lines = []
    for age, (_, turn) in enumerate(groupby(reversed(calls), lambda each: each.turn)):
        for line in writer.lines(list(turn)):
            line.worth *= 0.5 + _HALF_AGE / (_HALF_AGE + age) / 2
            lines.append(line)
    lines.sort(key=lambda line: -line.worth)
    goal = [each.text(language) for each in work_state.goal(calls, last_turn)]
    state = work_state.state(entries, calls, failed, endings.get(last_turn, ""))
    return Work(goal, [each.text(language) for each in state], lines, calls)


class _Writer:
    """Give it the turns, and the calls of each, newest first. `stated` are the calls that the state already names."""

    def __init__(self, language: Language, stated: set[Exchange]) -> None:
        self._language, self._stated = language, stated
        self._mentions: Counter[object] = Counter()

    def lines(self, calls: list[Exchange]) -> Iterator[WorkLine]:
        yield from self._changes([each for each in calls if each.kind == "change" and each.status == "done"])
        yield from self._reads([each for each in calls if each.kind == "read" and each.status == "done"])
        yield from self._plans([each for each in calls if each.kind == "plan" and each.status == "done"])
        runs: set[object] = set()
        for each in calls:
            subject = self._subject(each)
            if subject not in runs and (described := self._describe(each)):
                runs.add(subject)
                yield self._line(each, described[0], described[1] * self._novelty(subject))

    def _line(self, call: Exchange, words: Phrase, worth: float) -> WorkLine:
        passed = call.kind == "command" and words.key in ("work.succeeded", "work.passed")
        return WorkLine(turn=call.turn, seq=call.seq, text=words.text(self._language), worth=worth, passed=passed)

    def _novelty(self, subject: object) -> float:
        self._mentions[subject] += 1
        return 1 if self._mentions[subject] == 1 else _REPEATED

    def _changes(self, changes: list[Exchange]) -> Iterator[WorkLine]:
        files: dict[str, list[Exchange]] = {}
        for each in reversed(changes):
            if each.target:
                files.setdefault(path_end(each.target), []).append(each)
        paths = list(files)
        for start in range(0, len(paths), _FILES_A_LINE):
            part = paths[start : start + _FILES_A_LINE]
            listed: list[Phrase | str] = []
            worth = 0.0
            for path in part:
                novelty = self._novelty(path)
                added = [code(name) for name in _added(files[path])[:_DEFINITIONS_A_FILE]]
                listed.append(phrase("work.adds", file=path, names=added) if added else path)
                worth = max(worth, novelty, _COMMAND * bool(added))
            yield self._line(files[part[-1]][-1], phrase("work.changed", files=listed), _CHANGE * worth)

    def _reads(self, reads: list[Exchange]) -> Iterator[WorkLine]:
        """Only files of which no later line tells."""
        paths = dict.fromkeys(path_end(each.target) for each in reads if each.target)
        unmentioned = [path for path in paths if not self._mentions[path] and not self._mentions["read", path]]
        if fresh := unmentioned[:_FILES_A_LINE]:
            self._mentions.update(("read", path) for path in fresh)
            yield self._line(reads[-1], phrase("work.read", files=fresh[::-1]), _READ)

    def _plans(self, plans: list[Exchange]) -> Iterator[WorkLine]:
        """The text has a line of its own, so that the title is kept where the text does not fit."""
        for plan in plans:
            yield self._line(plan, phrase("work.plan", what=quoted(plan.target, _TARGET_CHARS), seq=plan.seq), _REPORT)
            if plan not in self._stated:
                yield self._line(plan, phrase("work.plan.text", text=quoted(plan.written, PLAN_CHARS)), _TASK)

    def _subject(self, call: Exchange) -> object:
        if call.kind == "command" and not (activity.is_script(call) or call.status == "running"):
            return activity.steps_of(call)
        return call.tool, call.task or call.target, call.output[:_REPORT_CHARS] if call.kind == "report" else ""

    def _describe(self, call: Exchange) -> tuple[Phrase, float] | None:
        what = quoted(call.target, _TARGET_CHARS)
        match call.kind:
            case "command" if call.target and not activity.only_looks(call):
                worth = _OTHER if activity.is_script(call) or activity.went_wrong(call) else _COMMAND
                return self._outcome(call, command_line(call.target)), _FAILURE if call in self._stated else worth
            case "report" if call.output:
                source = call.task or code(call.tool)
                return phrase("work.report", source=source, text=quoted(call.output, _REPORT_CHARS)), _REPORT
            case "delegation" if call.task:
                return phrase("work.delegated", what=what, id=call.task), _TASK
            case "delegation" if call.output:
                return phrase("work.delegated.result", what=what, text=quoted(call.output, _REPORT_CHARS)), _REPORT
            case "skill" if call.status == "done":
                return phrase("work.skill", name=code(call.target)), _TASK
            case "goal" if call.status == "done" and call.target:
                return phrase("work.goal.over", what=what), _TASK
            case "other" | "program" if not call.inner or call.failed:
                return self._outcome(call, f"{code(call.tool)} {what}" if call.target else code(call.tool)), _OTHER
        return None

    def _outcome(self, call: Exchange, what: str) -> Phrase:
        if activity.went_wrong(call):
            error = quoted(activity.error_line(call), _ERROR_CHARS)
            return phrase("work.failed" if call.failed else "work.printed", what=what, text=error)
        if call.status == "running":
            return phrase("work.started", what=what, id=call.task)
        if call.status != "done":
            return phrase("work.unfinished", what=what)
        if call.kind == "command" and (tally := activity.tests_passed(call)):
            return phrase("work.passed", what=what, text=quoted(tally, _ERROR_CHARS))
        proven = call.kind == "command" and not activity.hides_exit(call)
        return phrase("work.succeeded" if proven else "work.ran", what=what)


def _added(changes: Sequence[Exchange]) -> list[str]:
    """The functions and classes that these changes wrote into a file and left there."""
    added: dict[str, None] = {}
    for change in changes:
        before, after = (dict.fromkeys(map("".join, _DEFINITION.findall(t))) for t in (change.removed, change.written))
        added = {name: None for name in added if name in after or name not in before}
        added |= {name: None for name in after if name not in before}
    return list(added)
