"""Commands that put the user's words in front of the model: rewrites and pins."""

from pathlib import Path

import click

from dsh_shears.cli import texts
from dsh_shears.cli.outcome import edit, report
from dsh_shears.cli.params import (
    TEXT,
    choose,
    command,
    dry_option,
    json_option,
    needs,
    open_session,
    session_argument,
)
from dsh_shears.cli.terminal import Part, headings, note, print_json, say, span, table, tr

file_option = click.option("--file", type=click.Path(allow_dash=True), metavar="FILE")


@command()
@session_argument
@click.option("--turn", type=int, required=True, metavar="N")
@click.option("--user", is_flag=True)
@click.option("--text", type=TEXT)
@file_option
@click.option("--restore", is_flag=True)
@dry_option
@json_option
def rewrite(
    name: str, turn: int, user: bool, text: str | None, file: str | None, restore: bool, dry: bool, as_json: bool
) -> None:
    from dsh_shears.edits.rewrite import RewriteRequest, changes
    from dsh_shears.session.editing import perform
    from dsh_shears.view.lookup import current_text, message_of_turn

    choose({"--text": text, "--file": file, "--restore": restore}, required=False)
    text = "" if restore else text if file is None else texts.read(file)
    session = open_session(name)
    item = message_of_turn(session.view, turn, prompt=user)
    if text is not None:
        edit(session, RewriteRequest(message_id=item.id, text=text, dry=dry), as_json)
        return
    perform(session, RewriteRequest(message_id=item.id, text="", dry=True))  # refuse now, not after the typing
    base = len(changes(session.now, item.id))
    with texts.edited(current_text(session.view, item), keep=dry) as (text, draft):
        outcome = perform(session, RewriteRequest(message_id=item.id, text=text, base_version=base, dry=dry))
    if dry:
        note(tr("cli.draft-kept", path=str(draft)))
    report(session, outcome, as_json)


@command()
@session_argument
@click.option("--text", type=TEXT)
@file_option
@click.option("--turn", type=int, metavar="N")
@click.option("--answer", is_flag=True)
@click.option("--when", type=TEXT, multiple=True, metavar="WORD")
@click.option("--depth", type=int, metavar="N")
@click.option("--replace", type=TEXT, metavar="ID")
@click.option("--reset", is_flag=True)
@dry_option
@json_option
def pin(
    name: str,
    text: str | None,
    file: str | None,
    turn: int | None,
    answer: bool,
    when: tuple[str, ...],
    depth: int | None,
    replace: str | None,
    reset: bool,
    dry: bool,
    as_json: bool,
) -> None:
    from dsh_shears.edits.pin import PinRequest

    needs("--answer", answer, "--turn", turn)
    needs("--reset", reset, "--replace", replace)
    rule_only = replace is not None and (bool(when) or depth is not None or reset)
    choose({"--text": text, "--file": file, "--turn": turn}, required=not rule_only)
    text = text if file is None else texts.read(file)
    request = PinRequest(
        text=text, turn=turn, answer=answer, when=list(when) or None, depth=depth, id=replace, reset=reset, dry=dry
    )
    edit(open_session(name), request, as_json)


@command()
@session_argument
@click.argument("file", type=click.Path(path_type=Path))
@dry_option
@json_option
def lore(name: str, file: Path, dry: bool, as_json: bool) -> None:
    from dsh_shears.edits.lorebook import LorebookRequest
    from dsh_shears.session import input_file

    request = LorebookRequest(file=input_file.read(file), name=click.format_filename(file.stem), dry=dry)
    edit(open_session(name), request, as_json)


@command()
@session_argument
@click.argument("pin_id", metavar="ID", type=TEXT)
@dry_option
@json_option
def unpin(name: str, pin_id: str, dry: bool, as_json: bool) -> None:
    from dsh_shears.edits.pin import UnpinRequest

    edit(open_session(name), UnpinRequest(id=pin_id, dry=dry), as_json)


@command()
@session_argument
@json_option
def pins(name: str, as_json: bool) -> None:
    from dsh_shears.reports import pins as pinning

    session = open_session(name)
    found = pinning.pins(session)
    if as_json:
        print_json(found)
        return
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
