"""Runs the tools that we give the model."""

from typing import TypeVar

import msgspec

from dsh_shears.bridge.rpc import Caller
from dsh_shears.edits import fold
from dsh_shears.edits.edit import Change, Snapshot
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.words import render
from dsh_shears.reports import recall
from dsh_shears.session import autopilot
from dsh_shears.session.editing import carry_out, price
from dsh_shears.session.session import Session
from dsh_shears.view import recall_tool

T = TypeVar("T")


def run(session: Session, call: Caller, tool: str, arguments: object) -> str:
    """The tool's answer."""
    if tool == recall_tool.NAME:
        return recall.recall(session.workspace, session, _parsed(arguments, recall.Arguments), call.unlocked)
    return _fold(session, _parsed(arguments, fold.Arguments))


def _fold(session: Session, asked: fold.Arguments) -> str:
    """Like autopilot's own cuts, it must free a fair share of all that it takes out of the cache."""
    target = autopilot.target_for_model(session)

    def plan(now: Snapshot) -> Change:
        change = fold.plan_fold(now, asked, target)
        priced = price(session, change)
        freed, cold = priced.tokens_before - priced.tokens_after, priced.cache.cold_tokens
        if freed < autopilot.LEAST_SAVING * (freed + cold):
            raise ShearsError("nothing-to-do", "fold-small", freed=freed, cold=cold)
        return change

    session.by, session.running = "model", True
    outcome = carry_out(session, plan)
    freed = outcome.tokens_before - outcome.tokens_after
    return render("en", "model.folded", subject=outcome.subject, freed=freed, cache=outcome.cache.effect)


def _parsed(arguments: object, shape: type[T]) -> T:
    """The host does not check them."""
    try:
        return msgspec.convert(arguments, shape)
    except msgspec.ValidationError as error:
        raise ShearsError("invalid-body", "tool-arguments", cause=str(error)) from None
