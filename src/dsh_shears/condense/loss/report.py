"""What a summary lost and what it made up, found with no model call.

People ignore a report that cries wolf, so the two lists lean opposite ways. Only what the
conversation dwelt on can be missing: not each name in a file that was read. Anything in the
source, tool output included, clears a name or a number of being invented. Reasoning is no part of
the source.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from math import log2
from typing import Literal, NamedTuple

from msgspec import Struct

from dsh_shears.condense.activity import error_line, unresolved
from dsh_shears.condense.loss.claims import invented_rules, lost_rules, statements
from dsh_shears.condense.notes import MAX_NOTE_CHARS
from dsh_shears.condense.paraphrase import meanings
from dsh_shears.condense.summary import unframed
from dsh_shears.condense.transcript import as_data
from dsh_shears.conversation.entry import CHECKPOINT, PROMPT, Entry
from dsh_shears.conversation.exchange import Exchange
from dsh_shears.text.cjk import HAN
from dsh_shears.text.clipping import clip
from dsh_shears.text.figures import Value, among, figures, values
from dsh_shears.text.names import EXTENSION, names

Kind = Literal["rule", "path", "identifier", "number", "error"]

# What one mention is worth, by where it stands.
_TYPED, _CHANGED, _SUMMARIZED, _LATE_ANSWER, _ANSWER, _TOOL = 8.0, 10.0, 4.0, 2.0, 1.0, 0.5
_RULE, _ERROR = 60.0, 30.0
_PASTED_CHARS = 1_500  # a longer prompt is mostly pasted
_SHORT_CHARS = 300  # a longer command or result is bulk
_CONTEXT_CHARS = 160  # of a note, on each side of its item

_WORD = re.compile(r"\w+", re.ASCII)
_ASCII_RUN = re.compile(rf"[!-~][!-~]*+(?:(?<=[/\\])[{HAN}]++[!-~]++)*+")  # with the Chinese folders of a path
_JSON_SPACE = re.compile(r"\\[nrt]")
_LINE_NUMBER = re.compile(r"\n *+\d++[:\t]")
_PROPER = re.compile(rf"[A-Z](?<=[a-z,{HAN}] .)[a-z]{{2,}}+(?![\w/-]|\.\w)", re.ASCII)
_CODE_NUMBER = re.compile(
    r"#[0-9a-fA-F]{6}\b|(?<![\w-])(?:(?=[a-f]*+\d)(?=\d*+[a-f])[0-9a-f]{7,40}|[A-Z]{1,8}-?\d{3,8})\b", re.ASCII
)
_BACKTICKED = re.compile(r"`([A-Za-z][\w-]{2,60})`", re.ASCII)
_FILE = re.compile(rf"[\\/]|{EXTENSION}$")
# `get/setModel` and `a.py/b.py` are lists.
_ALTERNATIVES = re.compile(rf"^(?!(?:src|lib|docs|tests?)/)\w+(?:/\w+)+$|^[\w-]+{EXTENSION}/")
_FAILURE = re.compile(
    r"error|fail|broken|crash|unresolved|denied|missing|not |n't|cannot|错|失败|异常|崩溃|未|无法|不|没", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"\n|[。！？]|[.!?] ")


class Finding(Struct, frozen=True):
    kind: Kind
    text: str
    seq: int | None  # where the source has it; None when it is invented
    turn: int | None
    note: str  # the item in its verbatim context, short enough to keep as a note


class LossReport(Struct):
    missing: list[Finding]  # what matters most comes first
    invented: list[Finding]
    missing_total: int  # before the limit


class _Passage(NamedTuple):
    weight: float
    text: str
    entry: Entry


class _Lost(NamedTuple):
    score: float
    kind: Kind
    text: str
    finding: Finding | None = None  # names and numbers are located only if they make the list


class _Vocabulary:
    """The names and numbers of a text, indexed so that a look-up does not scan it."""

    def __init__(self, prose: str, bulk: str = "") -> None:
        bulk = " ".join(set(bulk.split()))  # most of it repeats
        distinct = " ".join({*_ascii(prose).split(), *_ascii(bulk).split()})
        runs = set(re.findall(r"[\w./\\-]+", distinct.lower()))
        self._words = set(_WORD.findall(" ".join(runs)))
        self._pairs = {pair for run in runs - self._words for pair in pairwise(_WORD.findall(run))}
        spelled = self._words | {run.rstrip(".") for run in runs if "-" in run}
        self.values = values(f"{prose}\n{bulk}", spelled)

    def has(self, name: str) -> bool:
        """A path must be there in one piece. `Editor.render` may be put together from its words."""
        runs = [_WORD.findall(run) for run in _ascii(name).lower().split()]
        if _FILE.search(name) and not all(self._pairs.issuperset(pairwise(run)) for run in runs):
            return False
        return all(word in self._words or word.removesuffix("s") in self._words for run in runs for word in run)


def _ascii(text: str) -> str:
    """`text` with a space for each other character."""
    return text.encode("ascii", "replace").replace(b"?", b" ").decode()


def loss_report(
    entries: Sequence[Entry], calls: Sequence[Exchange], summary: str, limit: int = 40, *, beside: str = ""
) -> LossReport:
    """Compare a summary with the entries that it stands for. Each list holds at most `limit` findings.

    `beside` is what follows the summary verbatim, such as notes: what it holds is neither lost nor invented.
    """
    summary = unframed(summary)
    whole = f"{summary}\n{beside}"
    passages = _passages(entries, calls)
    groups = groupby(passages, key=lambda passage: passage.weight)
    by_weight = {weight: "\n".join(passage.text for passage in group) for weight, group in groups}
    kept = _Vocabulary(whole)
    named = [*_names(summary), *_BACKTICKED.findall(summary)]

    said = statements(summary)
    rules = [
        _Lost(_RULE, "rule", rule.text, Finding("rule", rule.text, rule.seq, rule.turn, _note(rule.text)))
        for rule in lost_rules(entries, statements(whole) if beside else said)
    ]
    errors = _lost_errors(calls, whole)
    lost = _ranked([*rules, *errors, *_lost_names(by_weight, kept, set(named)), *_lost_numbers(by_weight, kept)])
    missing = [item.finding or _located(item, passages) for item in lost[:limit]]

    prose, bulk = _source(entries)
    invented = [Finding("rule", rule, None, None, _note(rule)) for rule in invented_rules(entries, said, prose + bulk)]
    invented += _invented(summary, named, _Vocabulary(prose, bulk), limit)
    return LossReport(missing, invented[:limit], len(lost))


def _passages(entries: Sequence[Entry], calls: Sequence[Exchange]) -> list[_Passage]:
    """The texts whose names and numbers can be missed, the weightiest and latest first."""
    found = []
    for index, entry in enumerate(entries):
        text = entry.message.text
        if entry.nature == PROMPT:
            found.append(_Passage(_TYPED if len(text) <= _PASTED_CHARS else _LATE_ANSWER, text, entry))
        elif entry.nature == CHECKPOINT:
            found.append(_Passage(_SUMMARIZED, text, entry))
        elif entry.message.role == "assistant":
            found.append(_Passage(_LATE_ANSWER if index >= len(entries) * 2 / 3 else _ANSWER, text, entry))
    by_seq = {entry.seq: entry for entry in entries}
    for call in calls:
        if len(call.target) <= _SHORT_CHARS:
            weight = _CHANGED if call.kind == "change" and not call.failed else _TOOL
            found.append(_Passage(weight, f"{call.tool}: {call.target}", by_seq[call.seq]))
        if call.result and not call.failed and len(text := call.result.message.text) <= _SHORT_CHARS:
            found.append(_Passage(_TOOL, text, call.result))
    return sorted(found, key=lambda passage: (-passage.weight, -passage.entry.seq))


def _source(entries: Sequence[Entry]) -> tuple[str, str]:
    """What people and the model wrote, and what went to and from tools."""
    prose: list[str] = []
    bulk: list[str] = []
    for entry in entries:
        for block in entry.message.content:
            if block.type == "tool-call":
                bulk += [block.name, _JSON_SPACE.sub(" ", block.arguments.replace("\\\\", "/"))]
            elif block.type == "text":
                (bulk if entry.message.role == "tool" else prose).append(block.text)
            elif block.attachment:
                bulk.append(str(block.attachment.get("name", "")))
    return "\n".join(prose), _LINE_NUMBER.sub("\n", "\n".join(["", *bulk]))


def _ranked(lost: Iterable[_Lost]) -> list[_Lost]:
    """Best first. Each further item of a kind counts for less, so that no kind crowds out the rest."""
    seen: Counter[str] = Counter()
    scored = []
    for item in sorted(lost, key=lambda item: -item.score):
        scored.append((item.score / (1 + seen[item.kind] / 4), item))
        seen[item.kind] += 1
    return [item for _, item in sorted(scored, key=lambda pair: -pair[0])]


def _lost_errors(calls: Sequence[Exchange], summary: str) -> Iterator[_Lost]:
    """Latest first. One is kept if the summary gives its message, or says that its command or file fails."""
    everything = meanings(summary)
    failures = meanings("\n".join(filter(_FAILURE.search, summary.splitlines())))
    seen = set()
    for age, call in enumerate(unresolved(calls)):
        line, target = error_line(call), clip(call.target, _SHORT_CHARS)
        message = meanings(line)
        if line in seen or not call.result or (message and message <= everything):
            continue
        if any(len(words & failures) >= 0.6 * len(words) > 0 for words in (message, meanings(target))):
            continue
        seen.add(line)
        text, note = line or call.tool, _note(f"{call.tool}: {target}\n{line}")
        yield _Lost(_ERROR / (1 + age / 2), "error", text, Finding("error", text, call.result.seq, call.turn, note))


def _lost_names(by_weight: dict[float, str], kept: _Vocabulary, named: set[str]) -> Iterator[_Lost]:
    scores: dict[str, float] = defaultdict(float)
    for weight, text in by_weight.items():
        chunks = Counter(_ASCII_RUN.findall(text))
        proper = _proper_names(text).items()
        counts = Counter({name: count for name, count in proper if name.lower() not in chunks})
        for chunk, count in chunks.items():
            if not (chunk.isalpha() and chunk[1:].islower()):
                for name in _names(chunk):
                    counts[name] += count
        for name, count in counts.items():
            scores[name] += weight * (1 + log2(count))

    # `a.py`, `src/a.py` and `/app/src/a.py` are one path, which any tail that no other path shares will name.
    owners: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in sorted(scores, key=lambda name: -len(_tails(name))):
        if same := owners.get(_tails(name)[-1]):
            scores[same[0]] += scores.pop(name)
        else:
            for tail in _tails(name):
                owners[tail].append(name)
    for name, score in scores.items():
        tails = _tails(name)
        tail = next((tail for tail in tails[:2] if len(owners[tail]) == 1), tails[:2][-1])
        if tails[0][0] not in named and not kept.has(("/" if _kind(name) == "path" else ".").join(tail)):
            yield _Lost(score, _kind(name), name)


def _names(text: str) -> list[str]:
    """Paths and identifiers, and codes such as a commit, a colour or TS2345."""
    found = _CODE_NUMBER.findall(text)
    for name in names(text):
        found += names(name.replace("/", " ")) if _ALTERNATIVES.match(name) else [name.removeprefix("@")]
    return found


def _tails(name: str) -> list[tuple[str, ...]]:
    """The ways to shorten a path or a dotted name, shortest first."""
    parts = [part for part in re.split(r"[\\/]" if _kind(name) == "path" else r"\.", name) if part.strip(".~")]
    return [tuple(parts[start:]) for start in reversed(range(len(parts)))] or [(name,)]


def _proper_names(text: str) -> Counter[str]:
    """Capitalised words inside a sentence, such as Redis or Mara. Those of a Title Case Heading are not."""
    found: Counter[str] = Counter()
    for match in _PROPER.finditer(text):
        previous = text[max(0, match.start() - 24) : match.start()].split()[-1]
        if previous.islower() or not previous.isascii():
            found[match[0]] += 1
    return found


def _lost_numbers(by_weight: dict[float, str], kept: _Vocabulary) -> Iterator[_Lost]:
    scores: dict[Value, float] = defaultdict(float)
    spelling: dict[Value, str] = {}
    for weight, text in by_weight.items():
        counts: Counter[Value] = Counter()
        for figure in figures(text):
            if (weight == _TYPED or len(figure.text) > 2) and not among(figure, kept.values):
                counts[figure.value] += 1
                spelling.setdefault(figure.value, figure.text)
        for value, count in counts.items():
            scores[value] += weight * (1 + log2(count))
    return (_Lost(score, "number", spelling[value]) for value, score in scores.items())


def _invented(summary: str, named: list[str], source: _Vocabulary, limit: int) -> list[Finding]:
    body = "\n".join(line for line in summary.splitlines() if not line.startswith("#"))
    unknown = [name for name in dict.fromkeys([*named, *_proper_names(body)]) if not source.has(name)]
    found = [
        Finding(_kind(name), name, None, None, _sentence_around(summary, summary.find(name), name))
        for name in unknown[:limit]
    ]
    numbers = {figure.value: figure for figure in figures(summary) if not among(figure, source.values)}
    return found + [
        Finding("number", figure.text, None, None, _sentence_around(summary, figure.start, figure.text))
        for figure in list(numbers.values())[:limit]
    ]


def _kind(name: str) -> Kind:
    return "path" if _FILE.search(name) else "identifier"


def _located(item: _Lost, passages: Sequence[_Passage]) -> Finding:
    """The item at its weightiest mention."""
    whole = re.compile(rf"{re.escape(item.text)}(?<!\w\w.{{{len(item.text) - 1}}})(?!\w)", re.ASCII)
    for _, text, entry in passages:
        if item.text not in text:
            continue
        if item.kind == "number":
            start = next((figure.start for figure in figures(text) if figure.text == item.text), None)
        else:
            start = match.start() if (match := whole.search(text)) else None
        if start is not None:
            return Finding(item.kind, item.text, entry.seq, entry.turn, _sentence_around(text, start, item.text))
    return Finding(item.kind, item.text, None, None, item.text)


def _sentence_around(text: str, start: int, item: str) -> str:
    """The sentence of `text` that has `item` at `start`, with an ellipsis where a long one is cut."""
    end = start + len(item)
    left, right = max(0, start - _CONTEXT_CHARS), end + _CONTEXT_CHARS
    ends = [match.end() for match in _SENTENCE_END.finditer(text, left, start)]
    before = text[ends[-1] : start] if ends else "…" * (left > 0) + text[left:start]
    stop = _SENTENCE_END.search(text, end, right)
    after = text[end : stop.end()] if stop else text[end:right] + "…" * (right < len(text))
    return _note(before + item + after)


def _note(text: str) -> str:
    return as_data(text.strip())[:MAX_NOTE_CHARS]
