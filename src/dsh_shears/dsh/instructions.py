"""The parts of the messages in which the host gives the model its instruction files and its skills."""

import re

from dsh_shears.conversation.entry import Entry, Section

_FILE = r"(?m)^(?:(?:Additional i|Updated i|I)nstructions from|Instructions removed): (.+)$"
_LISTED = r"(?m)^- `([\w.-]+)`: .*$"
_LOADED = r'<skill_content name="([^"]*)"'


def sections(entry: Entry) -> list[Section]:
    if entry.source == "agent-instructions":
        found = list(re.finditer(_FILE, text := entry.message.text))
        ends = [*(each.start() for each in found[1:]), len(text)]
        return [Section("file", each[1], text[each.start() : end]) for each, end in zip(found, ends, strict=False)]
    if entry.source == "skill-catalog":
        return [Section("listed skill", each[1], each[0]) for each in re.finditer(_LISTED, entry.message.text)]
    if entry.nature == "skill":
        named = re.search(_LOADED, text := entry.message.text)
        return [Section("loaded skill", (named and named[1]) or entry.source, text)]
    return []
