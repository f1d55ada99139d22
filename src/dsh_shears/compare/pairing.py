"""Find the questions that were asked twice."""

import re
from collections.abc import Mapping


def repeated_questions(prompts: Mapping[int, str]) -> list[tuple[int, int]]:
    """Pairs of (earlier turn, later turn) that ask the same thing, newest first."""
    latest: dict[str, int] = {}
    pairs = []
    for turn in sorted(prompts):
        key = "".join(re.findall(r"\w+", prompts[turn].casefold()))
        if len(key.encode()) >= 12:
            if key in latest:
                pairs.append((latest[key], turn))
            latest[key] = turn
    return pairs[::-1]
