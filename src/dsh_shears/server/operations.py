"""Every operation of the engine, declared once: its route, its parameters and its result.

The routes, the bridge's lists, the browser's types and the routes page all follow from `OPERATIONS`.
"""

from collections.abc import Callable
from typing import Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Struct

from dsh_shears import __version__
from dsh_shears.bridge import live
from dsh_shears.bridge.rpc import Caller
from dsh_shears.edits.edit import Request
from dsh_shears.edits.registry import REQUESTS
from dsh_shears.edits.retry import RetryRequest
from dsh_shears.edits.rewrite import RestoreRequest, RewriteRequest
from dsh_shears.install.findings import Diagnosis
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Failure, Phrase
from dsh_shears.params import shared
from dsh_shears.params.declare import Params
from dsh_shears.reports import (
    breakdown,
    comparing,
    drafts,
    history,
    messages,
    overview,
    pins,
    reminders,
    rewrites,
    search,
    suggestions,
    timeline,
    tools,
    trims,
    usage,
)
from dsh_shears.reports.context import ContextReport
from dsh_shears.reports.context import context as context_report
from dsh_shears.reports.request import SentRequest
from dsh_shears.reports.request import request as sent_request
from dsh_shears.server import acp, checkup, handoff, resend
from dsh_shears.session import autopilot, cleaning, export_import
from dsh_shears.session.editing import perform
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.piloting import Autopilot
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import SettingField, Settings, fields, judge
from dsh_shears.summaries import handoff_draft, model_calls, previews, selection
from dsh_shears.summaries.preview_types import Preview, PreviewStatus, Quote, Revision, SessionPreview

P = TypeVar("P", bound=Params)
R = TypeVar("R")
MAX_HITS = 500
WHOLE = 1 << 30


# The requests for which the host does more than write its log.
WITH_THE_HOST: dict[type[Request], Callable[[Session, Caller, str, Any], Outcome]] = {RetryRequest: resend.retry}


class Context(Struct):
    """What one call from the bridge can reach."""

    workspace: Workspace
    call: Caller
    by: str = "panel"

    def session(self, params: Params, *, resume: bool = False) -> Session:
        """`resume` has the host load a session that it does not have open."""
        if params.session_id is None:
            raise ShearsError("invalid-session", "missing")
        return live.open_live(self.workspace, self.call, params.session_id, resume=resume)

    def edit(self, request: Request) -> Outcome:
        session = self.session(request, resume=not request.dry)
        if carry_out := WITH_THE_HOST.get(type(request)):
            return carry_out(session, self.call, self.by, request)
        return live.committed(session, self.call, self.by, lambda: perform(session, request))

    def import_edits(self, params: shared.ImportParams) -> Outcome:
        """It opens the session by itself, since that may be stopped for want of these edits."""
        if (into := params.session_id) is not None:
            self.workspace.host.locate(into)
        return export_import.import_edits(
            self.workspace,
            params.file,
            into=into,
            dry=params.dry,
            anyway=params.anyway,
            flush=lambda name: self.call.ask("flush", str, sessionId=name),
        )


class Operation(Struct, Generic[P, R]):
    method: Literal["GET", "POST"]
    params: type[P]
    result: type[R]
    run: Callable[[Context, P], R]


def reading(params: type[P], result: type[R], run: Callable[[Session, P], R]) -> Operation[P, R]:
    return Operation("GET", params, result, lambda context, given: run(context.session(given), given))


def cached(result: type[R], run: Callable[[Session], R]) -> Operation[Params, R]:
    """A report with no parameters, worked out once for each state of the session."""
    return reading(Params, result, lambda session, _: session.cached(run))


def acting(params: type[P], result: type[R], run: Callable[[Context, Session, P], R]) -> Operation[P, R]:
    return Operation("POST", params, result, lambda c, given: run(c, c.session(given, resume=True), given))


class OfTurn(Params, frozen=True, kw_only=True):
    turn: int


class OfMessage(Params, frozen=True, kw_only=True):
    message_id: str


class OfEntry(Params, frozen=True, kw_only=True):
    id: str


class OfPreview(Params, frozen=True, kw_only=True):
    preview_id: str


class OfAnyPreview(Params, frozen=True, kw_only=True):
    preview_id: str | None = None


class OfRows(Params, frozen=True, kw_only=True):
    keys: list[str]


class PageOfEntry(shared.Page, frozen=True, kw_only=True):
    id: str


class Query(Params, frozen=True, kw_only=True):
    query: str = ""


class Drafts(Params, frozen=True, kw_only=True):
    drafts: list[Any]


class EngineStatus(Settings, frozen=True, kw_only=True):
    version: str
    problem: Failure | None


class ProposedSettings(Params, frozen=True, kw_only=True):
    settings: dict[str, Any]  # the whole set; a key that is left out means its default


class SettingsCheck(Struct):
    problems: dict[str, Phrase]  # by key
    fields: list[SettingField]


class RewriteResult(Struct):
    edit: rewrites.MessageVersions
    outcome: Outcome


def _status(context: Context, _: Params) -> EngineStatus:
    workspace, host = context.workspace, context.workspace.host
    problem = host.refusal or host.log_refusal
    try:
        workspace.store.sessions()
        host.check_storage()
    except ShearsError as error:
        problem = problem or error
    problem = problem or workspace.bad_settings
    settings = msgspec.structs.asdict(msgspec.structs.replace(workspace.settings, data_dir=str(workspace.folder)))
    return EngineStatus(version=__version__, problem=Failure.of(problem) if problem else None, **settings)


def _check_settings(context: Context, params: ProposedSettings) -> SettingsCheck:
    return SettingsCheck(judge(params.settings, context.workspace.home).problems, fields())


def _rewrite(context: Context, request: RestoreRequest) -> RewriteResult:
    outcome = context.edit(request)
    return RewriteResult(rewrites.versions(context.session(request), request.message_id), outcome)


def _clean(context: Context, params: shared.CleanParams) -> cleaning.Cleaning:
    if params.session_id is not None:  # whoever sends it means one session, and this would take them all
        raise ShearsError("invalid-body", "clean")
    return cleaning.clean(context.workspace, dry=params.dry, only=params.only)


def _apply(context: Context, session: Session, params: OfPreview) -> Outcome:
    return live.committed(session, context.call, context.by, lambda: previews.apply(session, params.preview_id))


def _discard(context: Context, session: Session, params: OfPreview) -> dict[str, str]:
    previews.discard(session, params.preview_id)
    return {}


OPERATIONS: dict[str, Operation[Any, Any]] = {
    "state": cached(overview.State, overview.state),
    "overview": cached(overview.Overview, overview.overview),
    "steps": reading(OfTurn, list[overview.Group], lambda s, p: overview.turn_steps(s, p.turn)),
    "turn": reading(
        OfTurn, messages.MessagePage, lambda s, p: messages.page_of(s, messages.turn_items(s, p.turn), 0, WHOLE)
    ),
    "reminders": reading(OfTurn, reminders.Reminded, lambda s, p: reminders.reminded(s, p.turn)),
    "request": reading(
        shared.Page, messages.MessagePage, lambda s, p: messages.page_of(s, s.view.shown, p.offset, p.limit)
    ),
    "request/sent": reading(
        shared.PageOfRequest,
        SentRequest,
        lambda s, p: sent_request(
            s, p.at, only_changes=p.changes, offset=p.offset, limit=p.limit, chars=messages.PAGE_CHARS
        ),
    ),
    "context": reading(shared.OfRequest, ContextReport, lambda s, p: context_report(s, p.at)),
    "breakdown": reading(shared.OfRequest, breakdown.Breakdown, lambda s, p: breakdown.breakdown(s, p.at)),
    "timeline": reading(Params, timeline.Timeline, lambda s, _: timeline.timeline(s)),
    "usage": Operation(
        "GET",
        shared.Period,
        usage.UsageReport,
        lambda c, p: usage.usage(c.workspace, usage.parse_since(p.since), c.call.unlocked),
    ),
    "search": Operation(
        "GET",
        Query,
        list[search.Hit],
        lambda c, p: search.best_first(c.session(p), p.query, limit=MAX_HITS, unlocked=c.call.unlocked),
    ),
    "topics": cached(list[overview.TopicRow], overview.topics),
    "suggestions": cached(list[suggestions.Suggestion], suggestions.suggestions),
    "history": reading(shared.Page, history.HistoryPage, lambda s, p: history.history(s, p.offset, p.limit)),
    "history/entry": reading(OfEntry, history.HistoryDetail, lambda s, p: history.detail(s, p.id)),
    "history/originals": reading(
        PageOfEntry, messages.MessagePage, lambda s, p: history.originals(s, p.id, p.offset, p.limit)
    ),
    "compare/answers": cached(comparing.Answers, comparing.answers),
    "compare/run": reading(shared.TwoTurns, comparing.Comparison, lambda s, p: comparing.compare(s, p.a, p.b)),
    "trim/status": Operation(
        "GET", Params, trims.TrimStatus, lambda c, p: c.session(p).cached(trims.trim_status, c.call.unlocked)
    ),
    "tools": cached(list[tools.ToolRow], tools.tools),
    "pins/list": cached(pins.Pins, pins.pins),
    "autopilot/status": reading(Params, Autopilot, lambda s, _: s.piloting),
    "autopilot/notes": cached(autopilot.ModelNotes, autopilot.model_notes),
    "acp/status": Operation(
        "GET", Params, dict[str, bool], lambda c, p: {"available": acp.available(c.call, c.session(p).id)}
    ),
    "edits/status": Operation("GET", Params, EngineStatus, _status),
    "settings/check": Operation("POST", ProposedSettings, SettingsCheck, _check_settings),
    "doctor": Operation(
        "GET", checkup.InLanguage, list[Diagnosis], lambda c, p: checkup.findings(c.workspace.home, c.call, p.language)
    ),
    "edits/list": reading(
        Params,
        dict[str, list[rewrites.MessageVersions]],
        lambda s, _: {"edits": [rewrites.versions(s, name) for name in s.view.rewrites]},
    ),
    "edits/get": reading(OfMessage, rewrites.MessageVersions, lambda s, p: rewrites.versions(s, p.message_id)),
    "drafts/show": Operation(
        "POST", Drafts, list[Any], lambda c, p: [drafts.shown(c.session(p).view, each) for each in p.drafts]
    ),
    "models": Operation(
        "GET", Params, model_calls.ModelChoices, lambda c, p: model_calls.choices(c.session(p), c.call)
    ),
    "preview/get": reading(Params, SessionPreview, lambda s, _: SessionPreview(previews.current(s))),
    "preview/status": reading(OfAnyPreview, PreviewStatus, lambda s, p: previews.status(s, p.preview_id)),
    **{route: Operation("POST", request, Outcome, Context.edit) for route, request in REQUESTS.items()},
    # The editor also needs the message's versions:
    "edits/put": Operation("POST", RewriteRequest, RewriteResult, _rewrite),
    "edits/delete": Operation("POST", RestoreRequest, RewriteResult, _rewrite),
    "autopilot/set": acting(shared.AutopilotParams, Autopilot, lambda _, s, p: autopilot.configure(s, p)),
    "export": reading(Params, export_import.Exported, lambda s, _: export_import.export(s)),
    "import": Operation("POST", shared.ImportParams, Outcome, Context.import_edits),
    "clean": Operation("POST", shared.CleanParams, cleaning.Cleaning, _clean),
    "acp/run": acting(Params, dict[str, str], lambda c, s, _: {"text": s.view.text(acp.run(c.call, s.id))}),
    "handoff/draft": acting(
        handoff_draft.HandoffDraftParams, handoff_draft.HandoffDraft, lambda c, s, p: handoff_draft.draft(s, c.call, p)
    ),
    "handoff/start": acting(
        handoff.HandoffParams, handoff.HandedOff, lambda c, s, p: handoff.start(c.workspace, s, c.call, p)
    ),
    "selection/drops": acting(OfRows, selection.DropChoices, lambda _, s, p: selection.drop_choices(s, p.keys)),
    "preview/quote": acting(selection.Selection, Quote, lambda c, s, p: previews.quote(s, c.call, p)),
    "preview/create": acting(
        selection.Selection, dict[str, Preview], lambda c, s, p: {"preview": previews.create(s, c.call, p)}
    ),
    "preview/revise": acting(Revision, Preview, lambda c, s, p: previews.revise(s, p)),
    "preview/apply": acting(OfPreview, Outcome, _apply),
    "preview/discard": acting(OfPreview, dict[str, str], _discard),
}
