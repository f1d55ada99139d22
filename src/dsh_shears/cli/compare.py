"""`compare`: two answers in aligned columns, or as two files for another diff tool."""

from collections.abc import Iterator
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict

from dsh_shears.cli import outcome
from dsh_shears.cli.command import command, finish_if_json
from dsh_shears.cli.terminal import Part, clipped, columns, say, say_lines, table, tr, wrapped
from dsh_shears.compare.words import Span
from dsh_shears.locale.errors import ShearsError
from dsh_shears.params.declare import Arg
from dsh_shears.params.shared import TwoTurns
from dsh_shears.reports import comparing
from dsh_shears.reports.comparing import Comparison, Metric
from dsh_shears.session.session import Session
from dsh_shears.view.lookup import current_text, message_of_turn

GUTTERS = {"same": ("   ", ""), "changed": (" | ", "yellow"), "left": (" < ", "red"), "right": (" > ", "green")}


@command
def compare(
    session: Session, params: TwoTurns, diff_only: bool = False, files: Annotated[Path | None, Arg("DIR")] = None
) -> None:
    a, b = params.a, params.b
    found = comparing.compare(session, a, b)
    written = [_write(session, turn, files) for turn in (a, b)] if files else []
    rows = [row for row in found.rows if not (diff_only and row.kind == "same")]
    finish_if_json(asdict(found) | {"rows": rows} | ({"files": written} if written else {}))
    if written:
        say(tr("cli.compare.wrote"), "\n", (outcome.quoted("code", "--diff", *written), "cyan"))
    else:
        say_lines(_columns(found, diff_only))
        table(
            ["", ">" + tr("cli.turn", turn=a), ">" + tr("cli.turn", turn=b), ""],
            [_metric(metric, a, b) for metric in found.metrics],
        )
    stats = found.stats
    say("\n", tr("cli.compare.stats", n=stats.total, same=stats.same, changed=stats.changed, alone=stats.one_sided))
    if found.can_keep_one:
        say(tr("cli.compare.keep-one"))
        say_lines([["  ", (outcome.command_line(session, "drop", "--from", turn), "cyan")] for turn in (a, b)])


def _write(session: Session, turn: int, folder: Path) -> str:
    """Never over a file that holds something else, which may be the user's merge."""
    text = (current_text(session.view, message_of_turn(session.view, turn)) + "\n").encode()
    path = folder / f"turn-{turn}.md"
    if path.exists() and path.read_bytes() != text:
        raise ShearsError("export-failed", "compare-file", path=str(path))
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text)
    return str(path)


def _metric(metric: Metric, a: int, b: int) -> list[Part]:
    def figure(value: int | str | None) -> str:
        if isinstance(value, int):
            return f"{value / 1000:,.1f} s" if metric.name == "duration" else f"{value:,}"
        return value or tr("cli.unavailable")

    larger = (
        tr("cli.compare.larger", turn=a if metric.larger == "a" else b, by=figure(metric.by)) if metric.larger else ""
    )
    return [(tr(f"cli.metric.{metric.name}"), "dim"), figure(metric.a), figure(metric.b), (larger, "yellow")]


def _columns(found: Comparison, diff_only: bool) -> Iterator[list[Part]]:
    width = (columns() - 3) // 2
    heads = [
        clipped(tr("cli.compare.side", turn=side.turn, question=side.question), width) for side in (found.a, found.b)
    ]
    yield [(heads[0], "bold"), "   ", (heads[1].rstrip(), "bold")]
    yield [("-" * width + "   " + "-" * width, "dim")]
    for hidden, rows in groupby(found.rows, lambda row: diff_only and row.kind == "same"):
        if hidden:
            same = tr("cli.compare.same", n=len(list(rows)))
            yield [(same.center(2 * width + 3).rstrip(), "dim")]
            yield []
            continue
        for row in rows:
            sides = _side(row.left, "red", width), _side(row.right, "green", width)
            for (left, used), (right, _) in zip_longest(*sides, fillvalue=([], 0)):
                yield [*left, " " * (width - used), GUTTERS[row.kind], *right]
            yield []


def _side(spans: list[Span], style: str, width: int) -> list[tuple[list[tuple[str, str]], int]]:
    return wrapped([(span.text, style if span.changed else "") for span in spans], width)
