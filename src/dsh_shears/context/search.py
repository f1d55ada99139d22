"""Find the messages that mention something."""

import re
from collections.abc import Iterator

import msgspec

from dsh_shears.errors import ShearsError
from dsh_shears.log.model import Message


class Matcher:
    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern

    def excerpt(self, message: Message) -> str | None:
        """One line round the first hit in the text or the tool-call arguments, or None."""
        for block in message.content:
            if block.type == "text":
                text = block.text
            elif block.type == "tool-call":
                try:
                    text = "\n".join(_values(msgspec.json.decode(block.arguments)))
                except msgspec.DecodeError:
                    text = block.arguments
            else:
                continue
            if hit := self._pattern.search(text):
                return " ".join(text[max(0, hit.start() - 30) : hit.start() + 90].split())
        return None


def _values(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    else:
        yield str(value)


def matcher(query: str, *, regex: bool = False) -> Matcher:
    if not query.strip():
        raise ShearsError("invalid-query", "The search text is empty: give a word or phrase to look for.")
    try:
        return Matcher(re.compile(query if regex else re.escape(query), re.IGNORECASE))
    except re.error as error:
        raise ShearsError("invalid-query", f"Not a regular expression ({error}): fix it or search literally.") from None
