"""What providers document that they refuse in a Messages request. The scripted model answers these with a 400.

A model whose name has "claude" in it follows Anthropic's rules, and any other DeepSeek's.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dsh_shears.demo.loopback import Json, blocks_of


def malformed(messages: list[Json]) -> str | None:
    """What no provider accepts."""
    waiting: set[str] = set()
    before = None
    for index, message in enumerate(messages):
        role, blocks = message["role"], blocks_of(message)
        if not blocks or not all(block["text"] for block in blocks if block["type"] == "text"):
            return f"messages.{index}: content must not be empty."
        if role != "user" and before is None:
            return "The first message must be the user's."
        if role == "system":
            if before != "user":
                return f"messages.{index}: a system message must follow a user message."
            continue
        if {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"} != waiting:
            return (
                f"messages.{index}: each tool_use needs its tool_result in the next message, and no other is allowed."
            )
        waiting = {block["id"] for block in blocks if block["type"] == "tool_use"}
        before = role
    return None if before == "user" else "The conversation must end with a user message."


class DeepSeek:
    """With tools and thinking on, the reasoning of every earlier answer must be passed back.

    A scripted answer need not have any, so this remembers which did. It knows an answer by its calls, by its text, and
    by the message that it replied to.
    """

    def __init__(self) -> None:
        self._reasoned: set[int] = set()
        self._plain: set[int] = set()

    def wrote(self, body: Json, answer: list[Json]) -> None:
        (self._reasoned if _thinking(answer) else self._plain).update(_fingerprints(body["messages"], answer))

    def refusal(self, body: Json) -> str | None:
        if not body.get("tools") or body.get("thinking", {}).get("type") == "disabled":
            return None
        for index, message in enumerate(body["messages"]):
            if message["role"] == "assistant" and not _thinking(blocks := blocks_of(message)):
                known_by = _fingerprints(body["messages"][:index], blocks)
                if not self._reasoned.isdisjoint(known_by) and self._plain.isdisjoint(known_by):
                    return "The `content[].thinking` in the thinking mode must be passed back to the API."
        return None


def _thinking(blocks: list[Json]) -> list[Json]:
    return [block for block in blocks if block["type"] == "thinking"]


def _fingerprints(earlier: list[Json], answer: list[Json]) -> list[int]:
    asked = next(message for message in reversed(earlier) if message["role"] == "user")
    blocks = [block for block in (blocks_of(asked)[-1], *answer) if block["type"] != "thinking"]
    return [hash((b["type"], b.get("tool_use_id") or b.get("id") or b.get("text"))) for b in blocks]


class Binding(NamedTuple):
    """What a signature vouches for."""

    prefix: int  # a hash of the system prompt, the tools and the messages before the block, without their thinking
    previous: str | None  # the signature of the thinking block before it


class Anthropic:
    """A thinking block must come back as it was signed, after the conversation that it was signed in.

    Thinking may be left out from the start or from the end, but not from the middle, and may not be put back.
    """

    def __init__(self) -> None:
        self._signed: dict[tuple[str, str], set[Binding]] = defaultdict(set)

    def wrote(self, body: Json, answer: list[Json]) -> None:
        own = _thinking(answer)
        whole = body | {"messages": [*body["messages"], {"role": "assistant", "content": own}]}
        for _, block, binding in _bindings(whole):
            if block in own:
                self._signed[block["signature"], block["thinking"]].add(binding)

    def refusal(self, body: Json) -> str | None:
        forgiving = body.get("thinking", {}).get("block_binding", {}).get("prefix_mismatch_behavior") == "drop_block"
        for index, block, now in _bindings(body):
            invalid = f"messages.{index}: Invalid `signature` in `thinking` block."
            signed = self._signed.get((block.get("signature", ""), block["thinking"]))
            if not signed:
                return invalid
            if not forgiving and not any(
                then.prefix == now.prefix and now.previous in (None, then.previous) for then in signed
            ):
                return f"{invalid} The block is bound to a different conversation."
        return None


def _bindings(body: Json) -> Iterator[tuple[int, Json, Binding]]:
    """Each thinking block, with the index of its message and what comes before it."""
    system = blocks_of({"content": body.get("system", [])})
    prefix, previous = hash(tuple(map(_without_cache_marks, [*system, *body.get("tools", ())]))), None
    for index, message in enumerate(body["messages"]):
        for block in blocks_of(message):
            if block["type"] == "thinking":
                yield index, block, Binding(prefix, previous)
                previous = block.get("signature")
            else:
                prefix = hash((prefix, message["role"], _without_cache_marks(block)))


def _without_cache_marks(block: Json) -> str:
    return json.dumps({key: value for key, value in block.items() if key != "cache_control"}, sort_keys=True)
