"""Start a new session from a reviewed digest or summary of this one, with its pins and a way back to its history."""

from contextlib import suppress
from typing import get_args
from uuid import uuid4

from msgspec import Struct

from dsh_shears.bridge import models
from dsh_shears.bridge.rpc import Caller
from dsh_shears.dsh.session_state import EVENTS, PROJECTIONS, SessionState
from dsh_shears.edits.handoff import first_entries
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.words import Language, render
from dsh_shears.params.declare import Params
from dsh_shears.session import ancestry
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace
from dsh_shears.store.flags import Flag
from dsh_shears.store.store import SessionRow, Store
from dsh_shears.view.trimming import recall_name

MOST_OF_WINDOW = 0.5


class HandoffParams(Params, frozen=True, kw_only=True):
    text: str
    goal: str = ""


class HandedOff(Struct):
    session: str  # the id of the new one


def start(workspace: Workspace, old: Session, call: Caller, params: HandoffParams) -> HandedOff:
    """The text goes into the new session's log, so it stays without the plugin. The old session is not changed.

    The host cannot delete a session, so all that can be checked or stored comes before it makes one.
    """
    workspace.require_editable()
    if workspace.host.log_refusal:
        raise workspace.host.log_refusal
    state = _state_to_carry(call, old.id)
    old.refresh()
    view, language, window = old.view, old.view.language, old.log.window
    if not params.text.strip():
        raise ShearsError("invalid-text", "handoff")
    if window and (tokens := old.measure.text(params.text + params.goal)) > MOST_OF_WINDOW * window:
        raise ShearsError("text-too-large", "handoff", tokens=tokens, window=window)
    blocks = [render(language, "model.handoff"), view.text_again(params.text)]
    if tool := recall_name(view):
        blocks.append(render(language, "model.handoff.recall", tool=tool, session=old.id))
    title = _continued(view.replacements.as_original(view.title), language)
    prompt = params.goal.strip() or render(language, "model.handoff.no-goal")

    new, preset = f"session-{uuid4()}", state.projections.get("agentPreset")
    try:
        _hand_on_edits(old, new, title)
        call.do("createSession", sessionId=new, like=old.id, agentPreset=preset, events=state.events())
        if differences := state.differences(_state(call, new)):
            raise ShearsError("host-refused", "handoff", settings=differences)
        call.do("openWith", sessionId=new, title=title, background=blocks, prompt=prompt)
    except ShearsError:
        _abandon(workspace.store, call, new)
        raise
    return HandedOff(new)


def _continued(title: str, language: Language) -> str:
    """A title says so only once, however often its session is handed off."""
    for each in get_args(Language):
        title = title.removesuffix(render(each, "handoff.title", title="").strip()).rstrip()
    return render(language, "handoff.title", title=title).strip()


def _state(call: Caller, session_id: str) -> SessionState:
    return call.ask("sessionState", SessionState, sessionId=session_id, events=EVENTS, projections=PROJECTIONS)


def _state_to_carry(call: Caller, session_id: str) -> SessionState:
    """Another folder or another model is the user's to choose."""
    state = _state(call, session_id)
    if state.lost_folders:
        raise ShearsError("target-not-found", "folder", folder=state.lost_folders[0])
    if state.model and (model := f"{state.model['provider']}/{state.model['model']}") not in models.listed(call):
        raise ShearsError("no-route", "handoff", model=model)
    return state


def _hand_on_edits(old: Session, new: str, title: str) -> None:
    """The history of a session that has no log yet."""
    store = old.store
    with store.transaction():
        old.refresh()
        edits = first_entries(old.now, old.id, old.signed)
        log = old.log.path.parent.with_name(new) / old.log.path.name
        row = SessionRow(id=new, autopilot=old.autopilot, family=new, log=log, title=title, revision=edits[-1].stamp)
        store.flags.set(new, Flag(required=True, revision=0))
        store.save(row, edits, {}, old.log.neighbours())


def _abandon(store: Store, call: Caller, new: str) -> None:
    """Each part is tried whatever became of the others. `shears clean` lists anything that stays."""
    with suppress(ShearsError):
        call.do("archiveSession", sessionId=new)
    with suppress(ShearsError):
        if store.revision(new):
            with store.transaction():
                store.forget([new])
    for flag in new, ancestry.family_flag(new):
        with suppress(ShearsError):
            store.flags.remove(flag)
