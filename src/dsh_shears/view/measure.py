"""Token figures for a view: our estimate, scaled to the provider's last count where that is sane."""

from collections.abc import Sequence
from itertools import compress

import msgspec

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Node
from dsh_shears.conversation.tokens import message_parts, text_tokens
from dsh_shears.conversation.transcript import Transcript
from dsh_shears.view import content, definitions, fold_tool, recall_tool
from dsh_shears.view.view import View

SANE = (0.7, 1.5)  # reported over estimated; one gateway reports half of the truth
RECALL_TOKENS, FOLD_TOKENS = (text_tokens(msgspec.json.encode(t.DEFINITION).decode()) for t in (recall_tool, fold_tool))


def last_reported(log: Transcript) -> Node | None:
    return next((node for node in reversed(log.nodes.values()) if node.usage and node.usage.total_input), None)


class Measure:
    """One scale serves every view of a session, so that before, after and the next `context` all agree."""

    def __init__(self, log: Transcript, scale: float | None = None) -> None:
        self.log = log
        self.anchored = scale is not None
        self.scale = scale or 1.0

    @classmethod
    def of(cls, view: View) -> "Measure":
        node = last_reported(view.log)
        return cls(view.log, _scale(view.at(node.seq), node) if node else None)

    @classmethod
    def of_answer(cls, view: View, answer: Node) -> "Measure":
        """For the past request that the view shows, scaled to the provider's count of that one."""
        return cls(view.log, _scale(view, answer))

    def parts(self, items: Sequence[Item]) -> list[tuple[int, ...]]:
        """Text, reasoning, tool arguments and attachments of each item, not scaled."""
        changed = [parts is not None for parts in content.recipes(self.log, items)]
        logged = iter(self.log.measures([item.seq for item, new in zip(items, changed, strict=True) if not new]))
        made = iter(content.messages(self.log, list(compress(items, changed))))
        return [message_parts(next(made)) if new else next(logged) for new in changed]

    def each(self, items: Sequence[Item]) -> list[int]:
        return [round(sum(parts) * self.scale) for parts in self.parts(items)]

    def tokens(self, items: Sequence[Item]) -> int:
        return sum(self.each(items))

    def text(self, text: str) -> int:
        return round(text_tokens(text) * self.scale)

    def tools(self, view: View) -> int:
        """Those that the last request had, corrected for each that the view changes."""
        change = (view.offers_recall - recall_tool.is_among(view.log.tools)) * RECALL_TOKENS
        if not view.hides_fold:  # then it counts below, as any hidden tool does
            change += (view.offers_fold - fold_tool.is_among(view.log.tools)) * FOLD_TOKENS
        tokens = self.text(view.log.tools) + round(change * self.scale)
        if view.effects.tools or view.undone or view.replacements:
            logged, offered = set(definitions.by_name(view.log.tools).values()), set(view.offered_tools.values())
            tokens += sum(map(self.text, offered - logged)) - sum(map(self.text, logged - offered))
        return tokens

    def total(self, view: View) -> int:
        return self.tokens(view.shown) + self.tools(view)


def _scale(view: View, answer: Node) -> float | None:
    if not answer.usage:
        return None
    plain = Measure(view.log)
    sent = [item for slot, item in view.request if slot < answer.seq]
    scale = answer.usage.total_input / max(1, plain.tokens(sent) + plain.tools(view))
    return scale if SANE[0] <= scale <= SANE[1] else None
