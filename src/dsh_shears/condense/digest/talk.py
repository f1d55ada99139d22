"""The talk of a history: what the user, the assistant and earlier summaries said, and how a digest writes it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal, get_args

from msgspec import Struct

from dsh_shears.condense.rules import holds_for_now, sets_up_role_play
from dsh_shears.condense.summary import unframed
from dsh_shears.condense.transcript import RESULT_TAG
from dsh_shears.conversation.entry import CHECKPOINT, PROMPT, Entry
from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.conversation.turns import TurnRange, name_turns
from dsh_shears.locale.words import Language, render
from dsh_shears.text.sentences import sentences
from dsh_shears.text.terms import terms

Speaker = Literal["user", "assistant", "summary"]

_HEADING = re.compile(r"#{1,6} |\*\*[^*]+\*\*[:：]?$")
_MOMENTARY = re.compile(
    r"next step|current (?:work|scene)|what is open|下一步|当前(?:工作|场景)|未完成的事", re.IGNORECASE
)
_QUOTES = re.compile('"{3,}')
_STORY_TALK = 0.8  # talk is at least this share of a story's messages
OPENING_PROMPTS = 3
_LONGEST_CARD = 10_000  # tokens; more is a pasted document, unless it sets up a role-play
_GREETING = 2  # terms, at most
_CARD_SHARE, _CARD_CHARS = 0.25, 100  # a prompt before the card is under this share of the longest, and this length


class Said(Struct, gc=False, eq=False):
    """The text of one message."""

    place: int  # among the entries
    turn: int
    speaker: Speaker
    label: str
    text: str
    remark: bool  # it was said between tool calls

    def whole(self) -> str:
        """Word for word."""
        return self.label + (self.text if len(self.text.splitlines()) == 1 else fenced(self.text))


def fenced(text: str) -> str:
    """Between quotes that none of its lines can close."""
    fence = '"' + max(_QUOTES.findall(text), default='""')
    return f"{fence}\n{text}\n{fence}"


def talk(entries: Sequence[Entry], spans: Mapping[int, TurnRange], language: Language) -> list[Said]:
    """`spans` has the turns that each summary covers, by its seq."""
    user, assistant = render(language, "digest.user"), render(language, "digest.assistant")
    last_answer = max((place for place, entry in enumerate(entries) if entry.message.role == "assistant"), default=0)
    found: list[Said] = []
    for place, entry in enumerate(entries):
        message, turn = entry.message, entry.turn
        speaker: Speaker
        if entry.nature == PROMPT:
            speaker, label, text = "user", user, message.text.strip()
            if attached := sum(block.type in ("image", "file") for block in message.content):
                text = f"{text} {render(language, 'digest.attached', n=attached)}".lstrip()
        elif entry.nature == CHECKPOINT:
            first, turn = spans.get(entry.seq, (turn, turn))
            speaker, label = "summary", render(language, "digest.summary", turns=name_turns([(first, turn)]))
            text = unframed(message.text.partition(RESULT_TAG)[0])
            if card := _carried_card(text):
                text = text.replace(card[0], "")
                parts = [each for each in _first_prompts(found) if f"\n\n{each.text}\n\n" in f"\n\n{card[2]}\n\n"]
                found = [each for each in found if each not in parts]
                found.insert(0, Said(0, first, "user", user, card[2], remark=False))
            if place < last_answer:
                text = "\n".join(_lasting(text)).strip()
        elif message.role == "assistant":
            speaker, label, text = "assistant", assistant, message.text.strip()
        else:
            continue
        if text:
            remark = any(block.type == "tool-call" for block in message.content)
            found.append(Said(place=place, turn=turn, speaker=speaker, label=label, text=text, remark=remark))
    return found


def card_section(card: str, language: Language) -> str:
    return f"## {render(language, 'page.card')}\n{fenced(card)}"


def _carried_card(text: str) -> re.Match[str] | None:
    """The `card_section` of a hand-off's first page or of the model's notes. It is still the session's opening."""
    titles = "|".join(re.escape(render(each, "page.card")) for each in get_args(Language))
    return re.search(rf'^## (?:{titles})\n("{{3,}})\n(.*?)\n\1$', text, re.MULTILINE | re.DOTALL)


def _first_prompts(said: Sequence[Said]) -> list[Said]:
    ours = [render(each, "model.handoff.no-goal") for each in get_args(Language)]
    return [each for each in said if each.speaker == "user" and each.text not in ours][:OPENING_PROMPTS]


def is_story(said: Sequence[Said], talk_share: float) -> bool:
    """Whether the history is nearly all talk and no tool calls, or opens by setting up a role-play."""
    return talk_share >= _STORY_TALK or any(sets_up_role_play(each.text) for each in _first_prompts(said))


def opening_of(said: Sequence[Said], *, story: bool) -> list[Said]:
    """The request or the card with which the user opened the session, after any greeting.

    A short prompt before a long one may be the real card, so both count.
    """
    prompts = _first_prompts(said)
    telling = [each for each in prompts if len(terms(each.text[:1000])) > _GREETING]
    if not story:
        return (telling or prompts)[:1]
    longest = max((len(each.text) for each in prompts), default=0)
    card = [each for each in prompts if len(each.text) >= min(_CARD_SHARE * longest, _CARD_CHARS)][:1]
    return [each for each in [*(each for each in telling if each.place < card[0].place), *card] if may_be_card(each)]


def may_be_card(prompt: Said) -> bool:
    return sets_up_role_play(prompt.text) or text_tokens(prompt.text) <= _LONGEST_CARD


def merged(parts: Sequence[Said]) -> Said | None:
    """Moves the text of all into the last."""
    for earlier, later in pairwise(parts):
        earlier.text, later.text = "", f"{earlier.text}\n\n{later.text}"
    return parts[-1] if parts else None


def _lasting(summary: str) -> Iterator[str]:
    """The lines of a summary that work has gone on from, without what held only then: its next step, or "not yet"."""
    momentary = False
    for line in summary.splitlines():
        if _HEADING.match(line):
            momentary = _MOMENTARY.search(line) is not None
        if momentary:
            continue
        rest = line
        for sentence in filter(holds_for_now, sentences(line)):
            rest = rest.replace(sentence, "")
        if rest == line or any(map(str.isalpha, rest)):
            yield rest
