"""Mask whatever is shaped like a credential. A harmless word is masked sooner than a key is let through."""

import re
from itertools import pairwise

MASK = "***"

_SECRET_NAME = r"(?:secret|token(?!s|iz)|passw(?:or)?d|passphrase|[_-]pass\b|pwd|(?:api|access|private|app|account|[_-])key|credentials?|密码|密钥|口令|令牌)"  # noqa: E501
_VALUE = r"""(?:"[^"\n]{1,400}+"|'[^'\n]{1,400}+'|["']?+(?![$<{(\[=])[!#-&(-~]++)"""
# Each of these ends where the credential begins.
_LABELS = (
    rf"""{_SECRET_NAME}[\w-]{{0,30}}+\\?["']?[ \t]{{0,3}}+[:=：][ \t]{{0,3}}+\\?""",
    rf"(?:\s-[\w-]{{0,30}}?|\bsetx? [\w./:-]{{0,60}}?){_SECRET_NAME}[\"']?[ \t]++(?!-)",
    r"""\b(?:authorization|cookie)["']?[:=] ?["']?(?:(?:bearer|basic|token) )?""",
    r"\bbearer ",
    r"\b(?:mysql\w{0,5}|sshpass|login)\b[^\n|;]{0,200}? -p ?",
    r"\bredis-cli\b[^\n|;]{0,200}? -a ",
    r"\s(?:-u|--user) ?[\"']?[\w.@-]{1,60}+:",
    r"\bConvertTo-SecureString (?:-String )?",
)
_LABELLED = re.compile(f"({'|'.join(_LABELS)}){_VALUE}", re.IGNORECASE | re.ASCII)
_HINT = re.compile(r"secret|token|pass|pwd|key|credential|密|令|authoriz|cookie|bearer|mysql|login|redis|-u|secures")
_IN_ADDRESS = re.compile(r"(://[^\s/:@]{0,100}+:)[^\s/]{1,200}(?=@)")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z)", re.DOTALL)
_WORD = re.compile(r"[\w+/-]{12,}+", re.ASCII)
_KNOWN_PREFIX = re.compile(
    r"(?<![A-Za-z0-9])(?:[sr]k[-_](?:live|test|ant|proj|\w{0,20}\d|\w{20})|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza"
    r"|eyJ|(?:AKIA|ASIA|AKID|LTAI)[A-Za-z0-9]{12})"
)
_UUID = re.compile(r"(?<![\w/\\-])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?![\w/\\-]|\.\w)")  # unless in a path
_RUN = re.compile(r"[A-Za-z0-9]{16,}")
_DIGITS = re.compile(r"\d+")
_SMALL_LETTERS = re.compile(r"[a-z]{3,}")
_SPOKEN = re.compile(r"(?=[A-Za-z][a-z]*[aeiouy]|[AEIOU])[A-Za-z][a-z]{2,}+")  # a word, as in `Get-NetTCPConnection`
_SCATTERED = 3  # groups of digits among letters; a name such as `Base64ToUtf8Decoder` has fewer
_SHORTEST_RANDOM = 20
_CASE_CHANGES = 0.25  # for each character, at least, in a random string
_MOST_SMALL_LETTERS = 0.45  # the share of a random string that is in runs of them; names and paths have more
_MOST_SPOKEN = 0.6  # the same for words, in a string with one digit at most


def redact(text: str) -> str:
    """`text` with each credential masked. Call it before cutting a text, since half a key has no shape."""
    text = _UUID.sub(MASK, _IN_ADDRESS.sub(rf"\1{MASK}", _PRIVATE_KEY.sub(MASK, text)))
    if _HINT.search(text.lower()):  # much quicker than the pattern itself
        text = _LABELLED.sub(rf"\1{MASK}", text)
    return _WORD.sub(lambda word: _masked(word[0]), text)


def keys_in(text: str) -> list[str]:
    """Its words that look random, or start as a known kind of key does."""
    return [word for word in _WORD.findall(text) if _masked(word) != word]


def _masked(word: str) -> str:
    """A slash is part of a key in Base64, but of a path only the random part goes."""
    if _mixes_cases(word):
        return MASK
    return "/".join(MASK if _is_key(part) else part for part in word.split("/"))


def _is_key(word: str) -> bool:
    if len(word) < 12:
        return False
    scattered = any(len(_DIGITS.findall(run)) >= _SCATTERED for run in _RUN.findall(word))
    return scattered or _mixes_cases(word) or bool(_KNOWN_PREFIX.search(word))


def _mixes_cases(word: str) -> bool:
    size = len(word)
    if size < _SHORTEST_RANDOM or sum(map(len, _SMALL_LETTERS.findall(word))) > _MOST_SMALL_LETTERS * size:
        return False
    if sum(map(str.isdigit, word)) < 2 and sum(map(len, _SPOKEN.findall(word))) > _MOST_SPOKEN * size:
        return False
    changes = sum(first.isupper() != second.isupper() for first, second in pairwise(filter(str.isalnum, word)))
    return changes >= _CASE_CHANGES * size
