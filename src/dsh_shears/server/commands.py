"""Slash commands: parse the line, run the operation, and answer in plain text in the session's language."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, NamedTuple

from msgspec.structs import replace

from dsh_shears.edits.edit import Request
from dsh_shears.edits.registry import REQUESTS
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.locale.words import Language
from dsh_shears.params import slash
from dsh_shears.params.declare import Arg, Params
from dsh_shears.params.shared import CleanParams, ImportParams, RecoverParams, TwoTurns
from dsh_shears.reports import attempts, comparing, pins, tools
from dsh_shears.reports.context import context as context_report
from dsh_shears.reports.outcome import details, headline
from dsh_shears.reports.turns import excerpt
from dsh_shears.server import checkup, handoff
from dsh_shears.server.operations import Context
from dsh_shears.session import cleaning, export_import
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.recovery import recover
from dsh_shears.session.session import Session
from dsh_shears.store.files import FOLDER_MODE
from dsh_shears.summaries import handoff_draft

COMPARE_CHARS = 6_000
BAR = 20
LISTED_PINS = 50

Lines = list[Phrase | str]


class Command(NamedTuple):
    params: type[Params]
    run: Callable[[Context, Any], Lines]


class HandoffCommand(Params, frozen=True, kw_only=True):
    goal: Annotated[str, Arg(unnamed="always", prose=True)] = ""
    start: bool = False  # without it, the text is only shown


class ExportCommand(Params, frozen=True, kw_only=True):
    file: Annotated[str, Arg(unnamed="always")] = ""  # by default, one in our data folder


def _worded(outcome: Outcome, command: Callable[[str, str], str] | None = None) -> Lines:
    lines = (phrase("slash.field", label=line.label, words=line.words) for line in details(outcome, command))
    return [headline(outcome), *lines]


def _edit(context: Context, request: Request) -> Lines:
    return _worded(context.edit(request), "/{} {}".format)


def _import(context: Context, params: ImportParams) -> Lines:
    return _worded(context.import_edits(replace(params, session_id=None)))  # into the session that the file names


def _export(context: Context, params: ExportCommand) -> Lines:
    exported = export_import.export(context.session(params))
    path = slash.full_path(params.file) if params.file else context.workspace.folder / "exports"
    if not params.file:
        with context.workspace.store.guard():
            path.mkdir(FOLDER_MODE, exist_ok=True)
    return [*export_import.save(exported, path).words()]


def _clean(context: Context, params: CleanParams) -> Lines:
    """Alone it only lists."""
    only = None if params.only == ["now"] else params.only
    found = cleaning.clean(context.workspace, dry=params.dry or not params.only, only=only)
    lines: Lines = [phrase("clean.line", session=each.label, words=each.words) for each in found.removed]
    lines += [found.words, *[phrase("slash.clean-now")] * bool(found.dry and found.removed)]
    if found.kept:
        lines.append(phrase("clean.kept", command="/shears clean ID"))
        lines += [phrase("clean.line", session=each.label, words=each.words) for each in found.kept]
    return lines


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


def _compare(context: Context, params: TwoTurns) -> Lines:
    result = comparing.compare(context.session(params), params.a, params.b)
    changed = [row for row in result.rows if row.kind != "same"]
    sides = ((sign, spans) for row in changed for sign, spans in (("-", row.left), ("+", row.right)) if spans)
    text = "\n".join(f"{sign} {''.join(span.text for span in spans)}" for sign, spans in sides)
    stats = result.stats
    counts = {"n": stats.total, "same": stats.same, "changed": stats.changed, "sided": stats.one_sided}
    head = phrase("slash.compared", a=params.a, b=params.b, **counts)
    return [head, *filter(None, [text[:COMPARE_CHARS] + "…" * (len(text) > COMPARE_CHARS)])]


def _recover(context: Context, params: RecoverParams) -> Lines:
    workspace = context.workspace
    return [
        phrase("recovered", n=recover(workspace, workspace.host.locate(params.session_id or ""), params.parent).edits)
    ]


def _doctor(context: Context, params: Params) -> Lines:
    language = _language(context, params.session_id or "")
    return [*checkup.lines(checkup.findings(context.workspace.home, context.call, language), language)]


def _language(context: Context, session_id: str) -> Language:
    with suppress(ShearsError):
        return context.workspace.by_id(session_id).view.language
    return "en"


def _handoff(context: Context, params: HandoffCommand) -> Lines:
    session, goal = context.session(params), params.goal
    found = handoff_draft.draft(session, context.call, handoff_draft.HandoffDraftParams())
    if not params.start:
        typed = f"-- {goal}" if "--" in goal else goal
        return [phrase("slash.handoff.review", tokens=found.tokens, goal=typed), "", found.text]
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


COMMANDS = {
    **{request.COMMAND: Command(request, _edit) for request in REQUESTS.values() if request.COMMAND},
    "compare": Command(TwoTurns, _compare),
    "handoff": Command(HandoffCommand, _handoff),
    "doctor": Command(Params, _doctor),
    "recover": Command(RecoverParams, _recover),
    "export": Command(ExportCommand, _export),
    "import": Command(ImportParams, _import),
    "clean": Command(CleanParams, _clean),
}
LISTS: dict[str, Callable[[Session], Lines]] = {"shears": _report, "pin": _pins, "tools": _tools, "attempts": _attempts}
ONLY_UNDER_SHEARS = ("lore", "omit", "doctor", "recover", "export", "import", "clean")
UNLOGGED = ("shears", "replace")  # the host would log their lines, and upload that log, with a key that is to go


def registered() -> dict[str, dict[str, object]]:
    """What the bridge tells the host of each command that has a name of its own."""
    hints = {name: slash.usage(each.params) for name, each in COMMANDS.items()}
    hints = {"shears": "[COMMAND]"} | {name: hint for name, hint in hints.items() if name not in ONLY_UNDER_SHEARS}
    return {name: {"input": {"hint": hint}, "recordInput": name not in UNLOGGED} for name, hint in hints.items()}


def _answer(context: Context, session_id: str, name: str, line: str) -> Lines:
    if name == "shears" and line:
        name, line = (*line.split(maxsplit=1), "")[:2]
    if name in LISTS and not line:
        return LISTS[name](context.session(Params(session_id=session_id)))
    if (command := COMMANDS.get(name)) is None:
        raise ShearsError("invalid-body", "command", names=list(COMMANDS))
    try:
        params = slash.parse(command.params, line)
    except ShearsError as error:
        if error.code != "invalid-body":
            raise
        usage = f"/{'shears ' * (name in ONLY_UNDER_SHEARS)}{name} {slash.usage(command.params)}".strip()
        raise ShearsError("invalid-body", "slash", cause=Phrase(error.key, error.details), usage=usage) from None
    return command.run(context, replace(params, session_id=session_id))


def run(context: Context, session_id: str, name: str, line: str) -> dict[str, str]:
    """`/shears` alone is the report. `/shears drop 5` works even where another plugin owns `/drop`."""
    context.by = "command"
    try:
        kind, lines = "success", _answer(context, session_id, name, line.strip())
    except ShearsError as error:
        kind, lines = "error", [Phrase(error.key, error.details)]
    language = _language(context, session_id)
    return {"kind": kind, "text": "\n".join(each if isinstance(each, str) else each.text(language) for each in lines)}
