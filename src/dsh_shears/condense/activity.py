"""What came of the agent's commands: which failures were made good, which still stand, and what each one said.

Nothing here guesses. A failure is made good only by the same work succeeding, and stands only if nothing suggests
that the agent got round it. In between, it is neither.
"""

import re
from collections.abc import Sequence

from dsh_shears.conversation.exchange import Exchange, unfolded
from dsh_shears.text.clipping import clip, ends
from dsh_shears.text.secrets import redact

Step = tuple[str, ...]  # the words of one simple command, without its flags and filters

_ERROR_LINE = re.compile(
    r"Error\b|Exception\b|\berror(?: \w+|\[\w+\])?:|\bfatal:|panicked|\bFAIL(?:ED)?\b|ERR!|\b[1-9]\d* failed|错误[:：]"
)
_ERROR_WORD = re.compile(
    r"error|fail|denied|not found|no such|cannot|could not|错误|失败|异常|找不到|无法|拒绝", re.IGNORECASE
)
_POWERSHELL_DETAIL = re.compile(r"\s*\+ |(?:At |所在位置 ).*(?:char|字符): ?\d+\s*$")
_POWERSHELL_OPENING = re.compile(r"\S+ : ")
_MISSING_PROGRAM = re.compile(r"command not found|: not found|is not recognized|无法将.*识别为|不是内部或外部命令")
_TESTS_PASSED = re.compile(r"\b\d+ (?:tests? )?pass(?:ed|ing)\b|^\W*pass \d+")
_QUOTED = re.compile(r""""[^"]*+"?|'[^']*+'?""")
_QUOTED_WORD = re.compile(r".[\w:./\\-]+.")
_STEP_SEPARATOR = re.compile(r"&&|\|\||;|\n")
_PROBE = re.compile(
    r"e?grep|rg|ls|dir|pwd|tree|find|test|\[|which|where|diff|cat|type|head|tail|wc|pgrep|ps|sed|awk|stat|file"
    r"|\(?(?:Get|Select|Test)-\w+|\$\S+"
)
_GIT_PROBES = frozenset(("status", "log", "diff", "show", "blame", "ls-files", "rev-parse"))
_WRITES = re.compile(r"\bsed -i|(?<![\d&=>-])>>? ?(?!/dev/|\$null|&)[\w./~$]")
_SETUP = frozenset(
    ("cd", "echo", "sleep", "export", "set", "source", "Set-Location", "Start-Sleep", "Write-Host", "Write-Output")
)
_GLUE = re.compile(r"if|else|true|exit|[\W\d]+|\(?\$\w+\)?")
_CODE = re.compile(r"<<|(?:^|[;\n])\s*(?:\$\w+ ?=|(?:for|foreach|while|try)\b)")
_RUNS_NOTHING = frozenset(("--version", "--help", "--list", "--collect-only", "--dry-run", "--listTests"))
_TEST_RUNNER = re.compile(r"(?:py|vi|unit)?test|jest|mocha")
_SCRIPT = "''"  # stands for quoted text
_SCANNED = 3000  # characters of output
_MOST_CALLS = 1000  # the latest, among which a failure can still stand


def error_line(exchange: Exchange) -> str:
    """The line of a failed result that best says what went wrong."""
    text = redact(ends(exchange.output, _SCANNED))
    lines = [line for line in text.splitlines() if line.strip()]
    if message := _powershell_message(lines):
        return clip(message, 200)
    if "Traceback (most recent call last)" in text:
        lines.reverse()  # Python names the error last
    plain = [line for line in lines if len(line) < 500 and not _POWERSHELL_DETAIL.match(line)]  # long: minified source
    found = next(filter(_ERROR_LINE.search, plain), None) or next(filter(_ERROR_WORD.search, plain), None)
    return clip(found or "".join(lines[-1:]) or "…", 200)


def _powershell_message(lines: list[str]) -> str:
    """Windows PowerShell wraps its message over some lines, amid details. Version 7 puts it under the code."""
    for index, line in enumerate(lines):
        if "+ CategoryInfo" in line:
            words = [each for each in lines[max(0, index - 8) : index] if not _POWERSHELL_DETAIL.match(each)]
            starts = [at for at, each in enumerate(words) if _POWERSHELL_OPENING.match(each)]
            return "".join(words[starts[-1] if starts else -1 :])
        if line.strip().startswith("|") and not line.strip("|~ ") and "Line |" in lines[max(0, index - 2)]:
            return " ".join(each.strip("| ") for each in lines[index + 1 : index + 4] if each.strip().startswith("|"))
    return ""


def tests_passed(exchange: Exchange) -> str:
    """The line in which a test run counts what passed, if there is one."""
    lines = redact(exchange.output[-1000:]).splitlines()
    return next((clip(line.strip("= "), 80) for line in reversed(lines) if _TESTS_PASSED.search(line)), "")


def steps_of(exchange: Exchange) -> tuple[Step, ...]:
    """What a call tried to do, as steps that stay the same when it is retried with other flags or filters."""
    if exchange.kind != "command":
        return ((exchange.kind, exchange.tool if exchange.kind == "other" else "", exchange.target),)
    steps = []
    for step in _STEP_SEPARATOR.split(_QUOTED.sub(_one_word, exchange.target[:400].partition("<<")[0])):
        words = step.partition("|")[0].split()
        if kept := tuple(word for word in words if word in _RUNS_NOTHING or not (word[0] == "-" or ">" in word)):
            steps.append(kept)
    work = [step for step in steps if not _is_glue(step)]
    return tuple([step for step in work if not _is_probe(step)] or work or steps)


def _one_word(quoted: re.Match[str]) -> str:
    """A short quoted word is often a path. Other quoted text is a message or a script, which a retry rewrites."""
    return quoted[0][1:-1] if _QUOTED_WORD.fullmatch(quoted[0]) else _SCRIPT


def _is_glue(step: Step) -> bool:
    """Whether it only prepares for the work, or prints how that went."""
    return step[0] in _SETUP or all(map(_GLUE.fullmatch, step))


def _is_probe(step: Step) -> bool:
    return bool(_PROBE.fullmatch(step[0])) or (step[0] == "git" and "".join(step[1:2]) in _GIT_PROBES)


def only_looks(exchange: Exchange) -> bool:
    """Whether it only reads or searches, as `ls` and `grep` do."""
    if exchange.kind != "command":
        return exchange.kind in ("read", "search")
    work = [step for step in steps_of(exchange) if not _is_glue(step)]
    looks = all(map(_is_probe, work)) if work else exchange.status == "done"
    return looks and not _WRITES.search(_QUOTED.sub(_one_word, exchange.target[:400]))


def is_script(exchange: Exchange) -> bool:
    """Whether it runs code that was written for this one call, so that no later call is a retry of it."""
    if exchange.kind != "command":
        return exchange.kind == "program"
    return bool(_CODE.search(exchange.target[:400])) or any(step[1:2] == (_SCRIPT,) for step in steps_of(exchange))


def hides_exit(exchange: Exchange) -> bool:
    """Whether the exit code is only that of a filter, or of the last of several commands."""
    return exchange.kind == "command" and any(mark in _QUOTED.sub("", exchange.target.strip()) for mark in "|;\n")


def went_wrong(exchange: Exchange) -> bool:
    """Whether it failed, or printed an error that its exit code does not show."""
    if exchange.status != "done" or exchange.kind != "command":
        return exchange.failed
    text = ends(exchange.output, 1200)
    return "FullyQualifiedErrorId" in text or (hides_exit(exchange) and bool(_ERROR_LINE.search(text)))


def unresolved(exchanges: Sequence[Exchange]) -> list[Exchange]:
    """The failures that still stand, the latest first."""
    calls = [each for each in unfolded(exchanges) if each.kind in ("command", "change", "program", "other")]
    del calls[:-_MOST_CALLS]
    first = next((index for index, each in enumerate(calls) if each.failed), len(calls))
    found = []
    tried: set[tuple[Step, ...]] = set()
    worked: set[Step] = set()
    for each in reversed(calls[first:]):
        if each.status not in ("done", "failed") or only_looks(each) or not (steps := steps_of(each)):
            continue
        if not went_wrong(each):
            worked.update(steps)
        elif each.failed and steps not in tried:
            tried.add(steps)
            if not _got_past(each, steps, worked):
                found.append(each)
    return found


def _got_past(failure: Exchange, steps: Sequence[Step], worked: set[Step]) -> bool:
    """Whether the agent got past it, or may have, given the steps that have worked since."""
    if failure.kind != "command" or is_script(failure) or _MISSING_PROGRAM.search(failure.output[:_SCANNED]):
        return bool(worked)  # there are many ways round these
    return all(any(_makes_good(later, step) for later in worked) for step in steps)


def _makes_good(later: Step, step: Step) -> bool:
    """The same step, a run of more tests, or the same target by another way, such as pnpm for npm."""
    if later == step[: len(later)]:
        return later == step or bool(_TEST_RUNNER.fullmatch(later[-1]))
    same_path = later[0] == step[0] and later[-1] == step[-1] and "/" in step[-1]
    return same_path or later[-len(step) :] == step or (len(step) > 1 and later[1:] == step[1:])
