"""Commands that list a session's tools, attempts and pins. With an option, the first two make an edit instead."""

from dsh_shears.cli.command import command, finish_if_json
from dsh_shears.cli.edits import edit
from dsh_shears.cli.outcome import command_line
from dsh_shears.cli.terminal import Part, headings, say, span, table, tr
from dsh_shears.edits.retry import ChooseRequest
from dsh_shears.edits.tools import ToolsRequest
from dsh_shears.reports import tools as tools_report
from dsh_shears.session.session import Session


@command
def tools(session: Session, params: ToolsRequest | None = None) -> None:
    if params:
        edit(session, params)
        return
    found = tools_report.tools(session)
    finish_if_json(found)
    rows: list[list[Part]] = [
        [f"{row.tokens:,}", f"{row.calls:,}", (tr("tools.hidden") * row.hidden, "red"), (row.name, "dim" * row.hidden)]
        for row in found
    ]
    if rows:
        table(headings(">tokens", ">calls", "", "tool"), rows)
    say(tr(tools_report.total(found)))
    if rows:
        say(tr("cli.tools.how"), (command_line(session, "tools", "--hide", "NAME"), "cyan"))


@command
def attempts(session: Session, params: ChooseRequest | None = None) -> None:
    """A new attempt needs a host to send it, so the terminal only lists and chooses."""
    from dsh_shears.reports import attempts as attempts_report  # late, like that of `pins`: `tools` needs neither

    if params:
        edit(session, params)
        return
    found = attempts_report.attempts(session)
    finish_if_json(found)
    rows: list[list[Part]] = [
        [
            str(row.turn),
            f"{row.number}/{row.of}",
            (tr(f"attempts.{row.state}"), "green" if row.state == "read" else "dim"),
            row.excerpt or tr("attempts.no-answer"),
        ]
        for row in found
    ]
    if rows:
        table(headings(">turn", ">attempt", "state", ""), rows)
        say(tr("cli.attempts.how"), (command_line(session, "attempts", "--choose", "TURN"), "cyan"))
    else:
        say(tr("attempts.none"))
    say(tr("cli.attempts.host"))


@command
def pins(session: Session) -> None:
    from dsh_shears.reports import pins as pins_report

    found = pins_report.pins(session)
    finish_if_json(found)
    if found.pins:
        rows: list[list[Part]] = []
        for p in found.pins:
            rows.append([(p.id, "cyan"), f"{p.tokens:,}", span(p.turn, p.turn), p.text])
            if rule := p.rule():
                rows.append(["", "", "", (" · ".join(map(tr, rule)), "green" if p.sent else "dim")])
        table(headings("pin", ">tokens", ">turn", "text"), rows)
    sent = [p.tokens for p in found.pins if p.sent]
    cost = tr("cli.pins.cost", n=len(found.pins), tokens=sum(sent))
    if any(p.when for p in found.pins):
        cost = tr("pins.sum", n=len(found.pins), sent=len(sent), tokens=sum(sent))
    say(
        tr("cli.pins.total", cost=cost if found.pins else tr("cli.pins.none"), chars=found.chars, limit=found.max_chars)
    )
    if found.turn_cost:
        say(tr("pins.turn-cost", tokens=found.turn_cost))
    if found.suggestions:
        say("\n", (tr("cli.pins.rules"), "bold"))
        table(headings(">turn", "text"), [[str(idea.turn), idea.text] for idea in found.suggestions])
        say(tr("cli.pins.how"), ("shears pin SESSION --text TEXT", "cyan"))
