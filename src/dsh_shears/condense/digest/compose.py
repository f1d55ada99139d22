"""Put a digest together within its size. The same history and size give the same text.

The user's rules and the state of the work come first. Then the talk is kept whole if it fits, and otherwise as whole
sentences. Lines of work and a short list of identifiers take the rest.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from dsh_shears.condense.digest.identifiers import most_used
from dsh_shears.condense.digest.passages import excerpt, passages
from dsh_shears.condense.digest.picker import PassagePicker
from dsh_shears.condense.digest.talk import Said, talk
from dsh_shears.condense.language import language as language_of
from dsh_shears.condense.rules import standing_rules
from dsh_shears.condense.work import work
from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.exchange import Exchange, with_user_words
from dsh_shears.conversation.turns import TurnRange, name_turns
from dsh_shears.locale.words import render
from dsh_shears.text.clipping import clip
from dsh_shears.text.names import identifiers

# The most that each part takes of the room, when there is not room for everything.
STATE_SHARE = 0.4
RULES_SHARE = 0.3
CORRECTIONS_SHARE = 0.5
PROMPTS_SHARE = 0.3  # within this, every prompt is kept word for word
WORK_SHARE = 0.06
NAMES_SHARE = 0.09
_LAST_TURN_WORTH = 0.2  # lines of the last turn that are worth this much come before all older ones
_MOST_NAMES = 300
_SHORT_LINE = 200  # characters
STORY_TALK = 0.8  # talk is at least this share of a story's messages


class Size(NamedTuple):
    limit: int
    cost: Callable[[str], int] = len  # of a text; its pieces together must cost at least as much as the whole


class Digest(Struct):
    text: str  # empty when the size holds nothing of the history
    talk_kept: float = 1.0  # the share of the prompts and answers that it holds
    story: bool = False  # the history is nearly all talk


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
) -> Digest:
    """`endings` has each turn's end reason, and `spans` the turns that each summary covers, by its seq."""
    if not entries:
        return Digest("")
    cost, language = size.cost, language_of(entries)
    done = work(entries, calls, language, endings)
    entries = with_user_words(entries, calls)
    said = talk(entries, spans, language)
    story = len(said) >= STORY_TALK * (len(said) + len(calls))
    order = {entry.seq: place for place, entry in enumerate(entries)}
    last_turn_first = sorted(
        done.lines,
        key=lambda each: each.turn != entries[-1].turn or (each.worth < _LAST_TURN_WORTH and each.seq != calls[-1].seq),
    )
    work_lines = [_Line(order[each.seq], each.turn, f"- {each.text}") for each in last_turn_first]

    turns = [turn for entry in entries for turn in spans.get(entry.seq, (entry.turn,))]
    top = [render(language, "digest.title", turns=name_turns([(min(turns), max(turns))]))]
    if recall_tool:
        top.append(render(language, "digest.recall", tool=recall_tool))
    if any("«" in line for line in (*done.state, *(each.text for each in done.lines))):
        top.append(render(language, "digest.legend"))
    talk_title = f"\n\n## {render(language, 'digest.talk.whole')}"
    part_title = f"\n\n## {render(language, 'digest.talk.part')}"
    room = size.limit - cost("\n".join(top)) - max(cost(talk_title), cost(part_title))

    facts = (_shortened(line, Size(int(STATE_SHARE * room / 2), cost)) for line in done.state)
    state = _section(render(language, "digest.state"), facts, Size(int(STATE_SHARE * room), cost))
    standing = standing_rules(entries)
    rule_places = {}
    for rule in standing:
        place, line = order[rule.seq], render(language, "digest.rule", text=rule.text, turn=rule.turn)
        rule_places[line] = place, entries[place].message.text.find(rule.text)
    rules_size = Size(int(RULES_SHARE * room), cost)
    rules = _section(render(language, "digest.rules"), rule_places, rules_size, rule_places.__getitem__)
    room -= cost(state) + cost(rules)

    lines = [_Line(each.place, each.turn, each.whole()) for each in said]
    kept, spent = 1.0, cost(_written(lines))
    if said and spent > room:
        talk_title = part_title
        talk_room = room if story else int(room * (1 - WORK_SHARE - NAMES_SHARE))
        elsewhere = [rule.text for rule in standing if rule.text in rules]
        lines, kept = _excerpts(said, Size(talk_room, cost), elsewhere, story=story)
        spent = cost(_written(lines))
    room -= spent
    names_room = 0 if story else min(2 * room // 3, int(NAMES_SHARE * size.limit))
    lines += _work_that_fits(work_lines, {line.turn for line in lines}, Size(room - names_room, cost))
    if not (lines or rules):
        return Digest("", talk_kept=0.0, story=story)

    text = "\n".join(top) + rules + (talk_title + _written(lines) if lines else "")
    if names_room:
        names_room = min(int(cost(text) * NAMES_SHARE / (1 - NAMES_SHARE)), size.limit - cost(text + state))
        text += _names(render(language, "digest.names"), calls, identifiers(text + state), Size(names_room, cost))
    return Digest(text + state, talk_kept=kept, story=story)


def _section(
    title: str, lines: Iterable[str], size: Size, place: Callable[[str], tuple[int, ...]] = lambda _: ()
) -> str:
    """A list of those of `lines` that fit, tried in their order and shown by `place`. Empty if none does."""
    heading = f"\n\n## {title}"
    kept = _fitting(lines, "\n- ", Size(size.limit - size.cost(heading), size.cost))
    return heading + "".join(f"\n- {line}" for line in sorted(kept, key=place)) if kept else ""


def _names(title: str, calls: Sequence[Exchange], known: set[str], size: Size) -> str:
    heading = f"\n\n## {title}\n«"
    unknown = [name for name in most_used(calls) if name not in known][:_MOST_NAMES]
    names = _fitting(unknown, " ", Size(size.limit - size.cost(heading + "»"), size.cost))
    return f"{heading}{' '.join(names)}»" if names else ""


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


def _excerpts(said: Sequence[Said], size: Size, elsewhere: Sequence[str], *, story: bool) -> tuple[list[_Line], float]:
    """The best whole sentences of the talk, and their share of it. Those that stand `elsewhere` are not repeated."""
    cost = size.cost
    prompts = [_Line(each.place, each.turn, each.whole()) for each in said if each.speaker == "user"]
    verbatim = prompts if cost(_written(prompts)) <= PROMPTS_SHARE * size.limit else []
    found = passages(said, story=story)
    picker = PassagePicker(found, cost, elsewhere)
    typed = [index for index, each in enumerate(found) if each.said.speaker == "user"]
    if verbatim:
        picker.keep(typed)
    corrections = picker.revisions(typed) if verbatim else [index for index in typed if found[index].corrects]
    picker.take(reversed(corrections), int(CORRECTIONS_SHARE * size.limit))

    def lines() -> list[_Line]:
        messages = groupby(sorted(picker.chosen), key=lambda index: found[index].said)
        return verbatim + [
            _Line(each.place, each.turn, excerpt(found, list(chosen)))
            for each, chosen in messages
            if not (verbatim and each.speaker == "user")
        ]

    for _ in range(2):  # a passage is priced at the most that it can cost, so the first round leaves some room
        picker.fill(size.limit - cost(_written(lines())))
    kept = sum(len(found[index].text) for index in picker.chosen) / sum(len(each.text) for each in said)
    return lines(), kept
