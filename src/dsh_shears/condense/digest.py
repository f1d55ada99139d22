"""A digest of history, made with no model call."""

from collections.abc import Mapping, Sequence

from dsh_shears.condense.prose import clip
from dsh_shears.condense.rules import standing_rules
from dsh_shears.context.entry import CHECKPOINT, PROMPT, Entry


def digest(
    entries: Sequence[Entry], max_chars: int, *, endings: Mapping[int, str] = {}, recall_tool: str | None = None
) -> str:
    """The digest of `entries`, never longer than `max_chars`."""
    lines = ["# Digest of earlier history"]
    if recall_tool:
        lines.append(f'{recall_tool} reads the originals: it takes {{"query"}}, {{"turn"}} or {{"seq"}}.')
    lines += [f"Rule (turn {rule.turn}): {rule.text}" for rule in standing_rules(entries)]
    said = [e for e in entries if e.message.text and (e.kind in (PROMPT, CHECKPOINT) or e.message.role == "assistant")]
    share = max(40, max_chars // max(1, len(said)) - 20)
    lines += [f"Turn {e.turn} {e.message.role}: {clip(e.message.text, share)}" for e in said]
    return "\n".join(lines)[: max(0, max_chars)]
