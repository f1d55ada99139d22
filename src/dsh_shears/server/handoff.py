"""Start a new session from a reviewed digest or summary of this one, with its pins and a way back to its history."""

from typing import Literal

from msgspec import Struct

from dsh_shears.condense import summary
from dsh_shears.edits.edit import Params
from dsh_shears.edits.handoff import Handoff
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase
from dsh_shears.locale.words import render
from dsh_shears.reports import trims
from dsh_shears.server import models
from dsh_shears.server.rpc import Caller
from dsh_shears.server.summarizer import Tick, summarize
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace
from dsh_shears.view import sources
from dsh_shears.view.trimming import note_blocks, recall_name

MOST_OF_WINDOW = 0.5


class HandoffDraftParams(Params, frozen=True, kw_only=True):
    source: Literal["digest", "summary"] = "digest"
    model: str | None = None  # for a summary
    goal: str = ""  # a summary is written with it in mind
    dry: bool = False  # for a summary, only count its calls


class HandoffDraft(Struct, kw_only=True):
    text: str
    tokens: int
    pins: int  # that go along
    calls: int = 0  # paid model calls
    model: str | None = None


class HandoffParams(Params, frozen=True, kw_only=True):
    text: str
    goal: str = ""


class HandedOff(Struct):
    session: str  # the id of the new one


def draft(session: Session, call: Caller, params: HandoffDraftParams) -> HandoffDraft:
    """The text for the user to review. It changes nothing."""
    view, calls, model = session.view, 0, None
    if params.source == "digest":
        text = trims.digest(session, pins=False)
    else:
        writer = models.writer(session, call, params.model)
        if writer.route is None:
            raise ShearsError("no-route")
        entries = sources.for_summary(view, view.items)
        prompts = summary.plan_calls(
            entries, instruction=view.text(params.goal), tool_output="summarize", window=writer.window
        )
        calls, model, text = len(prompts), f"{writer.route.provider}/{writer.route.model}", ""

        def watch(_: Tick) -> None:
            if call.cancelled:
                raise ShearsError("cancelled", "summary")
            session.refresh()
            if session.view.replacements != view.replacements:  # the calls that are left would send the old text
                raise ShearsError("changed", "replaced")

        if not params.dry:
            whole = phrase("subject.whole-session")
            parts = [summarize(call, writer.route, prompt, watch, turns=whole).text for prompt in prompts]
            notes = map(view.text, note_blocks(view, sources.carried_notes(view, view.items)))
            text = "\n\n".join([view.text_again(summary.join(parts, view.language)), *notes])
    if not (text or calls):
        raise ShearsError("nothing-to-do", "handoff")
    return HandoffDraft(text=text, tokens=session.measure.text(text), pins=len(view.pins), calls=calls, model=model)


def start(workspace: Workspace, old: Session, call: Caller, params: HandoffParams) -> HandedOff:
    """The text goes into the new session's log, so it stays without the plugin. The old session is not changed."""
    workspace.require_editable()
    view, language, window = old.view, old.view.language, old.log.window
    if not params.text.strip():
        raise ShearsError("invalid-text", "handoff")
    if window and (tokens := old.measure.text(params.text + params.goal)) > MOST_OF_WINDOW * window:
        raise ShearsError("text-too-large", "handoff", tokens=tokens, window=window)
    along = [copy for edit in old.now.live() if (copy := edit.handed_on(view.effects))]
    blocks = [render(language, "model.handoff"), view.text_again(params.text)]
    if tool := recall_name(view):
        blocks.append(render(language, "model.handoff.recall", tool=tool, session=old.id))

    new = workspace.by_id(call.ask("createSession", str, like=old.id))
    new.by, new.autopilot = "handoff", old.autopilot
    for edit in [Handoff(source=old.id), *along]:
        with new.editing(dry=False):
            new.record([new.signed(edit)], {})
    title = render(language, "handoff.title", title=view.replacements.as_original(view.title)).strip()
    prompt = params.goal.strip() or render(language, "model.handoff.no-goal")
    call.ask("openWith", bool, sessionId=new.id, title=title, background=blocks, prompt=prompt)
    return HandedOff(new.id)
