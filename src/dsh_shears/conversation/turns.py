"""Sets of turn numbers, and how they are written."""

import re
from collections.abc import Iterable

from dsh_shears.locale.phrase import Phrase, phrase

TurnRange = tuple[int, int]  # the first and the last
COMMAS, DASHES = ",，、", "-–—~～－"
ALL_TURNS: TurnRange = (0, 1 << 62)


def turn_ranges(turns: Iterable[int]) -> list[TurnRange]:
    """[1, 2, 3, 7] gives [(1, 3), (7, 7)]."""
    found: list[TurnRange] = []
    for turn in sorted(turns):
        if found and turn <= found[-1][1] + 1:
            found[-1] = (found[-1][0], turn)
        else:
            found.append((turn, turn))
    return found


def range_text(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def name_turns(ranges: Iterable[TurnRange]) -> Phrase:
    """Such as "turn 5" or "turns 1-3, 7"."""
    ranges = list(ranges)
    count = sum(last - first + 1 for first, last in ranges)
    return phrase("turns", n=count, list=[range_text(*each) for each in ranges])


def parse_turns(text: str) -> list[TurnRange] | None:
    """From "5-7, 9", with Chinese punctuation too. None if it is anything else."""
    parts = re.split(rf"[\s{COMMAS}]+", re.sub(rf"\s*[{DASHES}]\s*", "-", text))
    found = [re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part) for part in parts]
    return [(int(match[1]), int(match[2] or match[1])) for match in found if match] if all(found) else None
