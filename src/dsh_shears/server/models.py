"""The host's models, and which writes a summary: the one picked, else the one in the settings, else the session's."""

from msgspec import Struct

from dsh_shears.conversation.model import Route
from dsh_shears.locale.errors import ShearsError
from dsh_shears.server.rpc import Caller
from dsh_shears.session.session import Session


class HostModel(Struct, rename="camel"):
    provider: str
    model: str
    name: str
    window: int | None = None
    max_tokens: int | None = None
    takes: list[str] | None = None  # the kinds of input, if the host knows them

    @property
    def takes_images(self) -> bool:
        return self.takes is None or "image" in self.takes

    @property
    def id(self) -> str:
        return f"{self.provider}/{self.model}"


class ModelChoices(Struct):
    models: dict[str, str]  # their names, by id
    default: str | None  # the id of the one that writes if none is picked


class Writer(Struct):
    route: Route | None  # None while the session has used no model
    window: int | None


def _own(session: Session) -> str | None:
    route = session.log.route
    return f"{route.provider}/{route.model}" if route else None


def described(call: Caller, route: Route) -> HostModel:
    return call.ask("describeModel", HostModel, provider=route.provider, model=route.model)


def listed(call: Caller) -> dict[str, HostModel]:
    return {each.id: each for each in call.ask("models", list[HostModel])}


def choices(session: Session, call: Caller) -> ModelChoices:
    models = {name: each.name for name, each in listed(call).items()}
    return ModelChoices(models, session.workspace.settings.summary_model or _own(session))


def writer(session: Session, call: Caller, picked: str | None) -> Writer:
    """A model that the host lacks is refused: another might cost more, or belong to another provider."""
    wanted = picked or session.workspace.settings.summary_model
    if wanted in ("", _own(session)):
        return Writer(session.log.route, session.log.window)
    models = listed(call)
    if found := models.get(wanted):
        return Writer(Route(found.provider, found.model, found.max_tokens), found.window)
    raise ShearsError("no-route", "unknown-model", model=wanted, models=list(models))
