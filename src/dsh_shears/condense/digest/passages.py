"""Messages cut into passages: whole sentences, each with what a reader needs beside it and a guess at its worth."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from dsh_shears.condense.digest.cues import STATES, Cue, cue_factor, cues_of
from dsh_shears.condense.digest.talk import Said
from dsh_shears.condense.rules import is_pasted
from dsh_shears.text.clipping import clip, ends
from dsh_shears.text.sentences import FENCED_CODE, sentences
from dsh_shears.text.terms import terms

GAP = " … "

_ITEM = re.compile(r"(\s*+)(?:[-*+•] |\d{1,2}[.)] |\d{1,2}、)")
_DECORATION = re.compile(r"^#{1,6} |^> |\*\*")
_RULED = re.compile(r"[-|:=*_ ]*$")
_NUMBER = re.compile(r"\d\w+", re.ASCII)
_STOPS = tuple(".!?:。！？：”」）")
_LONGEST = 500  # characters; a longer stretch with no stop is not a sentence
_LEAD_IN = 100  # characters; a longer one is a statement of its own
_QUESTION_CHARS = 200  # a message asks something if a question mark is this near its end
_REPLY_SENTENCES = 2
_READ = 12_000  # characters of one message, from its start and its end

# How much more, or less, a passage is worth for where it stands.
_OPENING = 1.6  # an answer about work opens with its result
_REQUEST = 1.6  # what the user typed, where there is work to do
_FIRST_REQUEST = 3.0
_REMARK = 0.6
_USUAL_LENGTH = 400  # characters; each sentence of a longer message about work counts for less
_LENGTH_POWER = 0.2
_PASTED = 0.25
_HEADING = 0.3
_LATEST = 4.0  # added for the last message, and soon falling


class Passage(Struct, gc=False):
    said: Said
    text: str
    terms: set[str]
    worth: float
    lead: int | None  # the index of the heading or lead-in that it stands under
    after_gap: bool  # code was left out before it
    corrects: bool  # the user puts something right
    revises: bool  # it may take back something said earlier
    states: frozenset[Cue]  # the changing facts that it speaks of


def passages(talk: Sequence[Said], *, story: bool) -> list[Passage]:
    """`story` says that the talk is a story or a chat, and not about work with tools."""
    found: list[Passage] = []
    asked = False
    first_request = next((said for said in talk if said.speaker == "user"), None)
    for age, said in zip(range(len(talk) - 1, -1, -1), talk, strict=True):
        typed = said.speaker == "user"
        message_worth = (1 + _LATEST / (1 + age) ** 1.5) * (_REMARK if said.remark else 1)
        if typed:
            message_worth *= _FIRST_REQUEST if said is first_request else 1 if story else _REQUEST
        if not story and said.speaker != "summary":
            message_worth *= min(1, _USUAL_LENGTH / len(said.text)) ** _LENGTH_POWER
        opening, reply_ends = not story, len(found) + _REPLY_SENTENCES * asked
        asked = "?" in said.text[-_QUESTION_CHARS:] or "？" in said.text[-_QUESTION_CHARS:]
        for text, lead, after_gap, factor in _sentences_of(said, len(found)):
            cues = cues_of(text)
            if len(found) < reply_ends:
                cues.add(Cue.REPLY)
            words = terms(text)
            words.update(_NUMBER.findall(text))
            worth = message_worth * factor * cue_factor(cues, story=story)
            if opening and len(words) > 1:
                worth, opening = worth * _OPENING, False
            stated = factor == 1 and Cue.QUESTION not in cues
            revises = stated and Cue.REVISION in cues
            corrects = typed and stated and (revises or Cue.CORRECTION in cues)
            found.append(
                Passage(
                    said=said,
                    text=text,
                    terms=words,
                    worth=worth,
                    lead=lead,
                    after_gap=after_gap,
                    corrects=corrects,
                    revises=revises or corrects,
                    states=STATES & cues if story else frozenset(),
                )
            )
    return found


def _sentences_of(said: Said, index: int) -> Iterator[tuple[str, int | None, bool, float]]:
    """Each sentence, the index of its lead-in, whether code is left out before it, and a factor for its worth."""
    leads: list[tuple[int, int]] = []  # the depth and the index of each line that later items may stand under
    gap = in_table = False
    text = said.text if said.speaker == "summary" else ends(said.text, _READ)
    for raw in FENCED_CODE.sub(_short_code, text).splitlines():
        if raw == "```":
            gap = True
            continue
        if _RULED.match(raw):
            continue
        item, row = _ITEM.match(raw), raw.startswith("|")
        line = _DECORATION.sub("", raw[item.end() if item else 0 :]).strip()
        depth = len(item[1]) if item else 0 if (row and in_table) or raw.startswith("`") else -1
        heading, in_table = raw.startswith("#") or (row and not in_table), row
        while leads and leads[-1][0] >= depth:
            leads.pop()
        lead = leads[-1][1] if leads else None
        pasted = said.speaker == "user" and not item and is_pasted(raw)
        parts = [line] if row or pasted else sentences(line)
        for part in parts:
            factor = _PASTED if pasted or len(part) > _LONGEST else _HEADING if heading else 1
            yield clip(part, _LONGEST), lead, gap, factor
            index, gap = index + 1, False
        if parts and len(parts[-1]) <= _LEAD_IN and (item or heading or raw.startswith("**") or line[-1] in ":："):
            leads.append((depth, index - 1))


def _short_code(block: re.Match[str]) -> str:
    """One line of code, such as a command, stays as a sentence."""
    code = block[1].strip()
    return "```" if "\n" in code or not code else f"`{code}`"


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
