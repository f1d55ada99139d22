"""The command that shows and sets a session's autopilot, and reads and corrects its notes."""

from typing import Annotated, Literal

import click
from msgspec.structs import replace

from dsh_shears.cli import texts
from dsh_shears.cli.command import command, finish_if_json
from dsh_shears.cli.outcome import command_line, report
from dsh_shears.cli.terminal import field, literal, note, say, tr
from dsh_shears.edits.notes import CorrectRequest
from dsh_shears.edits.swapped_notes import sheet_named
from dsh_shears.params.declare import Arg
from dsh_shears.params.shared import AutopilotParams
from dsh_shears.session.autopilot import configure, model_notes
from dsh_shears.session.editing import perform
from dsh_shears.session.session import Session
from dsh_shears.settings import is_auto

SWITCHES = {"on": True, "off": False, "default": None}


class WithCorrection(AutopilotParams, frozen=True, kw_only=True):
    correct: Annotated[str | None, Arg("ID")] = None
    text: Annotated[str | None, Arg(prose=True, needs="correct")] = None


def _print_notes(session: Session) -> None:
    found = model_notes(session)
    finish_if_json(found)
    for sheet in found.sheets:
        say((sheet.id, "bold"), "  ", (tr("autopilot.waiting" if sheet.waiting else "autopilot.swapped"), "dim"))
        say(sheet.text + "\n")
    if not found.sheets:
        say(tr("autopilot.none"))


def _correct(session: Session, name: str, text: str | None, *, dry: bool) -> None:
    if text is not None:
        report(session, perform(session, CorrectRequest(id=name, text=text, dry=dry)))
        return
    with texts.edited(sheet_named(session.now, name).text, keep=dry) as (text, draft):
        outcome = perform(session, CorrectRequest(id=name, text=text, dry=dry))
    if dry:
        note(tr("cli.draft-kept", path=str(draft)))
    report(session, outcome)


@command
def autopilot(
    session: Session,
    params: WithCorrection,
    switch: Annotated[Literal["on", "off", "default"] | None, Arg(unnamed="always")] = None,
    notes: bool = False,
) -> None:
    chosen, dry = any(each is not None for each in (params.threshold, params.target, params.mode)), params.dry
    if switch == "default" and chosen:
        raise click.UsageError(tr("usage.autopilot-default"))
    if bool(switch or chosen) + notes + (params.correct is not None) > 1:
        raise click.UsageError(tr("usage.autopilot-notes"))
    if params.correct is not None:
        _correct(session, params.correct, params.text, dry=dry)
    elif notes:
        _print_notes(session)
    else:
        _show_or_set(session, params, switch, chosen=chosen)


def _show_or_set(session: Session, params: AutopilotParams, switch: str | None, *, chosen: bool) -> None:
    dry = params.dry
    before = after = session.piloting
    if switch or chosen:
        after = configure(session, replace(params, enabled=SWITCHES[switch] if switch else before.enabled))
    finish_if_json(after)
    whose = tr("cli.autopilot.own" if after.own else "cli.autopilot.profile")
    switched = tr("cli.autopilot.on" if after.enabled else "cli.autopilot.off")
    say((tr("cli.autopilot.would" if dry and after != before else "cli.autopilot.is", state=switched), "bold"), whose)
    threshold, target = after.threshold, after.target
    starts = tr("cli.of-window", share=threshold) if threshold.endswith("%") else threshold
    field(tr("cli.autopilot.threshold"), tr("cli.autopilot.auto") if is_auto(threshold) else starts)
    field(tr("cli.autopilot.target"), tr("cli.autopilot.of-that", share=target) if target.endswith("%") else target)
    field(tr("cli.autopilot.mode"), tr(f"autopilot.mode.{after.mode}"))
    found = model_notes(session)
    field(tr("cli.autopilot.price"), tr(found.price), "dim")
    if found.failure:
        field(tr("cli.label.note"), tr(found.failure), "yellow")
    if after != before and not dry:
        own = ["on" if before.enabled else "off", "--threshold", before.threshold, "--target", before.target]
        own += ["--mode", before.mode] * (before.mode != after.mode)
        literal(tr("cli.label.undo"), command_line(session, "autopilot", *(own if before.own else ["default"])))
