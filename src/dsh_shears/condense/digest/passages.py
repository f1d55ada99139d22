"""Messages cut into passages: whole sentences, each with what a reader needs beside it and a guess at its worth."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from dsh_shears.condense.digest.cues import corrects, cue_factor
from dsh_shears.condense.digest.talk import Said
from dsh_shears.condense.rules import is_pasted
from dsh_shears.text.clipping import clip, ends
from dsh_shears.text.sentences import FENCED_CODE, sentences
from dsh_shears.text.terms import terms

GAP = " … "

_MARKS = re.compile(r"(?P<indent>\s*+)(?:(?P<hashes>#{1,6}) |(?P<bullet>[-*+•] )|> )?")
_LABEL = re.compile(r"(\d{1,2})(?:[.)] |[、）]|\.(?![\d\s]))\s*")
_REFERENCE = re.compile(r"(?<![\w.])\d{1,2}(?!\w|\.\d)", re.ASCII)
_BOLD_LINE = re.compile(r"\*\*[^*]{1,60}(?<![.!。！])\*\*[:：]?$")
_RULED = re.compile(r"[-|:=*_ ]*$")
_NUMBER = re.compile(r"\d\w+", re.ASCII)
_STOPS = tuple(".!?:。！？：”」）")
_LONGEST = 500  # characters; a longer stretch with no stop is not a sentence
_SHORT = 300  # characters; the line of code in such an answer is the answer
_QUESTION_CHARS = 200  # a message asks something if a question mark is this near its end
_READ = 12_000  # characters of one message, from its start and its end
_PROSE = 7  # the depth of plain text: deeper than any heading, and less deep than an item

# How much more, or less, a passage is worth for where it stands.
_REPLY = 1.5  # the first two sentences after a question
_REMARK = 0.6
_PASTED = 0.25
_LATEST = 4.0  # added for the last message, and soon falling


class Passage(Struct, gc=False):
    said: Said
    text: str
    terms: set[str]
    worth: float  # 0 for a heading, which is kept only for what stands under it
    needs: list[int]  # the indexes of the passages without which it would point at nothing
    after_gap: bool  # code was left out before it
    code: bool
    corrects: bool = False  # the user puts something right


def passages(talk: Sequence[Said], *, story: bool) -> list[Passage]:
    """`story` says that the talk is a story or a chat, and not about work with tools."""
    found: list[Passage] = []
    numbered: dict[str, int] = {}  # the items of the latest answer that had any
    asked, previous = False, range(0)
    for age, said in zip(range(len(talk) - 1, -1, -1), talk, strict=True):
        start, typed = len(found), said.speaker == "user"
        found += _passages_of(said, start)
        own = range(start, len(found))
        worth = (1 + _LATEST / (1 + age) ** 1.5) * (_REMARK if said.remark else 1)
        for index in own:
            each = found[index]
            each.corrects = typed and each.worth == 1 and corrects(each.text)
            if each.corrects and len(each.terms) < 2 and index + 1 in own:  # "Wait." alone puts nothing right
                each.needs.append(index + 1)
            if typed and each.worth == 1 and not _LABEL.match(each.text):
                each.needs += [numbered[number] for number in _REFERENCE.findall(each.text) if number in numbered]
            each.worth *= worth * cue_factor(each.text, story=story) * (_REPLY if asked and index < start + 2 else 1)
            if each.code and len(said.text) <= _SHORT and previous and found[previous[-1]].said.speaker == "user":
                found[previous[-1]].needs.append(index)
        if not typed:
            labels = ((_LABEL.match(found[index].text), index) for index in reversed(own))
            numbered = {label[1]: index for label, index in labels if label} or numbered
        asked = story and any(mark in said.text[-_QUESTION_CHARS:] for mark in "?？")
        previous = own or previous
    return found


def _passages_of(said: Said, start: int) -> list[Passage]:
    """A sentence needs the heading and the item that it stands under. One that ends in a colon needs the next."""
    found: list[Passage] = []
    above: list[tuple[int, int]] = []  # the depth and the index of each line that later ones may stand under
    gap = in_table = False
    lead: int | None = None  # the latest passage that is not a heading, unless code was left out since
    for raw, code in _lines(said.text if said.speaker == "summary" else ends(said.text, _READ)):
        if code and not raw:
            gap, lead = True, None
        if _RULED.match(raw):
            continue
        marks = _MARKS.match(raw)
        assert marks
        body = raw[marks.end() :].strip()
        line, row = raw if code else body.replace("**", ""), body.startswith("|")
        label = _LABEL.match(line)
        item, bold = bool(marks["bullet"] or label), _BOLD_LINE.match(body) is not None and not marks["bullet"]
        heading = bool(marks["hashes"]) or bold or (row and not in_table)
        if marks["hashes"]:
            depth = len(marks["hashes"]) - 1
        elif bold:
            depth = _PROSE - 1
        else:
            depth = _PROSE + 2 * code + len(marks["indent"]) + (item or row) + (row and in_table)
        in_table = row
        while above and above[-1][0] >= depth:
            above.pop()
        needs = [index for _, index in above[-1:]]
        pasted = said.speaker == "user" and not (item or heading or code) and is_pasted(raw)
        number = label[0] if label else ""
        parts = [line] if heading or row or code or pasted else sentences(line[len(number) :])
        for place, part in enumerate(filter(None, parts)):
            index = start + len(found)
            text = clip(part if place or part is line else number + part, _LONGEST)
            if lead is not None and not heading and (code or found[lead - start].text.endswith((":", "："))):
                found[lead - start].needs.append(index)
                needs = [*needs, lead] if code else needs
            worth = 0 if heading else _PASTED if pasted or len(part) > _LONGEST else 1
            words = terms(text).union(_NUMBER.findall(text), [text] * code)
            found.append(Passage(said, text, words, worth, list(needs), gap, code))
            gap, lead = False, lead if heading else index
            if label and not place:
                needs = [index]
        if parts and line and not code and (heading or item or line.endswith((":", "："))):
            above.append((depth, start + len(found) - 1))
    return found


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is a block of code. A block of one line, such as a command, stays; others are empty."""
    for place, part in enumerate(FENCED_CODE.split(re.sub(r"(?m)^[ \t]*```(.+)```[ \t]*$", r"```\n\1\n```", text))):
        if place % 2 == 0:
            yield from ((line, False) for line in part.splitlines())
        else:
            yield f"`{part.strip()}`" if len(part.strip().splitlines()) == 1 else "", True


def excerpt(found: Sequence[Passage], chosen: Sequence[int]) -> str:
    """The chosen passages of one message on one line, with an ellipsis where some are left out between them."""
    line = found[chosen[0]].said.label + found[chosen[0]].text
    for previous, index in pairwise(chosen):
        if index > previous + 1 or found[index].after_gap:
            joint = GAP
        else:
            joint = " / " if not line.endswith(_STOPS) else " " if line[-1].isascii() else ""
        line += joint + found[index].text
    return line
