"""What the user reviews before a hand-off: its first page, then a digest or a summary of the whole session."""

from typing import Literal

from msgspec import Struct

from dsh_shears.bridge.rpc import Caller
from dsh_shears.condense import summary
from dsh_shears.condense.digest import Size
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase
from dsh_shears.params.declare import Params
from dsh_shears.reports import trims
from dsh_shears.session.session import Session
from dsh_shears.summaries.model_calls import ask_model, choose_writer
from dsh_shears.view import sources
from dsh_shears.view.trimming import digest_of, note_blocks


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


def draft(session: Session, call: Caller, params: HandoffDraftParams) -> HandoffDraft:
    """It changes nothing."""
    view, calls, model = session.view, 0, None
    if params.source == "digest":
        text = trims.digest(session, pins=False)
    else:
        writer = choose_writer(session, call, params.model)
        if writer.route is None:
            raise ShearsError("no-route")
        entries = sources.for_summary(view, view.items)
        prompts = summary.plan_calls(
            entries, instruction=view.text(params.goal), tool_output="summarize", window=writer.window
        )
        calls, model, text = len(prompts), writer.id, ""
        if not params.dry:
            whole = phrase("subject.whole-session")
            replies = ask_model(session, call, writer, prompts, replacements=view.replacements, turns=whole)
            written = summary.join([reply.text for reply in replies], view.language)
            page = digest_of(view, view.items, Size(0), handoff=True).page
            notes = note_blocks(view, sources.carried_notes(view, view.items))
            text = "\n\n".join(map(view.text, filter(None, [page, written, *notes])))
    if not (text or calls):
        raise ShearsError("nothing-to-do", "handoff")
    return HandoffDraft(text=text, tokens=session.measure.text(text), pins=len(view.pins), calls=calls, model=model)
