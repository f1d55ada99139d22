"""Put a digest together within its size. The same history and size give the same text.

A hand-off's first page or a story's card comes first, then the state of the work and the user's rules. The talk is kept
whole if it fits, and otherwise as whole sentences. Lines of work take the rest.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from dsh_shears.condense.digest.page import first_page
from dsh_shears.condense.digest.passages import excerpt, passages
from dsh_shears.condense.digest.picker import PassagePicker
from dsh_shears.condense.digest.status import latest_status
from dsh_shears.condense.digest.talk import Said, Speaker, is_story, merged, opening_of, talk
from dsh_shears.condense.language import language as language_of
from dsh_shears.condense.rules import Rule, standing_rules
from dsh_shears.condense.work import work
from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.exchange import Exchange, with_user_words
from dsh_shears.conversation.turns import TurnRange, name_turns
from dsh_shears.locale.words import Language, render
from dsh_shears.text.clipping import clip

# The most that each part takes of the room, when there is not room for everything.
STATE_SHARE = 0.4
RULES_SHARE = 0.3
CORRECTIONS_SHARE = 0.5
WHOLE_WITHIN: dict[Speaker, float] = {"summary": 0.9, "user": 0.3}  # in this order, each is word for word if it fits
WORK_SHARE = 0.08
REQUEST_SHARE = 0.2  # within this, the first request is kept word for word
_LAST_TURN_WORTH = 0.2  # lines of the last turn that are worth this much come before all older ones
_SHORT_LINE = 200  # characters


class Size(NamedTuple):
    limit: int
    cost: Callable[[str], int] = len  # of a text; its pieces together must cost at least as much as the whole
    least: int = 0  # if given, the limit grows so as to leave this much beside a first page, or a card and status


class Digest(Struct):
    text: str  # empty when the size holds nothing of the history
    talk_kept: float = 1.0  # the share of the prompts and answers that it holds
    story: bool = False  # the history is a role-play, or nearly all talk
    page: str = ""  # the first page of a hand-off, which goes before the text

    @property
    def loses_story(self) -> bool:
        return self.story and self.talk_kept < 1


class _Line(NamedTuple):
    place: int  # among the entries
    turn: int
    text: str


def digest(
    entries: Sequence[Entry],
    calls: Sequence[Exchange],
    size: Size,
    *,
    endings: Mapping[int, str] = {},
    spans: Mapping[int, TurnRange] = {},
    recall_tool: str | None = None,
    opens: bool = True,
    handoff: bool = False,
) -> Digest:
    """`endings` has each turn's end reason, and `spans` the turns that each summary covers, by its seq.

    `opens` says that the entries start where the session does.
    """
    if not entries:
        return Digest("")
    cost, language = size.cost, language_of(entries)
    done = work(entries, calls, language, endings)
    entries = with_user_words(entries, calls)
    said = talk(entries, spans, language)
    story = is_story(said, len(said) / (len(said) + len(calls)) if calls else 1)
    opening = merged(opening_of(said, story=story)) if opens else None
    card, total = opening.text if opening and story else "", sum(len(each.text) for each in said)
    page = first_page(said, opening, done, language, story=story) if handoff else ""
    status = latest_status(said, language) if story and not page else None
    block = f"\n\n{status.section}" if status else ""
    if size.least:
        size = size._replace(limit=max(size.limit, cost(page or card + block) + size.least))
    order = {entry.seq: place for place, entry in enumerate(entries)}

    turns = [turn for entry in entries for turn in spans.get(entry.seq, (entry.turn,))]
    top = [render(language, "digest.rest" if page else "digest.title", turns=name_turns([(min(turns), max(turns))]))]
    if recall_tool:
        top.append(render(language, "digest.recall", tool=recall_tool))
    if any("«" in line for line in (page, *done.goal, *done.state, *(each.text for each in done.lines))):
        top.append(render(language, "digest.legend"))
    talk_title = f"\n\n## {render(language, 'digest.talk.whole')}"
    part_title = f"\n\n## {render(language, 'digest.talk.part')}"
    room = size.limit - cost(f"{page}\n\n" if page else "") - cost("\n".join(top))
    room -= max(cost(talk_title), cost(part_title))

    lines, whole = _opening(opening, Size(room, cost), language, story=story) if opening and not page else ([], 0)
    said = [each for each in said if each.text and not (each is opening and (whole or card))]
    room -= cost(_written(lines))

    facts = (_shortened(line, Size(int(STATE_SHARE * room / 2), cost)) for line in done.goal + done.state)
    state = _section(render(language, "digest.state"), facts, Size(int(STATE_SHARE * room), cost))
    standing = [rule for rule in standing_rules(entries) if not ((page or whole) and rule.text in card)]
    rules = _rules(standing, entries, order, language, Size(int(RULES_SHARE * room), cost))
    room -= cost(state) + cost(rules)

    spoken, kept = [_Line(each.place, each.turn, each.whole()) for each in said], sum(len(each.text) for each in said)
    if said and cost(_written(spoken)) > room:
        talk_title = part_title
        if status and cost(block) <= room:
            state, room = state + block, room - cost(block)
            status.take_from_talk()
        talk_room = int(room * (1 - WORK_SHARE)) if done.lines else room
        elsewhere = [rule.text for rule in standing if rule.text in rules]
        spoken, kept = _excerpts(said, Size(talk_room, cost), elsewhere, story=story)
    room -= cost(_written(spoken))
    lines += spoken
    last_turn_first = sorted(
        done.lines,
        key=lambda each: each.turn != entries[-1].turn or (each.worth < _LAST_TURN_WORTH and each.seq != calls[-1].seq),
    )
    work_lines = [_Line(order[each.seq], each.turn, f"- {each.text}") for each in last_turn_first]
    lines += _work_that_fits(work_lines, {line.turn for line in lines}, Size(room, cost))
    if not (lines or rules or (block and block in state)):
        return Digest("", talk_kept=0.0, story=story, page=page)
    text = "\n".join(top) + rules + (talk_title + _written(lines) if lines else "") + state
    return Digest(text, talk_kept=(whole + kept) / total if total else 1.0, story=story, page=page)


def _opening(said: Said, size: Size, language: Language, *, story: bool) -> tuple[list[_Line], int]:
    """Its line, and how many of its characters that has. A card is kept whole or not at all."""
    line = _Line(said.place, said.turn, said.whole())
    if size.cost(_written([line])) <= size.limit * (1 if story else REQUEST_SHARE):
        return [line], len(said.text)
    note = [line._replace(text=render(language, "digest.no-card"))]
    return note if story and size.cost(_written(note)) <= size.limit else [], 0


def _rules(
    rules: Sequence[Rule], entries: Sequence[Entry], order: Mapping[int, int], language: Language, size: Size
) -> str:
    places = {}
    for rule in rules:
        place, line = order[rule.seq], render(language, "digest.rule", text=rule.text, turn=rule.turn)
        places[line] = place, entries[place].message.text.find(rule.text)
    return _section(render(language, "digest.rules"), places, size, places.__getitem__)


def _section(
    title: str, lines: Iterable[str], size: Size, place: Callable[[str], tuple[int, ...]] = lambda _: ()
) -> str:
    """A list of those of `lines` that fit, tried in their order and shown by `place`. Empty if none does."""
    heading = f"\n\n## {title}"
    kept = _fitting(lines, "\n- ", Size(size.limit - size.cost(heading), size.cost))
    return heading + "".join(f"\n- {line}" for line in sorted(kept, key=place)) if kept else ""


def _shortened(line: str, size: Size) -> str:
    """A line of state that ends in a long quotation, such as a plan, loses the end of that."""
    chars = max(_SHORT_LINE, len(line) * size.limit // max(1, size.cost(line)))
    too_long = len(line) > chars and line.rfind("«") < chars // 2 and line[-1] == "»"
    return clip(line[:-1], chars) + "»" if too_long else line


def _fitting(texts: Iterable[str], joint: str, size: Size) -> list[str]:
    kept, room = [], size.limit
    for text in texts:
        if (cost := size.cost(joint + text)) <= room:
            room -= cost
            kept.append(text)
    return kept


def _written(lines: Iterable[_Line]) -> str:
    """In order of time. The first line of each turn opens with its number."""
    turns = groupby(sorted(lines, key=lambda line: line.place), key=lambda line: line.turn)
    return "".join(f"\n[{turn}] " + "\n".join(line.text for line in members) for turn, members in turns)


def _work_that_fits(lines: Sequence[_Line], shown: set[int], size: Size) -> list[_Line]:
    kept, room = [], size.limit
    for line in lines:
        cost = size.cost(f"\n{line.text}" if line.turn in shown else f"\n[{line.turn}] {line.text}")
        if cost <= room:
            room -= cost
            shown.add(line.turn)
            kept.append(line)
    return kept


def _excerpts(said: Sequence[Said], size: Size, elsewhere: Sequence[str], *, story: bool) -> tuple[list[_Line], int]:
    """The best whole sentences of the talk that do not stand `elsewhere`, and how many characters they have."""
    cost = size.cost
    verbatim: list[_Line] = []
    whole: set[Speaker] = set()
    for speaker, share in WHOLE_WITHIN.items():
        own = [_Line(each.place, each.turn, each.whole()) for each in said if each.speaker == speaker]
        if cost(_written(own)) <= min(share * size.limit, size.limit - cost(_written(verbatim))):
            verbatim, whole = verbatim + own, whole | {speaker}
    found = passages(said, story=story)
    picker = PassagePicker(found, cost, elsewhere)
    typed = [index for index, each in enumerate(found) if each.said.speaker == "user"]
    picker.keep(index for index, each in enumerate(found) if each.said.speaker in whole)
    wanted = [index for index in typed if found[index].corrects]
    if "user" in whole:
        wanted = [need for index in typed for need in found[index].needs]
    picker.take(reversed(wanted), min(int(CORRECTIONS_SHARE * size.limit), size.limit - cost(_written(verbatim))))

    def lines() -> list[_Line]:
        messages = groupby(sorted(picker.chosen), key=lambda index: found[index].said)
        return verbatim + [
            _Line(each.place, each.turn, excerpt(found, list(chosen)))
            for each, chosen in messages
            if each.speaker not in whole
        ]

    for _ in range(2):  # a passage is priced at the most that it can cost, so the first round leaves some room
        picker.fill(size.limit - cost(_written(lines())))
    return lines(), sum(len(found[index].text) for index in picker.chosen)
