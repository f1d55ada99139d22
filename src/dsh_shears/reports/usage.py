"""What all the sessions of a home have used and cost: by day, by model and by workspace, and which cost most."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from msgspec import Struct

from dsh_shears.conversation.model import LogUsage
from dsh_shears.edits.summarize import our_summaries
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Failure
from dsh_shears.reports.spending import Totals, added, by_quarter, priced
from dsh_shears.session import titles
from dsh_shears.session.host import Host
from dsh_shears.session.workspace import Workspace
from dsh_shears.view.unlocked import Unlocked

DEAREST = 10
READERS = 2  # threads: one decompresses while another parses
BATCH = 200  # logs that are read before the engine is heard from again
_UNIT_MS = {"h": 3_600_000, "d": 86_400_000, "w": 604_800_000}


class UsageRow(Struct):
    name: str
    totals: Totals


class SessionUsage(Struct, kw_only=True):
    id: str
    title: str
    workspace: str
    totals: Totals  # with its subagents
    subagents: int


class Unread(Struct):
    path: str
    problem: Failure


class UsageReport(Struct, kw_only=True):
    since: int | None  # milliseconds since the epoch
    sessions: int  # that made a call in that time, subagents' too
    totals: Totals
    days: list[UsageRow]  # by the local clock, oldest first
    models: list[UsageRow]  # this and the rest: dearest first
    workspaces: list[UsageRow]
    dearest: list[SessionUsage]
    unread: list[Unread]  # logs that no figure counts


class _Cell(Struct):
    """One session's calls to one model on one day."""

    log: LogUsage
    day: str
    model: str
    totals: Totals


def parse_since(text: str | None) -> int | None:
    """Milliseconds since the epoch, from a time before now such as "7d", or from a date."""
    if text is None:
        return None
    if found := re.fullmatch(r"(\d{1,4})([hdw])", text.strip().lower()):
        return max(0, round(time.time() * 1000) - int(found[1]) * _UNIT_MS[found[2]])
    with suppress(ValueError, OSError, OverflowError):
        return max(0, round(datetime.fromisoformat(text.strip()).timestamp() * 1000))
    raise ShearsError("invalid-range", "since", text=repr(text[:40]))


def _read(host: Host, path: Path) -> LogUsage | Unread:
    try:
        return host.read_usage(path)
    except ShearsError as error:
        return Unread(str(path), Failure.of(error))


def _count_once(logs: list[LogUsage]) -> None:
    """A fork repeats its parent's calls. They count for the parent, or for the oldest fork if the parent is gone."""
    repeated = {(call.id, call.time) for log in logs for call in log.calls if call.inherited}
    unclaimed = repeated and repeated - {(c.id, c.time) for log in logs for c in log.calls if not c.inherited}
    for log in sorted(logs, key=lambda log: log.header.created_at):
        if log.header.is_seeded:
            log.calls = [call for call in log.calls if not call.inherited or (call.id, call.time) in unclaimed]
            unclaimed.difference_update((call.id, call.time) for call in log.calls)


def _cells(workspace: Workspace, logs: list[LogUsage], since: int) -> list[_Cell]:
    prices, cells = workspace.settings.price_list, []
    for log in logs:
        quarters = by_quarter(call for call in log.calls if call.time >= since)
        grouped: dict[tuple[str, str], list[Totals]] = defaultdict(list)
        for (start, provider, model), usages in quarters.items():
            day = time.strftime("%Y-%m-%d", time.localtime(start // 1000))
            grouped[day, f"{provider}/{model}"].append(priced(start, provider, model, usages, prices))
        cells += [_Cell(log, day, model, added(parts)) for (day, model), parts in grouped.items()]
    return cells


def _dearness(totals: Totals) -> tuple[float, int]:
    return -(totals.cost or 0), -(totals.uncached + totals.output)


def _by(cells: Iterable[_Cell], name: Callable[[_Cell], str]) -> list[UsageRow]:
    grouped: dict[str, list[Totals]] = defaultdict(list)
    for cell in cells:
        grouped[name(cell)].append(cell.totals)
    return sorted((UsageRow(key, added(parts)) for key, parts in grouped.items()), key=lambda r: _dearness(r.totals))


def _dearest(workspace: Workspace, logs: dict[str, LogUsage], cells: list[_Cell]) -> list[SessionUsage]:
    def root(cell: _Cell) -> str:
        header, seen = cell.log.header, set()
        while header.origin == "subagent" and header.id not in seen and header.parent_session in logs:
            seen.add(header.id)
            header = logs[header.parent_session].header
        return header.id

    members: dict[str, set[str]] = defaultdict(set)
    for cell in cells:
        members[root(cell)].add(cell.log.header.id)
    return [
        SessionUsage(
            id=row.name,
            title=titles.shown(workspace, row.name, logs[row.name].title, logs[row.name].header.parent_session),
            workspace=logs[row.name].header.cwd,
            totals=row.totals,
            subagents=len(members[row.name] - {row.name}),
        )
        for row in _by(cells, root)[:DEAREST]
    ]


def usage(workspace: Workspace, since: int | None = None, unlocked: Unlocked = nullcontext) -> UsageReport:
    """The logs are read `unlocked`, where the engine's other calls need not wait."""
    paths = workspace.host.logs_changed_since(since or 0)
    read: list[LogUsage | Unread] = []
    with ThreadPoolExecutor(READERS) as pool:
        for at in range(0, len(paths), BATCH):
            with unlocked():
                read += pool.map(partial(_read, workspace.host), paths[at : at + BATCH])
    logs = {each.header.id: each for each in reversed(read) if isinstance(each, LogUsage)}  # of copies, the newest
    for name in logs.keys() & workspace.store.sessions():
        logs[name].calls += our_summaries(workspace.store.edits(name))
    _count_once(list(logs.values()))
    cells = _cells(workspace, list(logs.values()), since or 0)
    return UsageReport(
        since=since,
        sessions=len({cell.log.header.id for cell in cells}),
        totals=added(cell.totals for cell in cells),
        days=sorted(_by(cells, lambda cell: cell.day), key=lambda row: row.name),
        models=_by(cells, lambda cell: cell.model),
        workspaces=_by(cells, lambda cell: cell.log.header.cwd),
        dearest=_dearest(workspace, logs, cells),
        unread=[each for each in read if isinstance(each, Unread)],
    )
