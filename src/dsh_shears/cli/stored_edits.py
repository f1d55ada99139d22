"""Commands that look after stored edits: export, import (of other plugins' too), clean and recover."""

from pathlib import Path
from typing import Annotated

from dsh_shears.cli.command import SessionName, command, finish_if_json, wants_json
from dsh_shears.cli.language import language
from dsh_shears.cli.outcome import quoted, report
from dsh_shears.cli.terminal import one_line, padded, say, tr
from dsh_shears.other_plugins.importing import import_all
from dsh_shears.params.declare import Arg
from dsh_shears.params.shared import CleanParams, ImportParams, RecoverParams
from dsh_shears.session import cleaning, export_import, recovery
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace


@command
def import_(workspace: Workspace, params: ImportParams | None = None, dry: bool = False) -> None:
    if params:
        report(None, export_import.import_edits(workspace, params.file, dry=dry, anyway=params.anyway))
        return
    found = import_all(workspace, dry=dry, language="en" if wants_json() else language())
    finish_if_json(found)
    if not found.files:
        say(tr("cli.import.none", home=str(workspace.home)))
        return
    for file in found.files:
        say((padded(tr("cli.import.read"), 9), "dim"), file)
    for placed in found.placed:
        say(
            (padded(tr("cli.import.fits" if dry else "cli.import.placed"), 9), "green"),
            one_line(f"{placed.session}, {placed.entry}"),
        )
        for prompt in placed.prompts:
            say("  ", one_line(tr("import.drops", turn=prompt.turn, text=prompt.text)))
        if placed.id:
            say(
                (padded("  " + tr("cli.label.undo"), 9), "dim"),
                (quoted("shears", "undo", placed.session, placed.id), "cyan"),
            )
    for each in found.skipped:
        say(
            (padded(tr("cli.import.skipped"), 9), "yellow"),
            one_line(f"{each['session']}, {each['entry']}: {each['reason']}"),
        )
    counts = {"placed": len(found.placed), "skipped": len(found.skipped)}
    say((tr("cli.import.would" if dry else "cli.import.done", **counts), "bold"))


@command
def export(session: Session, file: Annotated[Path, Arg(unnamed="always")]) -> None:
    saved = export_import.save(export_import.export(session), file)
    finish_if_json(saved)
    for words in saved.words():
        say(tr(words))


@command
def clean(workspace: Workspace, params: CleanParams) -> None:
    found = cleaning.clean(workspace, dry=params.dry or not wants_json(), only=params.only)
    finish_if_json(found)
    for each in found.removed:
        say((each.label, "cyan"), "  ", tr(each.words))
    if found.removed and not params.dry:
        found = cleaning.clean(workspace, only=[each.session for each in found.removed])
    say((tr(found.words), "bold"))
    if found.kept:
        say("\n", tr("clean.kept", command="shears clean ID"))
    for each in found.kept:
        say((each.label, "yellow"), "  ", tr(each.words))


@command
def recover(workspace: Workspace, name: SessionName, params: RecoverParams) -> None:
    found = recovery.recover(workspace, workspace.host.resolve(name), params.parent)
    finish_if_json(found)
    say(tr("recovered", n=found.edits))
