"""The models that the host offers."""

from dsh_shears.bridge.rpc import Caller
from dsh_shears.conversation.model import Route


class HostModel(Route, frozen=True, kw_only=True, rename="camel"):
    name: str
    window: int | None = None
    max_tokens: int | None = None
    takes: list[str] | None = None  # the kinds of input, if the host knows them

    @property
    def takes_images(self) -> bool:
        return self.takes is None or "image" in self.takes


def described(call: Caller, route: Route) -> HostModel:
    return call.ask("describeModel", HostModel, provider=route.provider, model=route.model)


def listed(call: Caller) -> dict[str, HostModel]:
    return {each.id: each for each in call.ask("models", list[HostModel])}
