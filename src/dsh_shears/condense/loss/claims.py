"""The rules that a summary states, held against those of its source.

A summary states a rule by quoting one, by listing it under a heading such as "Constraints", or by
putting it in the user's mouth.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from dsh_shears.condense.paraphrase import Gist, clauses, gist, says, spellings
from dsh_shears.condense.rules import Rule, standing_rules
from dsh_shears.condense.transcript import RESULT_TAG
from dsh_shears.conversation.entry import CHECKPOINT, Entry
from dsh_shears.text.sentences import sentences

_BULLET = re.compile(r"\s*+(?:[-*+•] |\d{1,3}[.)、])\s*+")
_LABEL = re.compile(r"#++ (.{1,40})$|\*\*([^*]{1,40})\*\*[:：]?|([^:：.。]{1,30})[:：]")
_RULES_LABEL = re.compile(r"constraint|\brules?\b|preference|约束|规则|偏好|禁止|禁忌", re.IGNORECASE)
_FORBIDDING_LABEL = re.compile(r"\W*(?:never|do not|don't|avoid|forbidden|禁止|禁忌|不要|不得)", re.IGNORECASE)
_QUOTE = re.compile(r'"([^"\n]{4,400})"|“([^“”\n]{4,400})”|「([^「」\n]{4,400})」')
_BINDING = re.compile(
    r"\b(?:always|never|must|do not|don['’]t|not to|only|forb[ia]d\w*)\b"
    r"|始终|永远|一律|必须|只能|禁止|严禁|不[要许准得能]",
    re.IGNORECASE,
)
_ATTRIBUTED = re.compile(r"(?:\buser\b|用户)(?![:：])", re.IGNORECASE)
_TURN_REFERENCE = re.compile(r"[(（\[] ?(?:(?:turns?|seq) [\d–, -]{1,20}|第[\d–、 -]{1,20}轮)[)）\]]", re.IGNORECASE)
_NONE = re.compile(r"\W*(?:none|n/a|no (?:\w+ )?(?:rules|constraints)|暂?无|没有|未)", re.IGNORECASE)
_REASON = re.compile(
    r"^(?:because|since|因为|由于)[^,，]*[,，]|^[^,，]*(?:, so |，(?:所以|因此))|[(（][^()（）]*[)）]"
    r"|(?:\b(?:because|since|otherwise|or else|so that)\b"
    r"|, (?:as|or|it|they|that)\b|[;:] (?:it|they|that|we)\b| [—–-]+ |—"
    r"|因为|否则|不然|以免|免得|[，；](?:那|它|这样|会|上次)).*",
    re.IGNORECASE,
)
_KEPT_SHARE = 0.6  # of a rule's terms, for a sentence of the summary to restate it
_PROVEN_SHARE = 0.5  # of a summary's rule, for a sentence of the source to bear it out
_LONG_RULE = 10  # terms; a longer sentence wraps its rule in talk, so half of it may be left out
_LONGEST = 400  # characters; in a longer stretch, words meet by chance
_MAX_CLAIMS = 100  # that are sought through the whole source, which keeps the time linear in it
_MAX_CANDIDATES = 300  # sentences that share words with a claim, the user's first


class Statement(NamedTuple):
    text: str
    gist: Gist
    is_rule: bool


def statements(summary: str) -> list[Statement]:
    """Everything that a summary says, by quotation, sentence and line."""
    return [Statement(text, gist(prefix + text), is_rule) for text, prefix, is_rule in _stretches(summary)]


def lost_rules(entries: Sequence[Entry], said: Sequence[Statement]) -> list[Rule]:
    """The user's rules, and those that earlier summaries list, which nothing in `said` restates."""
    rules = standing_rules(entries)
    for entry in entries:
        if entry.nature == CHECKPOINT:
            summary = entry.message.text.partition(RESULT_TAG)[0]  # kept tool output sets no rule
            rules += [Rule(text, entry.turn, entry.seq) for text, _, is_rule in _stretches(summary) if is_rule]
    by_term = defaultdict(list)
    for statement in said:
        for term in statement.gist.terms:
            by_term[term].append(statement.gist)

    def restated(text: str) -> bool:
        wanted = gist(text)
        share = _PROVEN_SHARE if len(wanted.terms) > _LONG_RULE else _KEPT_SHARE
        # A match has half of the terms, so it has one of the rarer half.
        rarer = sorted((by_term[term] for term in wanted.terms), key=len)[: len(wanted.terms) // 2 + 1]
        return not rarer or any(says(sentence, wanted, share) for candidates in rarer for sentence in candidates)

    distinct: dict[str, Rule] = {}
    for rule in rules:
        distinct.setdefault(rule.text, rule)
    return [rule for rule in distinct.values() if not _found_in_full(_without_reason(rule.text), restated)]


def invented_rules(entries: Sequence[Entry], said: Sequence[Statement], source: str) -> list[str]:
    """The rules in `said` that `source` does not have word for word, and no sentence of the conversation bears out."""
    claims = list(dict.fromkeys(each.text for each in said if each.is_rule and each.gist.terms))[:_MAX_CLAIMS]
    spoken = sorted((e for e in entries if e.message.role != "tool"), key=lambda e: e.message.role == "assistant")
    messages = [(text, text.lower()) for text in dict.fromkeys(e.message.text for e in spoken)] if claims else []

    def borne_out(text: str) -> bool:
        claim = gist(text)
        words = spellings(claim)

        def near(lowered: str) -> bool:  # a quick sieve, since a gist is slow to make
            return sum(any(map(lowered.__contains__, each)) for each in words) >= _PROVEN_SHARE * len(words)

        candidates = (
            prefix + sentence
            for message, lowered in messages
            if near(lowered) and any(map(near, lowered.splitlines()))
            for sentence, prefix, _ in _stretches(message)
            if near(sentence.lower())
        )
        return any(says(gist(sentence), claim, _PROVEN_SHARE) for sentence in islice(candidates, _MAX_CANDIDATES))

    return [text for text in claims if not _verbatim(text, source) and not _found_in_full(text, borne_out)]


def _without_reason(rule: str) -> str:
    """A summary that keeps a rule may leave out why it was given."""
    bare = _REASON.sub("", rule)
    left_out = rule.replace(bare, "")
    return bare if gist(bare).terms and (_BINDING.search(bare) or not _BINDING.search(left_out)) else rule


def _found_in_full(rule: str, found: Callable[[str], bool]) -> bool:
    """Whether a rule is found, in one piece or clause by clause. No clause that binds may be left out."""
    parts = clauses(rule)
    if len(parts) < 2:
        return found(rule)
    absent = [part for part in parts if not found(part)]
    return not absent or (not any(map(_BINDING.search, absent)) and found(rule))


def _verbatim(text: str, source: str) -> bool:
    """Whether the source has these words, other than as the end of their own negation."""
    start = source.find(text.rstrip(".。!！"))
    return start >= 0 and not _BINDING.search(source[max(0, start - 8) : start].rpartition("\n")[2])


def _stretches(text: str) -> Iterator[tuple[str, str, bool]]:
    """Each quotation, sentence and line; "never " if it stands under such a heading; and whether it is a rule."""
    heading = ""
    for raw in text.splitlines():
        bullet = _BULLET.match(raw)
        line = _TURN_REFERENCE.sub("", raw[bullet.end() if bullet else 0 :]).strip()
        label = ""
        if found := _LABEL.match(line):
            label = found[found.lastindex or 0]
            rest = line[found.end() :].strip()
            if not rest or (not bullet and _RULES_LABEL.search(label)):
                heading = label
            if _RULES_LABEL.search(label):
                line = rest
            elif not rest:
                yield line, "", False
                continue
        elif line and not bullet and not _RULES_LABEL.search(heading):
            heading = ""
        listed = bool(_RULES_LABEL.search(f"{heading} {label}")) and not _NONE.match(line)
        prefix = "never " if _FORBIDDING_LABEL.match(label) or _FORBIDDING_LABEL.match(heading) else ""
        parts = sentences(line)
        quotes = ["".join(groups) for groups in _QUOTE.findall(line)]
        rules = [quote for quote in quotes if _BINDING.search(quote)]
        for quote in rules:
            yield quote, "", listed or bool(_ATTRIBUTED.search(line)) or len(quote) > len(line) / 2
        for part in parts:
            attributed = bool(_ATTRIBUTED.search(part) and _BINDING.search(part))
            yield part[:_LONGEST], prefix, (listed or attributed) and not rules
        if len(parts) > 1 and len(line) <= _LONGEST:
            yield line, prefix, False
