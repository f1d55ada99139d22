"""Which model writes a summary, and the loop that calls it through the host's LLM service.

The calls name no session. With one, the host would upload the raw log beside them and write a receipt to that log.
"""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Raw, Struct
from msgspec.structs import asdict

from dsh_shears.bridge import live, models
from dsh_shears.bridge.rpc import Caller
from dsh_shears.condense.summary import SummaryPrompt
from dsh_shears.conversation.model import Route, Usage
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase
from dsh_shears.replacing.replacements import Replacements
from dsh_shears.session.session import Session
from dsh_shears.view.overlay import Send


class ModelChoices(Struct):
    models: dict[str, str]  # their names, by id
    default: str | None  # the id of the one that writes if none is picked


class Writer(Struct):
    route: Route | None  # None while the session has used no model
    window: int | None

    @property
    def id(self) -> str | None:
        return self.route.id if self.route else None


class Continuation(Struct):
    """A prompt after some of the session's own messages, sent with the tools and options of its last request."""

    user: str
    history: list[Send]
    hidden: list[str]  # tools
    changed: dict[str, Raw]


class Tick(Struct):
    """What the stream gave since the last tick. At the end, `text` is the whole reply."""

    text: str = ""
    thinking: bool = False
    finish: str | None = None
    failure: str = ""
    usage: Usage | None = None


class Reply(Struct, kw_only=True):
    """The answer to one paid call. It is stored, so its text has the originals in place of any stand-ins."""

    text: str
    route: tuple[str, str]
    usage: Usage | None


def session_model(session: Session) -> Writer:
    return Writer(session.log.route, session.log.window)


def choices(session: Session, call: Caller) -> ModelChoices:
    names = {name: each.name for name, each in models.listed(call).items()}
    return ModelChoices(names, session.workspace.settings.summary_model or session_model(session).id)


def choose_writer(session: Session, call: Caller, picked: str | None) -> Writer:
    """The model picked, else the one in the settings, else the session's.

    One that the host lacks is refused: another might cost more, or belong to another provider.
    """
    wanted, own = picked or session.workspace.settings.summary_model, session_model(session)
    if wanted in ("", own.id):
        return own
    listed = models.listed(call)
    if found := listed.get(wanted):
        return Writer(found, found.window)
    raise ShearsError("no-route", "unknown-model", model=wanted, models=list(listed))


def ask_model(
    session: Session,
    call: Caller,
    writer: Writer,
    prompts: Iterable[SummaryPrompt | Continuation],
    *,
    replacements: Replacements,
    turns: Phrase,
    still_wanted: Callable[[], bool] = lambda: True,
    on_tick: Callable[[Tick], None] = lambda _: None,
    on_end: Callable[[Tick], None] = lambda _: None,
) -> Iterator[Reply]:
    """One reply for each prompt, each as soon as it is paid for. `turns` names the subject in errors.

    It stops with `changed` once the session's replacements are not those that the prompts were made with, since they
    would send the old text, or once `still_wanted`, which is asked whenever the history changes, says no.
    `on_end` gets the last tick of each call, which has its usage even if it failed.
    """
    checked = None

    def watch(tick: Tick) -> None:
        nonlocal checked
        if call.cancelled:
            raise ShearsError("cancelled", "summary")
        live.sync(session, call)
        if checked != session.history_state and not (session.view.replacements == replacements and still_wanted()):
            raise ShearsError("changed", "replaced")
        checked = session.history_state
        on_tick(tick)

    for prompt in prompts:
        if (route := writer.route) is None:
            raise ShearsError("no-route")
        watch(Tick())
        if isinstance(prompt, Continuation):
            stream = call.ask("llmContinue", int, sessionId=session.id, **asdict(prompt))
        else:
            most = min(prompt.max_tokens, route.max_tokens or prompt.max_tokens)
            texts = {"system": prompt.system, "user": prompt.user}
            stream = call.ask("llmStart", int, provider=route.provider, model=route.model, maxTokens=most, **texts)
        try:
            while (tick := call.ask("llmNext", Tick, stream=stream)).finish is None:  # it ticks while nothing arrives
                watch(tick)
        finally:
            call.do("llmStop", stream=stream)
        on_end(tick)
        if tick.finish == "max-tokens":
            raise ShearsError("summary-cut-off", turns=turns)
        if tick.finish != "stop":
            raise ShearsError("summary-failed", turns=turns, cause=tick.failure or tick.finish)
        if not tick.text.strip():
            raise ShearsError("summary-empty", turns=turns)
        yield Reply(text=replacements.as_original(tick.text), route=(route.provider, route.model), usage=tick.usage)
