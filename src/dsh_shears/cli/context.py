"""The command that shows what fills a request: by kind of content, and thing by thing."""

from msgspec.structs import asdict

from dsh_shears.cli.command import command, finish_if_json
from dsh_shears.cli.outcome import command_line, offer_line
from dsh_shears.cli.sessions import heading
from dsh_shears.cli.terminal import Part, bar, headings, say, table, tr
from dsh_shears.params.shared import OfRequest
from dsh_shears.reports import context as report
from dsh_shears.reports.breakdown import Breakdown, breakdown
from dsh_shears.reports.context import Reported
from dsh_shears.reports.outcome import share
from dsh_shears.session.session import Session

NAME_CHARS = 48


@command
def context(session: Session, params: OfRequest, each: bool = False) -> None:
    at = params.at
    found, things = report.context(session, at), breakdown(session, at) if each else None
    finish_if_json(asdict(found) | ({"each": things} if each else {}))
    heading(session)
    window = (
        tr("cli.context.window", share=share(found.tokens, found.window), size=found.window) if found.window else ""
    )
    say(
        "\n",
        tr("cli.context.next") if at is None else tr("cli.context.past", seq=at),
        (tr("cli.tokens", n=found.tokens), "bold"),
        window,
    )
    largest = max(found.parts.values())
    parts: list[list[Part]] = [
        [tr(f"cli.part.{part}"), f"{size:,}", share(size, found.tokens), bar(size, largest, 36)]
        for part, size in found.parts.items()
        if size or part not in ("checkpoints", "reminders", "pins")
    ]
    table(["", ">", ">", ""], parts, "  ")
    _reported(found.reported, past=at is not None)
    if found.largest_turns:
        say("\n", tr("cli.context.largest-turns"))
        table(
            headings(">turn", ">tokens", "prompt"),
            [[str(r.turn), f"{r.tokens:,}", r.excerpt] for r in found.largest_turns],
            "  ",
        )
    if found.largest_results:
        say("\n", tr("cli.context.largest-results"))
        rows = [[str(r.turn), f"{r.tokens:,}", str(r.seq), f"{r.tool} {r.target}"] for r in found.largest_results]
        table(headings(">turn", ">tokens", ">seq", "call"), rows, "  ")
    if things:
        _things(session, things)
    else:
        line = command_line(session, "context", *([] if at is None else ["--at", at]), "--each")
        say("\n", (tr("cli.context.each").rstrip(), "dim"), "\n", (line, "cyan"))


def _reported(reported: Reported | None, *, past: bool) -> None:
    if reported is None:
        say(
            "\n",
            tr("cli.context.past-unreported" if past else "cli.context.unreported"),
            (tr("cli.unavailable"), "dim"),
        )
        return
    usage = reported.usage
    say("\n", tr("cli.context.past-reported" if past else "cli.context.reported", turn=reported.turn))
    kinds = tr(
        "cli.context.input-kinds", cold=usage.input_tokens, read=usage.cache_read_tokens, write=usage.cache_write_tokens
    )
    rows: list[list[Part]] = [
        [tr("cli.context.input"), f"{reported.input:,}", (kinds, "dim")],
        [tr("cli.context.output"), f"{usage.output_tokens:,}", (tr("cli.context.with-reasoning"), "dim")],
    ]
    table(["", ">", ""], rows, "  ")


def _things(session: Session, found: Breakdown) -> None:
    """Beside each thing that an edit removes stands its command. The reasons why others stay close their section."""
    for section in ("tools", "instructions", "skills", "files", "images"):
        if not (things := getattr(found, section)):
            continue
        say("\n", (tr(f"cli.things.{section}"), "bold"), "  ", tr("cli.tokens", n=sum(each.tokens for each in things)))
        reasons = list(dict.fromkeys(tr(each.why_not) for each in things if each.why_not))
        rows: list[list[Part]] = []
        for each in things:
            name = each.name if isinstance(each.name, str) else tr(each.name)
            name = name if len(name) <= NAME_CHARS else "…" + name[1 - NAME_CHARS :]
            remedy = (
                offer_line(session, each.offer.route, each.offer.body)
                if each.offer
                else f"[{reasons.index(tr(each.why_not)) + 1}]"
            )
            rows.append([f"{each.tokens:,}", name, (tr(each.detail), "dim"), (remedy, "cyan" if each.offer else "dim")])
        table([">", "", "", ""], rows, "  ", clip=False)
        for number, reason in enumerate(reasons, 1):
            say((f"  [{number}] {reason}", "dim"))
