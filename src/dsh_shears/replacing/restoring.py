"""The way back from a shown text to an original one, for what was changed or made while replacements were in force."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from string import ascii_letters, digits
from typing import NamedTuple

from dsh_shears.conversation.model import Block
from dsh_shears.replacing.replacements import Mark, Replacements, in_block, is_name, spliced

CONTEXT = 12  # characters before a stand-in that must be unchanged, if it could be taken for another
FIRST_TAG = 0x100000  # the last private-use plane, which no font or script has claimed
_TAG = re.compile("[\U00100000-\U0010ffff]")
LONGEST_WORD = 80
_LETTERS = ascii_letters + digits + "_"
_LETTER = "[A-Za-z0-9_]"
_JOINED_LEFT, _JOINED_RIGHT = re.compile(r"[A-Za-z0-9]+[_./\\-]?\Z"), re.compile(r"_?[A-Za-z0-9]+")
_WORD = re.compile(f"{_LETTER}+|.", re.DOTALL)


Run = tuple[int, int, int]  # where unchanged text starts before and after a change, and its length


class Restored(NamedTuple):
    text: str
    doubtful: Sequence[str]  # stand-ins that were moved, and whose originals could not be told


def put_back(replacements: Replacements, original: str, edited: str) -> Restored:
    """`edited` is a changed copy of how `original` is shown. Each stand-in that it kept or moved gets its original."""
    marks, doubtful = _marks_in(replacements, original, edited)
    return Restored(_with_originals(replacements, edited, marks), doubtful)


def to_store(replacements: Replacements, original: str, edited: str) -> str:
    """`put_back` for a text of ours, which the model will read again."""
    return _stored(replacements, edited, _marks_in(replacements, original, edited)[0])


def _marks_in(replacements: Replacements, original: str, edited: str) -> tuple[list[Mark], list[str]]:
    shown, marks = replacements.marked(original)
    if edited in (shown, original):
        return [Mark(0, len(edited), original)], []
    runs = _unchanged_runs(shown, edited) if marks else []
    if replacements.ambiguous:  # it may instead be a changed copy of the original, or no copy at all
        nearer = _size(_unchanged_runs(original, edited)) - _size(runs)
        if (marks and nearer > 0) or ((nearer == 0 or not marks) and replacements.is_original(edited)):
            return [Mark(0, len(edited), edited)], []
    own = {mark.start for mark in marks}
    by_stand_in: dict[str, list[Mark]] = defaultdict(list)
    for mark in marks:
        by_stand_in[shown[mark.start : mark.end]].append(mark)

    restored: list[Mark] = []
    doubtful = []
    for stand_in, alike in by_stand_in.items():
        # The original may have the same words by itself, and those are their own original.
        places = alike + [Mark(*span, stand_in) for span in words(stand_in, shown) if span[0] not in own]
        found, certain = _relocated(stand_in, places, shown, edited, runs)
        restored += found
        doubtful += [] if certain else [stand_in]
    return sorted(restored), doubtful


def _relocated(stand_in: str, places: list[Mark], shown: str, edited: str, runs: list[Run]) -> tuple[list[Mark], bool]:
    """Where it now stands, and whether that is certain. Sought are those that stayed, new uses, then the moved."""
    originals = {each.original for each in places}
    now = [start for start, _ in words(stand_in, edited)]
    context = CONTEXT if len(originals) > 1 or len(now) > len(places) else 0
    kept = {each: at for each in places if (at := _new_start(each, shown, runs, context)) is not None}
    found = {at: each.original for each, at in kept.items()}
    lost = [each for each in places if each not in kept]
    certain = not (len(originals) > 1 and _share_a_context(places, shown) and _reordered(shown, edited))
    if stand_in and len(originals) == 1:
        inside_words = set(_starts(stand_in, shown)) - {each.start for each in places}
        stayed = {*found, *(_new_start(Mark(at, at + len(stand_in), ""), shown, runs, 0) for at in inside_words)}
        if new := [at for at in _starts(stand_in, edited) if at not in stayed]:
            found |= dict.fromkeys(_new_uses(places, shown, edited, new), *originals)
            lost = lost[len(found) - len(kept) :]
    if moved := [at for at in now if at not in found] if lost else []:
        if len(moved) > len(lost):  # it is a word too: those with the same start of a line are meant
            starts = {_context_before(shown, each.start) for each in lost}
            moved = [at for at in moved if _context_before(edited, at) in starts]
        if len({each.original for each in lost}) == 1 and 0 < len(moved) <= len(lost):
            found |= dict.fromkeys(moved, lost[0].original)
        else:
            certain = False
    marks = [Mark(at, at + len(stand_in), original) for at, original in found.items()]
    return marks, certain and bool(stand_in or not lost)


def _new_uses(places: list[Mark], shown: str, edited: str, starts: list[int]) -> Iterator[int]:
    """`[KEY]` always means its original. A plain word does only where it is joined as before, as in `…_total`."""
    start, end, original = places[0]
    stand_in = shown[start:end]
    if re.search(r"\w", stand_in) and re.search(r"\W", stand_in):
        yield from starts
    elif is_name(original):
        known = {side for each in places for side in _affixes(shown, each.start, each.end)}
        yield from (at for at in starts if known & _affixes(edited, at, at + len(stand_in)))


def _starts(stand_in: str, text: str) -> list[int]:
    return [each.start() for each in re.finditer(re.escape(stand_in), text)]


def _affixes(text: str, start: int, end: int) -> set[str]:
    """What it is joined to on either side, or "" if it stands alone."""
    left = _JOINED_LEFT.search(text, max(0, start - LONGEST_WORD), start)
    right = _JOINED_RIGHT.match(text, end)
    return {*([f"{left[0]}<"] if left else ()), *([f">{right[0]}"] if right else ())} or {""}


def _context_before(text: str, at: int) -> str:
    return text[max(0, at - CONTEXT) : at].rpartition("\n")[2]


def _share_a_context(places: list[Mark], shown: str) -> bool:
    """Whether two different originals have the same words before them."""
    pairs = {(_context_before(shown, each.start), each.original) for each in places}
    return len(pairs) > len(dict(pairs))


def _reordered(shown: str, edited: str) -> bool:
    """A diff may take two sections that changed places for two that changed their headings."""
    lines = [Counter(text.split("\n")) for text in (shown, edited)]
    before, after = (
        [line for line in each if lines[0][line] == lines[1][line] == 1 and line.strip()] for each in lines
    )
    return before != after


def _size(runs: list[Run]) -> int:
    return sum(size for _, _, size in runs)


def _unchanged_runs(shown: str, edited: str) -> list[Run]:
    """Word by word, as offsets into the two."""
    from dsh_shears.compare.sequences import Alphabet, common_runs  # late: a digest has no need of the diff

    alphabet, words = Alphabet(), [_WORD.findall(text) for text in (shown, edited)]
    before, after = (list(accumulate(map(len, each), initial=0)) for each in words)
    runs = common_runs(*map(alphabet.spell, words))
    return [(before[a], after[b], before[a + size] - before[a]) for a, b, size in runs]


def _new_start(mark: Mark, shown: str, runs: list[Run], context: int) -> int | None:
    """Where the mark now starts, if it is unchanged with that many characters of its line before it."""
    context = context or mark.start == mark.end  # an empty stand-in is known only by its neighbour
    start = max(mark.start - context, shown.rfind("\n", 0, mark.start) + 1)
    if index := bisect_right(runs, start, key=lambda run: run[0]):
        before, after, size = runs[index - 1]
        if mark.end <= before + size:
            return after + mark.start - before
    return None


def words(stand_in: str, text: str) -> Iterator[tuple[int, int]]:
    """Where it stands, other than inside a longer word."""
    left = f"(?<!{_LETTER})" if re.match(_LETTER, stand_in) else ""
    right = f"(?!{_LETTER})" if re.match(_LETTER, stand_in[-1:]) else ""
    return (found.span() for found in re.finditer(left + re.escape(stand_in) + right, text) if stand_in)


def word_around(shown: str, mark: Mark) -> str:
    """The stand-in with the rest of any identifier that it is a part of."""
    left, right = max(0, mark.start - LONGEST_WORD), min(len(shown), mark.end + LONGEST_WORD)
    before, after = shown[left : mark.start].rstrip(_LETTERS), shown[mark.end : right].lstrip(_LETTERS)
    return shown[left + len(before) : right - len(after)]


def _with_originals(replacements: Replacements, shown: str, marks: Sequence[Mark]) -> str:
    parts, at = list[str](), 0
    for start, end, original in marks:
        if start >= at:
            parts += replacements.as_original(shown[at:start]), original
            at = end
    return "".join([*parts, replacements.as_original(shown[at:])])


def _stored(replacements: Replacements, shown: str, marks: Sequence[Mark]) -> str:
    """A part of an old text may go unrecognised in its new surroundings. Then the stand-ins stay, if they can."""
    unstable = [each for each in marks if replacements.shown(text := shown[each.start : each.end]) != text]
    restored, plain = (_with_originals(replacements, shown, each) for each in (marks, unstable))
    return restored if replacements.shown(restored) == replacements.shown(plain) else plain


class Tracer:
    """Lets a digest be made from shown text, so that it cuts no secret in two, and still be stored as an original.

    It puts a tag of one character after each stand-in, by which the original is found again in the finished text.
    """

    def __init__(self, replacements: Replacements) -> None:
        self._replacements = replacements
        self._tags: dict[tuple[str, str], str] = {}  # by stand-in and original

    def block(self, replacements: Replacements, block: Block) -> Block:
        def tagged(text: str) -> str:
            shown, marks = replacements.marked(text)
            return spliced(shown, ((end, end, self._tag(shown[start:end], old)) for start, end, old in marks))

        return in_block(block, tagged)

    def _tag(self, stand_in: str, original: str) -> str:
        return self._tags.setdefault((stand_in, original), chr(FIRST_TAG + len(self._tags) % 0x10000))

    def original(self, made: str) -> str:
        if not self._replacements:
            return made
        known = {tag: pair for pair, tag in self._tags.items()}
        tags = [found for found in _TAG.finditer(made) if found[0] in known]
        shown, marks = spliced(made, ((*found.span(), "") for found in tags)), []
        for removed, found in enumerate(tags):
            (stand_in, original), end = known[found[0]], found.start() - removed
            if shown.endswith(stand_in, 0, end):
                marks.append(Mark(end - len(stand_in), end, original))
        return _stored(self._replacements, shown, marks)
