"""Whether two sentences say the same, judged from their words, in Chinese and English.

A sentence is reduced to its gist: stems and Chinese characters, with common synonyms merged and
the wording of obligation removed, and which of them are negated. Word order is ignored, so a
rewording matches; a changed name, number or negation does not. A translation is not recognised.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from Stemmer import Stemmer

from dsh_shears.text.cjk import HAN
from dsh_shears.text.figures import in_digits
from dsh_shears.text.names import names
from dsh_shears.text.terms import GRAMMAR_WORDS, chinese_among

_SYNONYMS = {
    "change": "modify modified modifies modification edit touch alter update 修改 改动 更改 变更 编辑 改 动 碰",
    "delete": "remove erase 删除 删掉 移除 去掉 删",
    "reply": "answer respond response replies 回复 回答 答复 作答",
    "ask": "confirm confirmation permission approval approve consent request told tell say "
    "询问 确认 同意 允许 许可 批准 问",
    "add": "introduce install 添加 新增 增加 引入 加",
    "run": "ran execute 运行 执行 跑",
    "short": "brief concise 简短 简洁 精简",
    "write": "written wrote 编写 撰写 书写 写",
    "dependency": "dependencies deps 依赖",
    "max": "maximum",
    "chinese": "中文 汉语",
    "english": "英文 英语",
    "test": "测试",
    "commit": "提交",
    "comment": "注释",
    "database": "db 数据库",
    "directory": "directories folder dir 目录 文件夹",
}
# How a rule is worded, as against what it is about.
_RULE_WORDING = """
shall may might must need always only just please make sure ensure remember keep stay remain now every each anything
everything something whenever use user want prefer require rule constraint assistant agent like let go ok okay btw yes
again still more very really forward time first explicit explicitly instead rather unless until under circumstances way
用户 助手 要求 希望 必须 务必 一定 始终 永远 一律 以后 今后 之后 之前 从现在 开始 记住 注意 使用 采用 保持 需要
应该 应当 所有 全部 任何 每次 这个 那个 进行 可以 绝对 千万 直接 统一 规则 约束 时候 一下 除非 在 和 与 或 把 被 给
对 都 也 就 还 再 请 要 得 能 用 我 你 们 这 那 时 里 中 只 先 才 前 后 需 应 须 均 来 去 而 并 且 为
"""
_STEMMER = Stemmer("english", maxCacheSize=0)  # with no cache, threads can share it


@lru_cache(maxsize=16_384)
def _stem(word: str) -> str:
    return str(_STEMMER.stemWord(word)) if word.isalpha() else word


_MEANING = {_stem(word): "" for word in (*GRAMMAR_WORDS, *_RULE_WORDING.split())} | {
    _stem(word): _stem(meaning) for meaning, words in _SYNONYMS.items() for word in (meaning, *words.split())
}
_LANGUAGES = {_stem("chinese"), _stem("english")}
_TERM = re.compile(rf"[a-z_][a-z0-9_]*+|\d++(?:\.\d++)*+|{chinese_among(_MEANING)}|[^\W\x00-\x7f]")
_RESPELT = re.compile("(?<=[a-z]{2})[eil]$")  # a stem's last letter may not be in the word: "copy" gives "copi"
_CONTRACTION = re.compile(r"['’](?:s|re|ll|ve|m|d)\b")

_NOT_NEGATION = re.compile(
    r"\b(?:do not|don['’]?t|never) forget|\bno matter|\bnot only"
    r"|(?:不要|不能|别)忘[了记]?|不得不|不管|不论|无论|不仅|不过|不然|不同|不错|[特分区级类识性告个]别|别[人的名处]"
)
_NEGATION = re.compile(
    r"\b(?:not?|never|nor|none|nothing|cannot|dont|\w{2,6}n['’]t|avoid\w*|stop(?= \w+ing)|refrain|without|forbid\w*"
    r"|prohibit\w*|disallow\w*|ban(?:ned)?|off[- ]limits|instead of|rather than)\b(?: (?:allowed|permitted))?"
    r"|\bun(?=changed|touched|modified)|不(?:允许|可以|[要许准得能可再应])?|严禁|禁止|禁用|避免|切勿|杜绝|未经|[别勿]"
)
_AT_MOST = re.compile(
    r"(?:\b(?:not?|never|don['’]t) (?:exceed|(?:be )?(?:more|longer) than)|\b(?:at most|under|below|within|up to)"
    r"|不[要得能可]?(?:超过|多于)|最多|至多)(?= *+\d)|(?:控制|限制)在|以内"
)
_CLAUSE = re.compile(
    r"[;，；。(（)）—]|[,.](?= )|\bbut\b|\band (?=never|not?\b|do not|don['’]t|avoid|always)"
    r"|(?=\b(?:instead of|rather than|without|unless|until|because)\b|而不|而非|除非|因为)|而是"
)
# "Never commit without asking" and "ask before you commit" are one rule.
_EXCEPTION = re.compile(r"\b(?:without|unless|until|except)\b|除非|未经|没有?(?=.{1,12}(?:不|别))")
_CONDITION = re.compile(r"\b(?:only|before|first|after)\b|[先才只仅前]")
_CHOICE = re.compile(r"\b(?:use|using|prefer) ([\w.-]+)|(?<=[a-z] )([A-Z][a-z]+)", re.ASCII)
_LATIN = re.compile(r"[A-Za-z]\w+", re.ASCII)
_HAN = re.compile(f"[{HAN}]")


class Gist(NamedTuple):
    terms: frozenset[str]
    exact: frozenset[str]  # names, numbers and choices, which no rewording changes
    negated: frozenset[str]
    conditional: bool  # it allows something on a condition, whichever way round it is put


def meanings(text: str) -> set[str]:
    """Its stems, numbers and Chinese characters, with one word for all its synonyms."""
    stems = map(_stem, set(_TERM.findall(_CONTRACTION.sub("", in_digits(text.lower())))))
    return {_MEANING.get(stem, stem) for stem in stems} - {""}


def spellings(claim: Gist) -> list[list[str]]:
    """For each term, strings one of which is in any lower-case text that has it. Amounts are left out."""
    return [
        [_RESPELT.sub("", stem) for stem in {term, *(word for word, meaning in _MEANING.items() if meaning == term)}]
        for term in claim.terms
        if not term[0].isdecimal() and term != "max"
    ]


def clauses(sentence: str) -> list[str]:
    """The parts of a sentence that may each be a rule of their own."""
    return [part for part in re.split(r"[;；，]|, ", sentence) if len(meanings(part)) > 1]


@lru_cache(maxsize=4096)
def gist(sentence: str) -> Gist:
    text = _AT_MOST.sub(" max ", in_digits(_NOT_NEGATION.sub(" ", sentence.lower())))
    rest, exceptions = _EXCEPTION.subn(" ", text)
    conditional = bool(exceptions if _NEGATION.search(rest) else _CONDITION.search(rest) and not exceptions)
    found: set[str] = set()
    negated: set[str] = set()
    for clause in _CLAUSE.split(text):
        rest, negations = _NEGATION.subn(" ", clause)
        words = meanings(rest)
        found |= words
        if negations and not (conditional and clause.startswith("without")):
            negated |= words
    fixed = [name.replace("\\", "/").rstrip("/").rpartition("/")[2] for name in names(sentence)]
    fixed += _LATIN.findall(sentence) if _HAN.search(sentence) else map("".join, _CHOICE.findall(sentence))
    exact = meanings(" ".join(fixed)) | _LANGUAGES | {term for term in found if term[0].isdecimal()}
    return Gist(frozenset(found), frozenset(exact & found), frozenset(negated), conditional)


def agree(one: Gist, other: Gist) -> bool:
    """Whether the two forbid the same, among the things that both speak of."""
    first, second = one.negated & other.terms, other.negated & one.terms
    return bool(first & second) or not (first or second) or (one.conditional and other.conditional)


def says(sentence: Gist, claim: Gist, share: float) -> bool:
    """Whether `sentence` states `claim`, with at least `share` of its terms."""
    shared = len(claim.terms & sentence.terms)
    return shared >= share * len(claim.terms) > 0 and claim.exact <= sentence.terms and agree(sentence, claim)
