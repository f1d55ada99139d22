"""The definitions of a session's tools."""

from functools import lru_cache

from msgspec import json

from dsh_shears.conversation.transcript import Transcript
from dsh_shears.replacing.replacements import Replacements
from dsh_shears.view.effects import Edits


@lru_cache(maxsize=16)
def by_name(tools: str) -> dict[str, str]:
    return {tool["name"]: json.encode(tool).decode() for tool in json.decode(tools or "[]")}


def known(log: Transcript, edits: Edits, through: int | None) -> dict[str, str]:
    """The host logs no definition of a tool while we hide it, so that comes from an earlier request."""
    setups = [setup for setup in log.setups if through is None or setup.seq <= through]
    latest = by_name(log.tools)
    earlier = {name: text for setup in setups for name, text in by_name(setup.tools).items() if name not in latest}
    if not earlier:
        return latest
    asked = through or next((node.asked for node in reversed(log.nodes.values()) if node.role == "assistant"), 0)
    hidden = edits.before(max(asked, setups[-1].seq)).effects().hidden_among(earlier)
    return latest | {name: earlier[name] for name in hidden}


def shown(definition: str, replacements: Replacements) -> str:
    """Only descriptions change: a call has to use the real names."""

    def described(value: object, name: str = "") -> object:
        if isinstance(value, dict):
            return {key: described(each, key) for key, each in value.items()}
        if isinstance(value, list):
            return [described(each) for each in value]
        return replacements.shown(value) if name == "description" and isinstance(value, str) else value

    return json.encode(described(json.decode(definition))).decode() if replacements else definition
