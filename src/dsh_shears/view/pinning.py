"""Which pins a request has, and where.

A plain pin stays where it was made. One with words or a depth stands near the end, so that coming, going and moving
leave the cache of all earlier history alone. Those are chosen and placed when a prompt arrives, and then stay as they
are for every step of the answer.
"""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from dsh_shears.conversation.entry import PIN
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.protection import standing
from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.conversation.transcript import Transcript
from dsh_shears.locale.words import render
from dsh_shears.text.mentions import folded, mentions
from dsh_shears.view import content
from dsh_shears.view.effects import Pinned

RECENT = 4  # messages that are searched for a pin's words, the new prompt among them
LORE_DEPTH = 1  # of a pin with words and no depth: just before the new prompt
LORE_SHARE = 0.25  # of the window, for all the pins that words have switched on
USUAL_WINDOW = 128_000  # where the model's is not known


class ChatMessage(Struct):
    """A message as the chat shows it: a prompt, or all that the model says in answer, through any tool calls."""

    start: int  # among the request's items. A tool call and its result are never on either side of it
    end: int  # its last item
    items: list[Item]


class PinSelection(Struct):
    sent: list[str] = []  # pins, by name
    crowded: list[str] = []  # one of their words came up, but there is no room


def pin_text(pin: Pinned) -> str:
    heading = render("en", "model.pin.lore" if pin.when else "model.pin.note" if pin.moves else "model.pin")
    return f"{heading}\n{pin.text}"


def pin_item(name: str, pin: Pinned) -> Item:
    return Item(
        key=name,
        seq=-1,
        id=name,
        turn=pin.after,
        last_turn=pin.after,
        role="user",
        kind=PIN,
        nature=PIN,
        group=name,
        op="pin",
        edit=pin.edit,
        blocks=(pin_text(pin),),
    )


def depth_of(pin: Pinned) -> int:
    return LORE_DEPTH if pin.depth is None else pin.depth


def chat_messages(items: Sequence[Item]) -> list[ChatMessage]:
    said: list[ChatMessage] = []
    for at, item in enumerate(items):
        last = said[-1].items[-1] if said else None
        if item.nature == "answer" and last and last.nature == "answer" and last.turn == item.turn:
            said[-1].items.append(item)
            said[-1].end = at
        elif item.nature in ("prompt", "request", "answer"):
            said.append(ChatMessage(start=at, end=at, items=[item]))
    return said


def leading_up(items: Sequence[Item]) -> list[ChatMessage]:
    """The messages up to the prompt that is being answered, and then that answer, even if it has not begun.

    After a finished answer, that prompt is the one still to come, and it is taken to be empty.
    """
    said, coming = chat_messages(items), ChatMessage(start=len(items), end=len(items), items=[])
    last = next((item for item in reversed(items) if not item.is_pin and not standing(item)), None)
    if last is None or (last.nature == "answer" and not last.calls):
        return [*said, coming, coming]
    answering = said and said[-1].items[0].nature == "answer" and said[-1].items[0].turn == last.turn
    return said if answering else [*said, coming]


def position(said: Sequence[ChatMessage], depth: int) -> int:
    """`said` ends with the answer that the request asks for."""
    return said[max(0, len(said) - 1 - depth)].start


def choose(
    log: Transcript, said: Sequence[ChatMessage], pins: Mapping[str, Pinned], read: Callable[[str], str]
) -> PinSelection:
    """Of the pins that move. `read` gives a text as the model reads it, so that a renamed character keeps its lore."""
    lore = {name: [read(word) for word in pin.when] for name, pin in pins.items() if pin.when}
    room, sent, crowded = LORE_SHARE * (log.window or USUAL_WINDOW), set(), []
    for each in reversed(said[-1 - RECENT : -1]) if lore else ():  # the latest mention has the first claim to room
        text = folded("\n".join(message.text for message in content.messages(log, each.items)))
        for name in [name for name, words in lore.items() if any(mentions(text, word) for word in words)][::-1]:
            del lore[name]
            if (tokens := text_tokens(pin_text(pins[name]))) <= room:
                room -= tokens
                sent.add(name)
            else:
                crowded.append(name)
    return PinSelection([name for name, pin in pins.items() if name in sent or (pin.moves and not pin.when)], crowded)


def displaced(items: Sequence[Item], depth: int) -> Sequence[Item]:
    """What a pin at this depth would have had after it in the last request. When it moves on, that is sent uncached."""
    said = chat_messages(items)
    while said and said[-1].items[0].nature != "answer":
        said.pop()
    return items[position(said, depth) : said[-1].end] if said else []
