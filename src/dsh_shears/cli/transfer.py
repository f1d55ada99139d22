"""`export` and `clean`: take a session's edits along, and remove those of deleted sessions."""

from pathlib import Path

import click

from dsh_shears.cli.params import TEXT, command, dry_option, json_option, open_session, open_workspace, session_argument
from dsh_shears.cli.terminal import print_json, say, tr


@command()
@session_argument
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def export(name: str, file: Path, as_json: bool) -> None:
    from dsh_shears.session import export_import

    saved = export_import.save(export_import.export(open_session(name)), file)
    if as_json:
        print_json(saved)
        return
    for words in saved.words():
        say(tr(words))


@command()
@click.argument("ids", metavar="[ID]...", nargs=-1, type=TEXT)
@dry_option
@json_option
def clean(ids: tuple[str, ...], dry: bool, as_json: bool) -> None:
    from dsh_shears.session import cleaning

    workspace = open_workspace()
    found = cleaning.clean(workspace, dry=dry or not as_json, only=ids or None)
    if as_json:
        print_json(found)
        return
    for each in found.removed:
        say((each.label, "cyan"), "  ", tr(each.words))
    if found.removed and not dry:
        found = cleaning.clean(workspace, only=[each.session for each in found.removed])
    say((tr(found.words), "bold"))
    if found.kept:
        say("\n", tr("clean.kept", command="shears clean ID"))
    for each in found.kept:
        say((each.label, "yellow"), "  ", tr(each.words))
