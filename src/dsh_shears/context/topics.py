"""Split a session into topics."""

from collections.abc import Sequence

from msgspec import Struct

from dsh_shears.context.entry import PROMPT, Entry


class Topic(Struct):
    first: int
    last: int
    label: str


def topics(entries: Sequence[Entry]) -> list[Topic]:
    """Runs of turns that cover every turn, in order."""
    prompts = {entry.turn: "" for entry in entries}
    prompts |= {entry.turn: entry.message.text for entry in entries if entry.kind == PROMPT}
    turns = sorted(prompts)
    runs = [turns[start : start + 10] for start in range(0, len(turns), 10)]
    return [Topic(run[0], run[-1], " ".join(prompts[run[0]].split())[:40]) for run in runs]
