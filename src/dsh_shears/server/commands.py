"""Slash commands: parse the line, run the operation, and answer in plain text in the session's language.

A command's arguments are described by the catalogue's entry `slash.NAME.usage`, and the command by `slash.NAME`.
"""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from dsh_shears.conversation.turns import parse_turns
from dsh_shears.edits.edit import Params
from dsh_shears.edits.lorebook import LorebookRequest
from dsh_shears.edits.registry import REQUESTS
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.locale.words import Language
from dsh_shears.reports import attempts, comparing, pins, tools
from dsh_shears.reports.context import context as context_report
from dsh_shears.reports.turns import excerpt
from dsh_shears.server import checkup, file_commands, handoff
from dsh_shears.server.operations import Context
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.recovery import recover
from dsh_shears.session.session import Session
from dsh_shears.summaries import handoff_draft

COMPARE_CHARS = 6_000
BAR = 20
LISTED_PINS = 50

Lines = list[Phrase | str]
EDITS = {request.COMMAND: request for request in REQUESTS.values() if request.COMMAND}


def _usage(name: str) -> ShearsError:
    return ShearsError("invalid-body", "usage", command=name, usage=phrase(f"slash.{name}.usage"))


def _outcome(outcome: Outcome) -> Lines:
    if outcome.state == "unchanged":
        return [phrase("slash.unchanged"), *outcome.cautions.values()]
    before, after, window = outcome.tokens_before, outcome.tokens_after, outcome.window
    line = phrase(
        "slash.done",
        done=phrase(f"done.{outcome.kind}", subject=outcome.subject),
        before=before,
        after=after,
        share=phrase("slash.change", share=f"{(after - before) / window:+z.1%}") if window else "",
        back=phrase("slash.way-forward" if outcome.kind == "undo" else "slash.way-back", id=outcome.id),
    )
    return [line, outcome.cache.words(), *filter(None, [outcome.talk()]), *outcome.cautions.values()]


def _report(session: Session) -> Lines:
    report = context_report(session)
    total, window = report.tokens, report.window
    share = phrase("slash.window", share=f"{total / window:.1%}", window=window) if window else ""
    lines: Lines = [phrase("slash.context", tokens=total, share=share)]
    for name, tokens in report.parts.items():
        if tokens:
            filled = round(BAR * tokens / total)
            bar = "█" * filled + "░" * (BAR - filled)
            lines.append(phrase("slash.part", bar=bar, name=phrase(f"cli.part.{name}"), tokens=tokens))
    lines.append(phrase("slash.largest", turns=[f"{row.turn} ({row.tokens:,})" for row in report.largest_turns]))
    reported = f"{report.reported.input:,}" if report.reported else phrase("cli.unavailable")
    return [*lines, phrase("slash.reported", tokens=reported)]


def _compare(context: Context, params: Params, line: str) -> Lines:
    turns = [turn for each in parse_turns(line) or () for turn in dict.fromkeys(each)]
    if len(turns) != 2:
        raise _usage("compare")
    result = comparing.compare(context.session(params), *turns)
    changed = [row for row in result.rows if row.kind != "same"]
    sides = ((sign, spans) for row in changed for sign, spans in (("-", row.left), ("+", row.right)) if spans)
    text = "\n".join(f"{sign} {''.join(span.text for span in spans)}" for sign, spans in sides)
    stats = result.stats
    counts = {"n": stats.total, "same": stats.same, "changed": stats.changed, "sided": stats.one_sided}
    head = phrase("slash.compared", a=turns[0], b=turns[1], **counts)
    return [head, *filter(None, [text[:COMPARE_CHARS] + "…" * (len(text) > COMPARE_CHARS)])]


def _recover(context: Context, params: Params, line: str) -> Lines:
    workspace = context.workspace
    return [phrase("recovered", n=recover(workspace, workspace.locate(params.session_id or ""), line or None).edits)]


def _doctor(context: Context, params: Params, line: str) -> Lines:
    language = _language(context, params.session_id or "")
    return [*checkup.lines(checkup.findings(context.workspace.home, context.call, language), language)]


def _language(context: Context, session_id: str) -> Language:
    with suppress(ShearsError):
        return context.workspace.by_id(session_id).view.language
    return "en"


def _handoff(context: Context, params: Params, line: str) -> Lines:
    """It shows the text first, and starts only when it is asked again with `--start`."""
    session, goal = context.session(params), line.removeprefix("--start").strip()
    found = handoff_draft.draft(session, context.call, handoff_draft.HandoffDraftParams())
    if goal == line:
        return [phrase("slash.handoff.review", tokens=found.tokens, goal=goal), "", found.text]
    started = handoff.start(context.workspace, session, context.call, handoff.HandoffParams(text=found.text, goal=goal))
    return [phrase("slash.handoff.started", session=started.session)]


def _tools(session: Session) -> Lines:
    rows = tools.tools(session)
    listed = (
        phrase("slash.tool.hidden" if row.hidden else "slash.tool", name=row.name, tokens=row.tokens, n=row.calls)
        for row in rows
    )
    return [tools.total(rows), *listed]


def _attempts(session: Session) -> Lines:
    listed: Lines = [
        phrase(
            "slash.attempt",
            place=f"{row.number}/{row.of}",
            turn=row.turn,
            state=phrase(f"attempts.{row.state}"),
            excerpt=row.excerpt or phrase("attempts.no-answer"),
        )
        for row in attempts.attempts(session)
    ]
    return listed or [phrase("attempts.none")]


def _pins(session: Session) -> Lines:
    rows = pins.pins(session).pins
    lines: Lines = []
    for row in sorted(rows, key=lambda row: not row.sent)[:LISTED_PINS]:
        lines.append(f"{row.id} ({row.tokens:,}) {excerpt(row.text)}")
        lines += [phrase("slash.pin-rule", rule=rule)] if (rule := row.rule()) else []
    lines += [phrase("slash.more-pins", n=len(rows) - LISTED_PINS)] if rows[LISTED_PINS:] else []
    return lines or [phrase("slash.no-pins")]


def _lore(context: Context, params: Params, line: str) -> Lines:
    file = file_commands.named_file(line)
    name = file_commands.full_path(line).stem
    return _outcome(context.edit(LorebookRequest(session_id=params.session_id, file=file, name=name)))


OTHERS: dict[str, Callable[[Context, Params, str], Lines]] = {
    "compare": _compare,
    "handoff": _handoff,
    "doctor": _doctor,
    "recover": _recover,
    "export": file_commands.export,
    "import": file_commands.import_,
    "lore": _lore,
    "clean": file_commands.clean,
}
BARE: dict[str, Callable[[Session], Lines]] = {
    "shears": _report,
    "pin": _pins,
    "tools": _tools,
    "attempts": _attempts,
}  # what these show with no arguments
NAMES = ["shears", *EDITS, "compare", "handoff"]  # the others are reached through `/shears NAME`


def _answer(context: Context, params: Params, name: str, line: str) -> Lines:
    if name == "shears" and line:
        name, line = (*line.split(maxsplit=1), "")[:2]
    if name in BARE and not line:
        return BARE[name](context.session(params))
    if name in OTHERS:
        return OTHERS[name](context, params, line)
    if name not in EDITS:
        raise ShearsError("invalid-body", "command", names=[*EDITS, *OTHERS])
    if (request := EDITS[name].parse(line)) is None:
        raise _usage(name)
    return _outcome(context.edit(replace(request, session_id=params.session_id)))


def run(context: Context, session_id: str, name: str, line: str) -> dict[str, str]:
    """`/shears` alone is the report. `/shears drop 5` works even where another plugin owns `/drop`."""
    context.by = "command"
    try:
        kind, lines = "success", _answer(context, Params(session_id=session_id), name, line.strip())
    except ShearsError as error:
        kind, lines = "error", [Phrase(error.key, error.details)]
    language = _language(context, session_id)
    return {"kind": kind, "text": "\n".join(each if isinstance(each, str) else each.text(language) for each in lines)}
