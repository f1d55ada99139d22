"""The command that shows and sets a session's autopilot."""

from typing import Annotated, Literal

import click

from dsh_shears.cli.command import command, finish_if_json
from dsh_shears.cli.outcome import command_line
from dsh_shears.cli.terminal import field, literal, say, tr
from dsh_shears.params.declare import Arg
from dsh_shears.params.shared import AutopilotParams
from dsh_shears.session.autopilot import configure, status
from dsh_shears.session.session import Session
from dsh_shears.settings import is_auto

SWITCHES = {"on": True, "off": False, "default": None}


@command
def autopilot(
    session: Session,
    params: AutopilotParams,
    switch: Annotated[Literal["on", "off", "default"] | None, Arg(unnamed="always")] = None,
) -> None:
    amounts, dry = params.threshold is not None or params.target is not None, params.dry
    if switch == "default" and amounts:
        raise click.UsageError(tr("usage.autopilot-default"))
    before = after = status(session)
    if switch or amounts:
        enabled = SWITCHES[switch] if switch else before.enabled
        after = configure(session, enabled, params.threshold, params.target, dry=dry)
    finish_if_json(after)
    whose = tr("cli.autopilot.own" if after.own else "cli.autopilot.profile")
    switched = tr("cli.autopilot.on" if after.enabled else "cli.autopilot.off")
    say((tr("cli.autopilot.would" if dry and after != before else "cli.autopilot.is", state=switched), "bold"), whose)
    threshold, target = after.threshold, after.target
    starts = tr("cli.of-window", share=threshold) if threshold.endswith("%") else threshold
    field(tr("cli.autopilot.threshold"), tr("cli.autopilot.auto") if is_auto(threshold) else starts)
    field(tr("cli.autopilot.target"), tr("cli.autopilot.of-that", share=target) if target.endswith("%") else target)
    if after != before and not dry:
        own = ["on" if before.enabled else "off", "--threshold", before.threshold, "--target", before.target]
        literal(tr("cli.label.undo"), command_line(session, "autopilot", *(own if before.own else ["default"])))
