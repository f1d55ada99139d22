"""Commands that show where the tokens and the money went: one session request by request, and all sessions."""

from collections.abc import Sequence
from typing import Literal

from dsh_shears.cli.command import command, finish_if_json
from dsh_shears.cli.language import language
from dsh_shears.cli.outcome import command_line, offer_line
from dsh_shears.cli.terminal import Part, bar, hanging, headings, note, say, short_id, table, title, tr, when
from dsh_shears.conversation.prices import Money
from dsh_shears.params.shared import Period
from dsh_shears.reports import timeline as timeline_report
from dsh_shears.reports import usage as usage_report
from dsh_shears.reports.spending import Totals
from dsh_shears.reports.timeline import RequestRow, Timeline
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace

BAR_CELLS = 12
LISTED_BREAKS = 5
FIGURES = (">calls", ">uncached", ">cached", ">output", ">hit", ">cost")


def _money(money: Money | None) -> str:
    return money.text(language()) if money else "-"


def _figures(totals: Totals) -> list[Part]:
    counts = [f"{number:,}" for number in (totals.calls, totals.uncached, totals.cached, totals.output)]
    return [*counts, "-" if totals.hit_rate is None else f"{totals.hit_rate:.1%}", _money(totals.money)]


def _gaps(totals: Totals) -> None:
    if totals.unpriced:
        say((tr("cli.spending.unpriced", n=totals.unpriced), "dim"))
    if totals.unreported:
        say((tr("cli.spending.unreported", n=totals.unreported), "dim"))


@command
def timeline(session: Session, by: Literal["request", "turn"] = "request", breaks: bool = False) -> None:
    found = timeline_report.timeline(session)
    finish_if_json(found)
    title(session.id, session.view.title)
    if not found.requests:
        say(tr("error.target-not-found.no-requests"))
        return
    if not breaks:
        (_turns if by == "turn" else _requests)(found)
    _totals(found)
    _breaks(session, found, None if breaks else LISTED_BREAKS)


def _requests(found: Timeline) -> None:
    largest = max(row.tokens for row in found.requests)

    def cells(row: RequestRow) -> list[Part]:
        marks = [tr("cli.timeline.inherited")] * row.inherited + list(dict.fromkeys(tr(m.label) for m in row.marks))
        if row.cold:
            marks.insert(0, tr("cli.timeline.cold", tokens=row.cold.tokens, cause=tr(f"cause.{row.cold.cause}")))
        counts = [f"{n:,}" for n in (row.uncached, row.cached, row.output)]
        return [
            str(row.seq),
            f"{row.turn}.{row.step}",
            *(counts if row.reported else [f"~{row.tokens:,}", "-", "-"]),
            _money(row.money),
            bar(row.tokens, largest, BAR_CELLS, "red" if row.cold else "cyan"),
            (tr("list.separator").join(marks), "red" if row.cold else "dim"),
        ]

    table(headings(">seq", ">turn", ">uncached", ">cached", ">output", ">cost", "", ""), map(cells, found.requests))


def _turns(found: Timeline) -> None:
    largest = max(row.tokens for row in found.turns)
    rows: list[list[Part]] = []
    for row in found.turns:
        marks = [tr("cli.timeline.breaks", n=row.breaks, tokens=row.cold_tokens)] * bool(row.breaks)
        marks += [tr("cli.timeline.inherited")] * row.inherited + [tr(f"mark.kind.{kind}") for kind in row.marks]
        drawn = bar(row.tokens, largest, BAR_CELLS, "red" if row.breaks else "cyan")
        words = tr("list.separator").join(marks), "red" if row.breaks else "dim"
        rows.append([str(row.turn), *_figures(row.totals), f"{row.tokens:,}", drawn, words])
    table(headings(">turn", *FIGURES, ">context", "", ""), rows)


def _totals(found: Timeline) -> None:
    rows: list[list[Part]] = [
        [*_figures(totals), tr(f"cli.spending.{name}")]
        for name, totals in {
            "answers": found.answers,
            "summaries": found.summaries,
            "subagents": found.delegated,
        }.items()
        if totals.calls and found.overall.calls != found.answers.calls
    ]
    rows.append([*_figures(found.overall), (tr("cli.spending.total"), "bold")])
    if found.inherited.calls:
        rows.append([*_figures(found.inherited), (tr("cli.spending.inherited"), "dim")])
    say()
    table(headings(*FIGURES, ""), rows)
    _gaps(found.overall)
    if unread := sum(bool(child.problem) for child in found.subagents):
        say((tr("cli.spending.unread-subagents", n=unread), "yellow"))


def _breaks(session: Session, found: Timeline, limit: int | None) -> None:
    if not found.breaks:
        if found.answers.cached:
            say("\n", tr("cli.timeline.no-breaks"))
        return
    count, tokens = sum(each.breaks for each in found.breaks), sum(each.tokens for each in found.breaks)
    say("\n", (tr("cli.timeline.breaks", n=count, tokens=tokens), "bold"))
    causes = [[f"{e.breaks:,}", f"{e.tokens:,}", _money(e.money), tr(f"cause.{e.cause}")] for e in found.breaks]
    table(headings(">breaks", ">tokens", ">extra", "cause"), causes, "  ")
    cold = [(row, row.cold) for row in found.requests if row.cold and not row.inherited]
    listed = sorted(cold, key=lambda pair: -pair[1].tokens)[:limit] if limit else cold
    say()
    for row, each in listed:
        head = tr("cli.timeline.break", seq=row.seq, turn=row.turn, when=when(row.time), tokens=each.tokens)
        say(head, f"  {_money(each.money)}" * bool(each.money))
        for reason in each.reasons:
            hanging(("  ", ""), tr(reason))
    if len(listed) < len(cold):
        say((tr("cli.timeline.all-breaks"), "dim"), (command_line(session, "timeline", "--breaks"), "cyan"))
    offers = {offer_line(session, each.offer.route, each.offer.body): each.offer for _, each in cold if each.offer}
    for line, offer in offers.items():
        say(tr("cli.offer", label=offer.label), (f"{line} --dry", "cyan"))


@command
def usage(workspace: Workspace, params: Period) -> None:
    found = usage_report.usage(workspace, usage_report.parse_since(params.since))
    finish_if_json(found)
    if found.unread:
        first = found.unread[0]
        problem = tr(first.problem.key, **first.problem.details)
        note((tr("cli.usage.unread", n=len(found.unread), path=first.path, problem=problem), "yellow"))
    if not found.sessions:
        say(tr("cli.usage.none"))
        return
    for heading, rows in {"day": found.days, "model": found.models, "workspace": found.workspaces}.items():
        _section(heading, [(row.totals, row.name) for row in rows])
    named = [
        (
            row.totals,
            f"{short_id(row.id)}  {row.title}" + tr("cli.usage.subagents", n=row.subagents) * bool(row.subagents),
        )
        for row in found.dearest
    ]
    _section("dearest", named)
    table(headings(*FIGURES, ""), [[*_figures(found.totals), (tr("cli.usage.total", n=found.sessions), "bold")]])
    _gaps(found.totals)


def _section(heading: str, rows: Sequence[tuple[Totals, str]]) -> None:
    table(headings(*FIGURES, heading), [[*_figures(totals), name] for totals, name in rows])
    say()
