"""Commands about the edits themselves: their history, what is in force, what requests lost."""

import sys
from typing import Annotated

from dsh_shears.cli.command import command, finish_if_json, print_list
from dsh_shears.cli.sessions import print_messages
from dsh_shears.cli.terminal import Part, field, headings, one_line, say, short_id, span, state, tr, when
from dsh_shears.conversation.turns import name_turns
from dsh_shears.params.declare import COUNT, Arg, EditId, Params
from dsh_shears.reports import history as report
from dsh_shears.reports import in_force
from dsh_shears.reports.history import HistoryDetail, HistoryEntry
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace
from dsh_shears.store.audit import AuditRow


class HistoryParams(Params, frozen=True, kw_only=True):
    id: EditId = None
    originals: Annotated[bool, Arg(needs="id")] = False
    limit: Annotated[int | None, COUNT] = None


@command
def history(session: Session, params: HistoryParams) -> None:
    if params.id is None:
        entries = report.history(session, 0, params.limit).entries
        titles = headings("id", "kind", "state", "turns", "when", "by", "text")
        print_list(entries, titles, map(_row, entries), tr("cli.history.none"))
    elif params.originals:
        messages = report.originals(session, params.id, 0, params.limit or sys.maxsize, chars=None).messages
        print_messages(messages, tr("cli.history.no-originals", id=params.id))
    else:
        _detail(report.detail(session, params.id))


def _row(entry: HistoryEntry) -> list[Part]:
    now = state(entry.state)
    if entry.partial:
        now = (f"{now[0]} {entry.landed}/{entry.planned}", "yellow")
    turns, text = span(entry.first_turn, entry.last_turn), entry.excerpt or tr(entry.subject)
    return [(entry.id, "cyan"), tr(f"kind.{entry.kind}"), now, turns, when(entry.time)[5:], tr(f"by.{entry.by}"), text]


def _detail(detail: HistoryDetail) -> None:
    finish_if_json(detail)
    entry, usage = detail.entry, detail.entry.usage
    whys = {each: tr(f"cli.history.{each}") for each in ("pending", "stale", "off")}
    why = tr("cli.history.under", id=entry.superseded_by) if entry.superseded_by else whys.get(entry.state)
    say((f"{tr(f'kind.{entry.kind}')} {entry.id}", "bold"), "  ", state(entry.state), f" ({why})" if why else "")
    made = "cli.history.inherited" if entry.inherited else "cli.history.made"
    before, after = entry.tokens_before, entry.tokens_after
    used = usage and tr("cli.history.usage", input=usage.total_input, output=usage.output_tokens)
    facts = [
        ("cli.label.made", tr(made, time=when(entry.time), by=tr(f"by.{entry.by}"))),
        ("cli.column.turns", span(entry.first_turn, entry.last_turn)),
        ("cli.label.covers", entry.originals and tr("cli.history.covers", n=entry.originals)),
        ("cli.column.tokens", before is not None and tr("cli.history.tokens", before=before, after=after)),
        ("cli.label.model", entry.route),
        ("cli.label.usage", used or (entry.route and tr("cli.unavailable"))),
        ("cli.label.note", entry.settled and tr("cli.history.settled")),
        ("cli.label.note", entry.partial and tr("cli.history.partial", landed=entry.landed, planned=entry.planned)),
        ("cli.label.error", entry.error and one_line(entry.error)),
    ]
    for label, value in facts:
        if value:
            field(tr(label), str(value))
    if detail.text:
        say("\n", detail.text)


@command
def rules(workspace: Workspace, session: Session | None = None) -> None:
    found = in_force.rules(workspace, session.id if session else None)
    rows: list[list[Part]] = [
        [short_id(r.session), (r.id, "cyan"), tr(f"kind.{r.kind}"), span(r.first_turn, r.last_turn), when(r.time)]
        for r in found
    ]
    print_list(found, headings("session", "id", "kind", "turns", "since"), rows, tr("cli.rules.none"))


@command
def audit(workspace: Workspace, session: Session | None = None, limit: Annotated[int, COUNT] = 20) -> None:
    found = workspace.audit.latest(session.id if session else None, limit)
    rows: list[list[Part]] = [
        [when(r.time)[5:], short_id(r.session), tr(f"cli.audit.event.{r.event}"), _effect(r)] for r in found
    ]
    print_list(found, headings("when", "session", "event", "effect"), rows, tr("cli.audit.none"))


def _effect(row: AuditRow) -> str:
    if row.detail:
        return row.detail
    turns = name_turns(row.dropped_turns)
    counts = [
        row.removed
        and tr("cli.audit.dropped" if row.dropped_turns else "cli.audit.removed", count=row.removed, turns=turns),
        row.replaced and tr("cli.audit.replaced", count=row.replaced),
        row.restored and tr("cli.audit.restored", count=row.restored),
        row.pinned and tr("cli.audit.pinned", count=row.pinned),
    ]
    effect = tr("list.separator").join(str(each) for each in counts if each)
    return tr("cli.audit.in-turn", turn=row.turn, effect=effect) if row.turn else effect
