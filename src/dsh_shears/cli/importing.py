"""`import`: take in an exported file, or take over the edits of other plugins."""

from pathlib import Path

import click

from dsh_shears.cli.language import language
from dsh_shears.cli.outcome import quoted, report
from dsh_shears.cli.params import command, dry_option, json_option, needs, open_workspace
from dsh_shears.cli.terminal import one_line, padded, print_json, say, tr


@command("import")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--anyway", is_flag=True)
@dry_option
@json_option
def import_(file: Path | None, anyway: bool, dry: bool, as_json: bool) -> None:
    needs("--anyway", anyway, "FILE", file)
    if file is None:
        _from_other_plugins(dry, as_json)
        return

    from dsh_shears.session import export_import, input_file

    report(None, export_import.import_edits(open_workspace(), input_file.read(file), dry=dry, anyway=anyway), as_json)


def _from_other_plugins(dry: bool, as_json: bool) -> None:
    from dsh_shears.session.plugin_import import import_all

    workspace = open_workspace()
    found = import_all(workspace, dry=dry, language="en" if as_json else language())
    if as_json:
        print_json(found)
        return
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
