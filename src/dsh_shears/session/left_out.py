"""The reasoning and images that requests went without for a provider's sake. `server/provider_rules.py` decides."""

from collections.abc import Sequence

from msgspec.structs import replace

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Block, Message, Node
from dsh_shears.session import choices
from dsh_shears.session.session import Session
from dsh_shears.store.audit import LeftOut
from dsh_shears.view import content
from dsh_shears.view.view import View


def recorded(session: Session, through: int) -> LeftOut:
    """For a request that went out after that event."""
    found = LeftOut()
    for more in choices.recorded(session.workspace.audit, session.log, LeftOut, through):
        found.add(more)
    return found


def as_received(view: View, answer: Node, left_out: LeftOut, items: Sequence[Item]) -> list[Message]:
    """These messages of the request for that answer, as they reached the model."""
    nodes = view.log.nodes
    signed_only = any(node.signing for node in nodes.values() if node.provider == answer.provider)
    messages = []
    for item, message, rewritten in zip(items, view.messages(items), content.recipes(view.log, items), strict=True):
        blocks = _offloaded(message.content, left_out.images.get(item.seq, 0))
        if signed_only and item.role == "assistant":
            signing = nodes[item.seq].signing if nodes[item.seq].model == answer.model else None
            if item.seq in left_out.reasoning or not signing or (rewritten is not None and not signing.reusable):
                blocks = [block for block in blocks if block.type != "reasoning"]
        messages.append(replace(message, content=blocks))
    return messages


def _offloaded(blocks: list[Block], count: int) -> list[Block]:
    images = [at for at, block in enumerate(blocks) if block.type == "image"][:count]
    return [replace(block, offloaded=True) if at in images else block for at, block in enumerate(blocks)]
