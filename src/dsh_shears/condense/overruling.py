"""Whether something that the user said later takes back one of their rules, judged from the words of both."""

import re

from dsh_shears.condense.paraphrase import agree, clauses, gist, meanings

_WITHDRAWAL = (
    r"\b(?:scratch that|no longer|any ?more|never mind|(?:forget|ignore|disregard|drop) (?:what|that|the|my|about)"
    r"|you (?:can|may) now|(?:is|are) (?:fine|ok|okay|allowed) now|you (?:can|may) .* now)\b"
    r"|作废|不算|不再|不用再?|不必|取消|收回|撤[销回]|(?:现在|以后)可以|可以.*了"
)
_REPLACEMENT = r"\b(?:instead|switch(?:ing)? to|change (?:it|that) to)\b|[改换][用成为叫]"
CHANGE = re.compile(f"{_WITHDRAWAL}|{_REPLACEMENT}")
REPLACEMENT = re.compile(_REPLACEMENT)

_OF_A_RULE = re.compile(r"\b(?:rule|what i said|scratch that)\b|[那这上]一?条|规[则矩]|刚才(?:说的|那句)|之前说的")
_WORDS_OF_CHANGE = meanings(
    "scratch that forget ignore rule said earlier above last 作废 不算 取消 那条 上一条 刚才 那句 说"
)
_SAME_SUBJECT = 0.6  # of a rule's terms, for a sentence that does not say that it is about a rule
# Choices that exclude each other.
_ALTERNATIVES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"\b(?:npm|pnpm|yarn|bun)\b",
        r"\b(?:pip|uv|poetry|conda)\b",
        r"\b(?:tab|space)(?=s?\b)|空格",
        r"\b(?:single|double)(?= quotes)|[单双](?=引号)",
        r"\b(?:first|second|third)(?=[ -]person)|[一二三](?=人称)",
        r"(?<=call me )\w+|(?:(?<=叫我)|(?<=称呼我))[^，。]+",
    )
]
_LANGUAGES = meanings("chinese english")
_PREFERENCE = 2  # terms beside the choice; a longer rule chooses for one case only


def clauses_in_force(rule: str, later: str, *, latest: bool) -> list[str] | None:
    """The clauses of `rule` that still hold after the sentence `later`, or None if it is untouched.

    `latest` says that no other rule was given in between, so that "scratch that" means this one.
    """
    lowered = later.lower()
    if latest and _OF_A_RULE.search(lowered) and CHANGE.search(lowered) and meanings(later) <= _WORDS_OF_CHANGE:
        return []
    parts = clauses(rule)
    if len(parts) < 2:
        return [] if _overrules(later, rule) else None
    rest = [part.strip() for part in parts if not _overrules(later, part)]
    return rest if len(rest) < len(parts) else None


def _overrules(later: str, rule: str) -> bool:
    old, new, lowered = gist(rule), gist(later), later.lower()
    shared = old.terms & new.terms
    same_subject = len(shared) >= _SAME_SUBJECT * len(old.terms) > 0 and old.exact <= new.terms
    if len(old.terms) == 1:  # "pnpm no longer prints that" says nothing of "always use pnpm"
        parts = (meanings(CHANGE.sub(" ", part)) for part in re.split("[,;，；]", lowered) if CHANGE.search(part))
        same_subject = any(old.terms <= part and len(part) <= 2 for part in parts)
    if CHANGE.search(lowered):
        words = [term for term in shared - _WORDS_OF_CHANGE if term.isascii()]
        if same_subject or (_OF_A_RULE.search(lowered) and (words or len(shared - _WORDS_OF_CHANGE) > 1)):
            return True
    if old.terms == new.terms and not agree(old, new):
        return True
    if _differ_in_amount(old.terms, new.terms):
        return True
    if old.negated or len(old.terms) > _PREFERENCE + 3 or len(new.terms - old.terms) > _PREFERENCE + 3:
        return False
    for choices in _ALTERNATIVES:
        before, after = set(choices.findall(rule.lower())), set(choices.findall(lowered))
        if before and after - before and not meanings(" ".join(after - before)) & new.negated:
            return True
    return False


def _differ_in_amount(old: frozenset[str], new: frozenset[str]) -> bool:
    """Whether the two say the same but for a number or a language."""
    gone = old - new
    if not gone or gone == old or len(new - old) > len(gone) + _PREFERENCE:
        return False
    if gone <= _LANGUAGES:
        return bool((new - old) & _LANGUAGES)
    return all(term[0].isdecimal() for term in gone) and any(term[0].isdecimal() for term in new - old)
