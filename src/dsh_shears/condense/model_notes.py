"""What the session's model is asked for when it writes notes, and the text that is kept of its reply.

The notes on one stretch are plain text in two parts: dated lines, which are only ever added to, and what holds at the
end of the stretch. Only the latest second part is sent. A reply with no second part is still good.
"""

import re
from collections.abc import Iterable, Sequence
from functools import partial

from rapidfuzz import fuzz

from dsh_shears.condense.transcript import as_data
from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.turns import TurnRange, name_turns
from dsh_shears.locale.words import Language, render
from dsh_shears.text.clipping import clip
from dsh_shears.text.mentions import folded
from dsh_shears.text.sentences import sentences, split_at_sentences

QUOTED_CHARS = 80  # of each message by which the model finds the start of the stretch
UNITS_PER_TOKEN = {"en": 0.7, "zh": 1.5}  # words, or characters
LEAST_PIN_CHARS = 4  # a shorter sentence of a pin would be found in any text
SAME = 85  # out of 100, how alike a sentence must be to count as a pin's
# Stores hold these words, so they are matched here whatever the catalogue says today.
_STATE = re.compile(
    r"^[#*= \t【\[]*+(?:what now holds|当前状况)(?:如下|,? after turn \d+| ?[（(][^）)\n]*[）)])?[*=】\]:： ]*",
    re.MULTILINE | re.IGNORECASE,
)
_ITEM = re.compile(r"\s*(?:[-•·]|\* |\d+[.)、])")


def instruction(
    stretch: Sequence[Entry], language: Language, *, notes_tokens: int, state_tokens: int, corrected: str
) -> str:
    """It follows the stretch's last message. `corrected` is what the user made of the last account of what holds."""
    say, units = partial(render, language), UNITS_PER_TOKEN[language]
    opening = [f"«{clip(each.message.text, QUOTED_CHARS)}»" for each in stretch if each.message.text.strip()][:2]
    text = say(
        "notes.ask",
        messages=sum(each.message.role != "tool" for each in stretch),
        opening=opening,
        advice=say("notes.ask.work" if any(each.message.role == "tool" for each in stretch) else "notes.ask.talk"),
        notes_size=int(round(notes_tokens * units, -1)),
        state_size=int(round(state_tokens * units, -1)),
    )
    return "\n\n".join([text, say("notes.ask.corrected", state=corrected)]) if corrected else text


def parts(text: str) -> tuple[str, str]:
    """The dated lines, and what now holds with its heading."""
    found = _STATE.search(text)
    at = found.start() if found else len(text)
    return text[:at].strip(), text[at:].strip()


def are_notes(reply: str) -> bool:
    """They are a list, which opens the reply unless there is a second part. A refusal or more of the story is not."""
    lines = [line for line in reply.splitlines() if line.strip() and not line.startswith("#")]
    return any(map(_ITEM.match, lines if _STATE.search(reply) else lines[:1]))


def headed(reply: str, turns: TurnRange, days: str, language: Language) -> str:
    """The model does not see turn numbers or the clock, so the headings are ours."""
    lines, state = parts(as_data(reply))
    text = f"{render(language, 'notes.heading', turns=name_turns([turns]), days=days)}\n{lines}"
    state = _STATE.sub("", state, count=1).strip()
    return f"{text}\n\n{render(language, 'notes.heading.state', turn=turns[1])}\n{state}" if state else text


def without_pins(text: str, pins: Iterable[str], said: str) -> str:
    """Without each sentence that repeats one of a pin, unless the conversation has `said` that too."""
    pinned = {each.strip("-*.。!！ ") for pin in pins for each in map(folded, sentences(pin))}
    said = folded(said) if pinned else ""
    pinned = {each for each in pinned if len(each) >= LEAST_PIN_CHARS and each not in said}

    def repeats(sentence: str) -> bool:
        return any(_holds(sentence, pin) for pin in pinned)

    return "".join("\n" * each.endswith("\n") if repeats(folded(each)) else each for each in split_at_sentences(text))


def _holds(sentence: str, pin: str) -> bool:
    """Nearly all of the pin must be there: a short sentence that is only part of it does not count."""
    score = fuzz.partial_ratio if len(sentence) > len(pin) else fuzz.ratio
    return score(pin, sentence) >= SAME
