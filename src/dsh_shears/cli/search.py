"""`search` is literal, in one session or all of them, and one bad log stops nothing. `recall` ranks."""

import gc
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import click

from dsh_shears.cli.command import command, finish_if_json, wants_json
from dsh_shears.cli.terminal import Part, hanging, note, one_line, padded, say, state, title, tr
from dsh_shears.conversation.search import Matcher, matcher
from dsh_shears.locale.errors import ShearsError
from dsh_shears.params.declare import COUNT, Arg
from dsh_shears.reports.search import Hit, search_file
from dsh_shears.session import titles as session_titles
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace

PROGRESS_LINES = 10  # when stderr is not a terminal


@command
def search(
    workspace: Workspace,
    words: Annotated[list[str], Arg("[SESSION] TEXT", unnamed="always")],
    everywhere: Annotated[bool, Arg(flag="all")] = False,
    regex: bool = False,
    limit: Annotated[int | None, COUNT] = None,
) -> None:
    if len(words) != (1 if everywhere else 2):
        raise click.UsageError(tr("usage.search"))
    wanted = matcher(words[-1], regex=regex)
    titles: dict[str, str] = {}
    if everywhere:
        hits = _everywhere(workspace, wanted, titles)
    else:
        hits = search_file(workspace, workspace.host.resolve(words[0]), wanted)
    if wants_json():
        found = list(islice(hits, limit))
        _progress("")
        finish_if_json(found)
    total, current = 0, None
    for hit in islice(hits, limit):
        if everywhere and hit.session != current:
            _progress("")
            title(current := hit.session, titles[current])
        marks: list[Part] = [] if hit.state == "kept" else ["  ", state(hit.state)]
        say(*_place(hit.turn, hit.seq, hit.role), *marks)
        hanging(("  ", ""), *_marked(hit.excerpt, "" if regex else words[-1]))
        total += 1
    _progress("")
    note(tr("cli.search.hits", n=total) if total else tr("cli.search.none"))


@command
def recall(session: Session, query: Annotated[str, Arg(unnamed="always")], limit: Annotated[int, COUNT] = 10) -> None:
    from dsh_shears.reports.recall import passages

    found = passages(session, query, limit=limit)
    finish_if_json(found)
    for hit in found:
        say(*_place(hit.turn, hit.seq, hit.role))
        hanging(("  ", ""), *_marked(hit.excerpt, query))
    if not found:
        note(tr("cli.search.none"))


def _place(turn: int, seq: int, role: str) -> list[Part]:
    return [(tr("cli.turn", turn=turn), "bold"), (f"  seq {seq}  " + tr(f"cli.role.{role}"), "dim")]


def _marked(excerpt: str, text: str) -> list[Part]:
    pieces = re.split(f"({re.escape(text)})", excerpt, flags=re.IGNORECASE) if text else [excerpt]
    return [(piece, "yellow" if index % 2 else "") for index, piece in enumerate(pieces)]


def _progress(text: str) -> None:
    """Overwrite the terminal's current line."""
    if sys.stderr.isatty():
        click.echo(f"\r{padded(text, 39)}\r", nl=False, err=True)


def _everywhere(workspace: Workspace, wanted: Matcher, titles: dict[str, str]) -> Iterator[Hit]:
    gc.enable()  # or a cycle would keep its whole session in memory
    listings = session_titles.listings(workspace)
    for done, listing in enumerate(listings):
        progress = tr("cli.search.progress", done=done + 1, total=len(listings))
        if sys.stderr.isatty():
            _progress(progress)
        elif done % -(-len(listings) // PROGRESS_LINES) == 0:
            note(progress)
        titles[listing.id] = listing.title
        try:
            yield from search_file(workspace, Path(listing.path), wanted)
        except ShearsError as error:
            if error.code == "store-unavailable":
                raise
            _progress("")
            note((tr("cli.search.skipped"), "yellow"), one_line(f"{listing.id}: {tr(error)}"))
