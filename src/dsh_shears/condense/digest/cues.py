"""What the wording of a sentence says about it, in English and Chinese."""

import re
from enum import Enum, auto
from math import prod


class Cue(Enum):
    FINDING = auto()  # a cause, a decision, a result, or a turn of the plot
    SPECIFIC = auto()  # a number, a quotation or code
    EVENT = auto()
    GUESS = auto()
    DEPENDENT = auto()  # it cannot be understood without the sentence before
    QUESTION = auto()
    LEAD_IN = auto()
    ANNOUNCEMENT = auto()  # of a step, which the step itself has made stale
    ONESELF = auto()
    LISTENER = auto()  # it only reacts to what the other said
    REPLY = auto()  # it opens the reply to a question
    TIME = auto()
    NAME = auto()
    SCENERY = auto()
    REVISION = auto()  # it takes back something said earlier
    CORRECTION = auto()  # it does so if the user says it
    LIFE = auto()
    PASSWORD = auto()

    __hash__ = object.__hash__  # several times quicker than an enumeration's own


# Facts of a story that change, and whose later state is often told with no word of correction.
STATES = frozenset((Cue.LIFE, Cue.PASSWORD))

# How much more, or less, a sentence is worth for each cue.
_ALWAYS = {
    Cue.FINDING: 1.4,
    Cue.SPECIFIC: 1.8,
    Cue.EVENT: 1.2,
    Cue.GUESS: 0.6,
    Cue.DEPENDENT: 0.8,
    Cue.QUESTION: 0.4,
    Cue.LEAD_IN: 0.7,
}
_IN_WORK = _ALWAYS | {Cue.ANNOUNCEMENT: 0.2}
_IN_A_STORY = _ALWAYS | {
    Cue.FINDING: 1.2,
    Cue.ONESELF: 1.3,
    Cue.LISTENER: 0.7,
    Cue.REPLY: 1.5,
    Cue.TIME: 1.8,
    Cue.NAME: 1.7,
    Cue.SCENERY: 0.6,
    Cue.LIFE: 1.5,
    Cue.PASSWORD: 1.5,
}

# Matched against whole words in lower case.
_ENGLISH = {
    Cue.FINDING: r"because|cause[ds]?|the (?:issue|problem|bug|reason)|fixed|found|turns out|decided|instead|so that"
    r"|remain|still|not yet|doesn't|wasn't|weren't|isn't|now|changed|added|created|removed|replaced|updated|moved"
    r"|renamed|passe[ds]|fail(?:s|ed|ing)?|promised?|agreed|secret|named|called|swore|hidden",
    Cue.EVENT: r"\w{2,}ed|went|got|had|made|took|bought|met|won|lost|saw|began|left|gave|told",
    Cue.GUESS: r"might|maybe|could|probably|perhaps|i bet|my guess|suspect",
    Cue.ONESELF: r"i|we|my|our",
    Cue.LISTENER: r"your?",
    Cue.TIME: r"yesterday|tomorrow|ago|recently|last \w+|(?:day|week|month|year)s?",
    Cue.SCENERY: r"as if",
    Cue.REVISION: r"no longer|not any ?more|turn(?:s|ed) out (?:that|to be|it|he|she|they|the)"
    r"|(?:was|were) (?:wrong|mistaken|false|a lie|a mistake)"
    r"|correction|i misread|i misspoke|scratch that|reverted|(?:has|have|were|was) (?:been )?changed|in fact",
    Cue.CORRECTION: r"that's (?:not|wrong)|i meant|i said|instead|forget (?:that|about)",
    Cue.LIFE: r"dead|died|death|killed|drowned|alive|survived",
    Cue.PASSWORD: r"pass(?:word|phrase|code)|watchword|code ?word",
}
_CHINESE = {
    Cue.FINDING: "原因|根因|因为|导致|所以|问题[是在出]|发现|结论|决定|改[为成用]|修复|修好|通过|失败|尚未|还没"
    "|下一步|已|新增|删除|答应|约定|约好|发誓|秘密|真相|原来|名叫|叫做|名为|我叫|身份"
    "|交给|送给|递给|留给|还给|藏在|埋在|受伤|线索|欠",
    Cue.SPECIFIC: "[二两三四五六七八九十百千][个天日年月人把枚两更时岁次条块文]",
    Cue.GUESS: "可能|也许|或许|大概|估计|怀疑",
    Cue.ONESELF: "我",
    Cue.TIME: "昨[天晚夜]|明[天晚早]|去年|明年|今年|年[前后]|天[前后]|月[前后]|上个?[周月]|下个?[周月]|小时候|当年",
    Cue.SCENERY: "仿佛|似的|宛如|像是|如同",
    Cue.REVISION: "其实|更正|纠正|说错|记错|搞错|弄错|看错|认错|误[传报判会]|作废"
    "|不再|不算|换[了成为用]|改[了成为用]|撤[销回]|回滚|假的|谣[言传]|骗|并[没非不]",
    Cue.CORRECTION: "不对|不是[^。？]{1,20}[，而]是|我是说|我说的是|应该是",
    Cue.LIFE: "死(?<![该要怕找拼死]死)(?![死角活板心])|遇[害难]|身亡|去世|丧命|被杀|活着|生还|复活",
    Cue.PASSWORD: "暗号|口令|密码|暗语",
}
_OPENINGS = {
    Cue.DEPENDENT: r"(?:it|that|this|they)\b|[这那它]",
    Cue.SCENERY: r"[（*]",
    Cue.CORRECTION: r"(?:no|nope|wait|stop|sorry|actually|oops|不+|错了?|等等|算了|停|抱歉)[,.!，。！]",
    Cue.ANNOUNCEMENT: r"(?:(?:now|ok|okay|good|great|perfect|first|next)\W{1,3}){0,2}"
    r"(?:let me|let's|i'll|i need to|i should)\b|now (?:update|fix|add|check|run)\b"
    r"|(?:好的?，)?(?:现在|接下来|然后|下面)?，?(?:让我|我[先来再]|我[需将]要?)[^，。]{0,4}[看查读找试跑检确验修改写更]"
    r"|(?:先|再|继续|现在|接下来|看).*：$",
}
_ENDINGS = {"?": Cue.QUESTION, "？": Cue.QUESTION, ":": Cue.LEAD_IN, "：": Cue.LEAD_IN}

# A sentence is searched only with the patterns of the scripts that it has, which halves the time.
_IN_ENGLISH = [(cue, re.compile(rf"\b(?:{words})\b").search) for cue, words in _ENGLISH.items()]
_IN_CHINESE = [(cue, re.compile(words).search) for cue, words in _CHINESE.items()]
_OPENING = re.compile("|".join(f"(?P<{cue.name}>{words})" for cue, words in _OPENINGS.items()))
_LATIN = re.compile("[a-z]")
_SPECIFIC = re.compile(r"[`\d\"「《]")
_NAME = re.compile(r"[a-z] [A-Z](?<!Hey .)(?<!Hi .)(?<!Thanks .)[a-z]{2,}+")  # not one that is only addressed


def cues_of(sentence: str) -> set[Cue]:
    lowered = sentence.lower()
    found = set() if lowered.isascii() else {cue for cue, search in _IN_CHINESE if search(lowered)}
    if _LATIN.search(lowered):
        found.update(cue for cue, search in _IN_ENGLISH if search(lowered))
        if _NAME.search(sentence):
            found.add(Cue.NAME)
    if _SPECIFIC.search(lowered):
        found.add(Cue.SPECIFIC)
    if (opening := _OPENING.match(lowered)) and opening.lastgroup:
        found.add(Cue[opening.lastgroup])
    if ending := _ENDINGS.get(lowered[-1:]):
        found.add(ending)
    return found


def cue_factor(cues: set[Cue], *, story: bool) -> float:
    """1 for a plain sentence. A finding or an event tells more; a question, a guess or "let me look" tells less."""
    factors = _IN_A_STORY if story else _IN_WORK
    return prod(factor for cue, factor in factors.items() if cue in cues)
