"""How the host's pi-ai adapter signed the reasoning of an answer, read from the answer's `replayState`.

That adapter sends reasoning back only with a signature. The host's DeepSeek adapter sends it either way.
"""

from contextlib import suppress

from msgspec import DecodeError, Raw, Struct
from msgspec.json import Decoder

from dsh_shears.conversation.model import Signing

# For Chat Completions, pi-ai keeps the name of the reasoning's field in the place of a signature.
FIELDS = ("reasoning", "reasoning_content", "reasoning_text")


class _Response(Struct, rename="camel"):
    kind: str
    api: str
    model: str
    response_model: str = ""


class _Block(Struct, rename="camel"):
    thinking_signature: str = ""


class _ReplayState(Struct):
    response: _Response
    blocks: list[_Block]


_REPLAY_STATE = Decoder(_ReplayState)


def signing_of(replay_state: Raw) -> Signing | None:
    """None for another adapter's, which may have any shape."""
    if b'"pi-ai"' not in bytes(replay_state):
        return None
    with suppress(DecodeError, UnicodeError):
        if (state := _REPLAY_STATE.decode(replay_state)).response.kind == "pi-ai":
            model = f"{state.response.model} {state.response.response_model}".lower()
            unchecked = "unsigned" if "deepseek" in model and state.response.api == "anthropic-messages" else ""
            fields = (block.thinking_signature for block in state.blocks if block.thinking_signature in FIELDS)
            return Signing(covers_history="claude" in model, reusable=next(fields, unchecked))
    return None
