"""The status block of a story: the fields, such as place, health and possessions, that its answers keep restating."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from dsh_shears.condense.digest.talk import Said, fenced
from dsh_shears.locale.words import Language, render

_FIELD = re.compile(
    r"(?:^|[|｜丨/，,;；【\[<]|\s)[^\w\n]{0,4}([^\W\d]\w{0,11})[*】\]]* ?(?:[:：]|\|(?= )|(?<=】))[* ]*+[^“\"「\s]"
)
_FIGURE = re.compile(r"[|｜\[，：] ?([^\W\d]{1,12}) \d")  # a field with no colon, as in `[HP 12 | Gold 30]`
_NARRATION = re.compile(r"[。！？.!?…”\"」）~～]\**\s*$")
# A field may end like a sentence. Speech after a name is no field, unless it is an item or a thought.
_LABELLED = re.compile(
    r"\W{0,6}[\w ]{1,16}[*】\]]*[:：][* ]*+[^“\"「（\s]"
    r"|[-*•] .{1,20}[:：]|.{0,8}(?:内心|心声|想法|[Tt]hought).{0,6}[:：】]"
)
_TITLE = re.compile(r"\W*\w{0,6} ?(?:status|stats|state|状态|属性|面板)", re.IGNORECASE)
_LONGEST = 2500  # characters; a longer list is a document
_FIELDS = 3  # the fewest, in a block with no title


class Status(NamedTuple):
    section: str  # the block under its heading
    copies: list[tuple[Said, str]]  # it, and the earlier ones that it supersedes

    def take_from_talk(self) -> None:
        for said, block in self.copies:
            said.text = said.text.replace(block, "").strip()


def _last_block(text: str) -> tuple[str, set[str]]:
    """The last run of lines between narration that has enough fields, and the names of those."""
    found: tuple[str, set[str]] = "", set()
    if re.search("[:：|｜】]", text):
        lines = text.splitlines(keepends=True)
        for narration, run in groupby(lines, lambda line: bool(_NARRATION.search(line) and not _LABELLED.match(line))):
            if not narration and len(block := "".join(run).strip()) <= _LONGEST:
                names = {*_FIELD.findall(block), *_FIGURE.findall(block)}
                terse = any(not _NARRATION.search(line) for line in block.splitlines() if line.strip())
                if len(names) >= 2 if _TITLE.search(block) else len(names) >= _FIELDS and terse:
                    found = block, names
    return found


def latest_status(said: Sequence[Said], language: Language) -> Status | None:
    """A list that comes once is a status block only if its title says so."""
    blocks = [(each, *block) for each in said if each.speaker != "user" and (block := _last_block(each.text))[0]]
    for latest, text, names in reversed(blocks[-10:]):
        same = [(each, older) for each, older, others in blocks if 2 * len(names & others) > len(others)]
        if len(same) > 1 or _TITLE.match(text):
            return Status(f"## {render(language, 'page.status', turn=latest.turn)}\n{fenced(text)}", same)
    return None
