"""A session's replacements as one filter. Each works on what the ones before it left, and each text passes once.

Two wordings meet here. An *original* text is what the user typed or a file holds, and we store no other kind. A *shown*
text has *stand-ins* for the old texts, and so has whatever a model writes after reading one. The two can be mistaken
for each other only where a stand-in is itself an old text: Bob replaced with Carl, and then Alice with Bob.
"""

import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.model import Block

if TYPE_CHECKING:
    from dsh_shears.replacing.matching import Match

BLANK = "…"  # providers refuse a message with no text
LONGEST_NAME = 40
MOST_UNCHANGED = 100_000
_KNOWN_UNCHANGED: set[int] = set()  # hashes, so that no closed session's text is kept alive
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]:]|-?\d[\d.eE+-]*', re.DOTALL)


class Substitution(Struct, frozen=True):
    old: str
    new: str

    def matches(self, text: str) -> "list[Match]":
        from dsh_shears.replacing.matching import matcher  # late: most sessions have no need of its patterns

        return matcher(self.old, self.new).matches(text)


class Mark(NamedTuple):
    """A stand-in in a shown text."""

    start: int
    end: int
    original: str


class Replacements(Struct, frozen=True):
    steps: tuple[Substitution, ...] = ()
    written_under: "Replacements | None" = None  # for a text that a model wrote: those that it was reading through
    perhaps: bool = False  # a tool or the host may be handing back a model's words, or may not

    def __bool__(self) -> bool:
        return bool(self.steps)

    def __call__(self, block: Block) -> Block:
        """Pricing one edit reads the whole request several times, and most blocks hold no old text."""
        key = hash((self, block.text, block.arguments))
        if key in _KNOWN_UNCHANGED and not block.attachment:
            return block
        if (shown := in_block(block, self.shown)) is block:
            if len(_KNOWN_UNCHANGED) >= MOST_UNCHANGED:
                _KNOWN_UNCHANGED.clear()
            _KNOWN_UNCHANGED.add(key)
        return shown

    def shown(self, text: str) -> str:
        text = self._original(text)
        for step in self.steps:
            text = spliced(text, step.matches(text))
        return text

    def clipped(self, text: str) -> str:
        """`shown`, for a text whose end may have been cut off with no mark, as a title's is."""
        return self.shown(text + "…").removesuffix("…")

    def marked(self, text: str) -> tuple[str, list[Mark]]:
        """`shown`, with the place and the original of each stand-in."""
        original = text = self._original(text)
        spans: list[tuple[int, int, int]] = []
        for step in self.steps:
            if matches := step.matches(text):
                text, spans = spliced(text, matches), _spans_after(spans, matches)
        marks, shift = list[Mark](), 0
        for start, end, growth in spans:
            joined = marks.pop().original if marks and marks[-1].start == end else ""  # two blanks in one place are one
            marks.append(Mark(start, end, joined + original[start - shift : end - shift - growth]))
            shift += growth
        return text, marks

    def _original(self, text: str) -> str:
        under = self.written_under
        return under.as_original(text) if under and (not self.perhaps or under.has_plain_stand_in(text)) else text

    @property
    def ambiguous(self) -> dict[str, str]:
        """The stand-ins that would be replaced in an original text, each with its own old text."""
        return _ambiguous(self.steps)

    @property
    def unmistakable(self) -> "Replacements":
        """Without those that make or replace an ambiguous stand-in. It suits a text of either wording."""
        involved = {*self.ambiguous, *self.ambiguous.values()}
        return Replacements(tuple(step for step in self.steps if not any(step.old in each for each in involved)))

    @property
    def stand_ins(self) -> dict[str, str]:
        """Each with its old text, or with the first of them."""
        return {self.shown(step.old): step.old for step in reversed(self.steps)}

    def is_original(self, text: str) -> bool:
        """Whether it holds an old text that is no part of a stand-in, which a shown text never does.

        One that later steps change back is its own stand-in.
        """
        if ambiguous := self.ambiguous:
            known = any_of([*ambiguous, *(step.old for step in self.steps)])
            text = known.sub(lambda found: "\0" if found[0] in ambiguous else found[0], text)
        return any(step.matches(text) and self.shown(step.old) != step.old for step in self.steps)

    def as_original(self, text: str) -> str:
        """A text that is shown as this one is written. Only ambiguous stand-ins change, and none in an original.

        A shown text to which someone has added old names is judged sentence by sentence.
        """
        if not (ambiguous := self.ambiguous):
            return text
        if not self.is_original(text):
            return any_of(ambiguous).sub(lambda found: ambiguous[found[0]], text)
        from dsh_shears.text.sentences import split_at_sentences  # late: few sessions get this far

        parts = split_at_sentences(text) if self.has_plain_stand_in(text) else ()
        return "".join(map(self.as_original, parts)) if len(parts) > 1 else text

    def has_plain_stand_in(self, text: str) -> bool:
        """One that is no old text, and so a sign that the text was made from a shown one."""
        return any(each in text for each in self.stand_ins.keys() - self.ambiguous.keys() - {""})


@lru_cache(maxsize=64)
def _ambiguous(steps: tuple[Substitution, ...]) -> dict[str, str]:
    replacements = Replacements(steps)
    return {each: old for each, old in replacements.stand_ins.items() if replacements.shown(each) != each}


def is_name(text: str) -> bool:
    """A few words of letters alone. Anything else that is replaced may be a secret."""
    return len(text) <= LONGEST_NAME and text.replace(" ", "").isalpha()


def any_of(texts: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))))


def spliced(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """With each of these ranges, which are in order, changed to its text. The same object if there is none."""
    parts, at = list[str](), 0
    for start, end, new in changes:
        parts += text[at:start], new
        at = end
    return "".join([*parts, text[at:]]) if parts else text


def _spans_after(spans: list[tuple[int, int, int]], matches: "list[Match]") -> list[tuple[int, int, int]]:
    """The start, end and growth of each stand-in once the matches are replaced too. Those that overlap become one."""
    changes = [(start, end, 0, len(new) - (end - start)) for start, end, new in matches]
    result: list[tuple[int, int, int]] = []
    shift = reach = 0
    for start, end, growth, change in sorted([*((*span, 0) for span in spans), *changes]):
        first, _, earlier = result.pop() if start < reach else (start + shift, 0, 0)
        shift, reach = shift + change, max(reach, end)
        result.append((first, reach + shift, earlier + growth + change))
    return result


def in_block(block: Block, change: Callable[[str], str]) -> Block:
    """With every text in it that the model reads changed. The same object if that changes nothing."""
    if block.text and (text := change(block.text)) != block.text:
        return replace(block, text=text if text.strip() else BLANK)
    if block.arguments and (arguments := _in_json(block.arguments, change)) != block.arguments:
        return replace(block, arguments=arguments)
    name = block.attachment and block.attachment.get("name")
    if isinstance(name, str) and (changed := change(name)) != name:
        return replace(block, attachment={**(block.attachment or {}), "name": changed})
    return block


def _in_json(arguments: str, change: Callable[[str], str]) -> str:
    """Value by value, so that it stays valid. The names of the tool's own parameters stay too."""
    try:
        json.loads(arguments)
    except (ValueError, RecursionError):
        return change(arguments)
    depth = 0

    def changed(token: re.Match[str]) -> str:
        nonlocal depth
        if token[0] in "{[}]:":
            depth += (token[0] in "{[") - (token[0] in "}]")
            return token[0]
        if depth == 1 and arguments[token.end() : token.end() + 80].lstrip().startswith(":"):
            return token[0]
        old = json.loads(token[0]) if token[0].startswith('"') else token[0]
        new = change(old)
        return token[0] if new == old else json.dumps(new, ensure_ascii=False).encode(errors="replace").decode()

    return _JSON_TOKEN.sub(changed, arguments)
