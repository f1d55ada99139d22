"""The host's own compaction policy, restated so that we can act just before it would."""

from collections.abc import Iterable

from msgspec import Struct

from dsh_shears.conversation.model import Message
from dsh_shears.conversation.transcript import Transcript

# The host's defaults for images that are sent inline, as base64.
REQUEST_IMAGE_BYTES = 20 * 2**20
ONE_IMAGE_BYTES = 2 * 2**20  # it scales a larger one down


class Policy(Struct, rename="camel"):
    """The config of the host's compaction row; None where it is not set."""

    provider: str = ""
    model: str = ""
    threshold_ratio: float | None = None
    headroom_tokens: int | None = None
    retain_ratio: float | None = None
    retain_tokens: int | None = None
    auto: bool = True
    model_policies: list["Policy"] = []

    def limits(self, log: Transcript) -> tuple[int, int] | None:
        """The tokens at which the host compacts, and those that it keeps. None if it never does."""
        if not (self.auto and log.window and log.route):
            return None
        route = (log.route.provider, log.route.model)
        layers = [*(each for each in self.model_policies if (each.provider, each.model) == route), self, DEFAULT]
        ratio = next(each.threshold_ratio for each in layers if each.threshold_ratio is not None)
        headroom = next(each.headroom_tokens for each in layers if each.headroom_tokens is not None)
        kept = next(each for each in layers if each.retain_tokens is not None or each.retain_ratio is not None)
        room = log.window - (log.route.max_tokens or 0)
        retain = int(room * (kept.retain_ratio or 0)) if kept.retain_tokens is None else kept.retain_tokens
        threshold = int(min(log.window * ratio, room - headroom))
        return (threshold, retain) if threshold > retain else None


DEFAULT = Policy(threshold_ratio=0.8, headroom_tokens=65_536, retain_ratio=0.16)


class Pressure(Struct):
    """The host's meter: its total, and the seq and price of each surface node."""

    total: int
    nodes: list[tuple[int, int]]
    policy: Policy  # not `auto` if the host has no compaction of the usual kind


def image_bytes(messages: Iterable[Message]) -> int:
    """The most that their images take in a request."""
    images = (block for message in messages for block in message.content if block.type == "image")
    sizes = ((block.attachment or {}).get("bytes") for block in images if not block.offloaded)
    return sum(min(size, ONE_IMAGE_BYTES) for size in sizes if isinstance(size, int)) * 4 // 3
