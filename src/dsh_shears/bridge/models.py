"""The models that the host offers."""

from msgspec import Struct

from dsh_shears.bridge.rpc import Caller
from dsh_shears.conversation.model import Route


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


def described(call: Caller, route: Route) -> HostModel:
    return call.ask("describeModel", HostModel, provider=route.provider, model=route.model)


def listed(call: Caller) -> dict[str, HostModel]:
    return {each.id: each for each in call.ask("models", list[HostModel])}
