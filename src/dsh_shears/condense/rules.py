"""The user's standing rules: sentences that bind later turns, not only the one they were typed in.

Rules are offered as pins, so precision comes first: questions, reports ("it never starts") and pasted
code or logs are left out, and so is a rule that the user later took back. Only what a person typed is read.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from dsh_shears.condense.overruling import CHANGE, REPLACEMENT, clauses_in_force
from dsh_shears.conversation.entry import PROMPT, Entry
from dsh_shears.text.clipping import ends
from dsh_shears.text.sentences import FENCED_CODE, sentences

# A command opens a clause; the same word further in is usually a report.
_OPENS = r"(?:^(?:(?:and|but|so) )?|[,;:(] ?(?:(?:and|but|so) )?|\b(?:please|you should|we should) )"
_OPENS += r"(?:(?:please|also|ok|just) )?"
_OPENS_ZH = r"(?:^|[，,；;：:（(、 ]|请|你|但是?|并且|而且|还有|另外|那)"
_LASTING = (
    r"\b(?:from now on|going forward|from here on|in (?:the )?future,|at all times|under no circumstances"
    r"|for the rest of (?:this|the)|as a rule|(?:must|should) (?:never|always)(?! have))"
    rf"|{_OPENS}(?:always|never(?! mind| say never)|whenever(?! i )|every time you|each time you)\b"
    # An order goes on with a bare verb.
    r"(?= [\w`])(?! (?:\w+[^e]ed|(?!bring |ping )\w+ing|\w+[^su\W]s"
    r"|been|said|saw|seen|had|have|did|done|thought|knew|know|felt|heard"
    r"|got|gone|made|met|a|an|the|so|too|in|on|here|there|up|by|love|good|great|nice|happy|glad|fun)\b)"
    r"|^(?:rule|important|constraint|convention)\b ?\d?:|(?:^|[,;:] |please )remember(?: that|:)"
    rf"|{_OPENS_ZH}(?:以后|今后|往后|之后[都的每]|后续[都的所])(?!再说|再看|有空|可能|啊|我(?!们|说|让|的|发|给))|从(?:现在|今天?|此)(?:起|开始|以后|往后)"
    r"|(?:始终|永远|一直|全程|每次|每轮|每回)[^，。]{0,12}(?:不要|不许|不准|不得|别|必须|都要|要|保持|使用|都用|先)"
    rf"|{_OPENS_ZH}(?:始终|永远|全程)用|一律|任何时候|无论如何都|记住(?!了|密码)|牢记|切记|严禁|禁止(?!了|访问)"
    r"|(?:绝对|千万|一定|绝)(?:不要|不能|不许|不准|不可|别)|^(?:规则|约定|规矩|铁律|重要)[\d一二三四五]?[：:]"
)
_ROLE = (
    r"\b(?:stay in character|break character|role-?play as|you(?:'ll| will)? play|i(?:'ll| will)? play (?:as|a|the)"
    r"|(?:first|second|third)[ -]person|your (?:name|character) is|my character is)\b"
    rf"|{_OPENS}(?:act as|call me|address me as|refer to me as|(?:reply|respond|answer|speak|write) (?:only )?in "
    r"(?:english|chinese|the \w+ tense|\w+ tense))|^you are (?:an?|my|[a-z]+, (?:an?|the)) (?!monster|genius|idiot)"
    r"|扮演|第[一二三]人称|(?:称呼|叫)我[为作做]?[“\"「]|称呼我|叫我[^，。去来做把看改]{1,4}(?:[，。]|$)|自称|人设|出戏|跳出角色"
    r"|保持角色|^你(?:现在)?是一[个位名只]|^你(?:叫|的名字[是叫])|^(?:背景|角色|世界观)?设定[：:]|[替代帮]我(?:做决定|说话|行动|发言)"
    r"|(?:动作|心理|旁白|对话|台词)[^，。]{0,8}(?:括号|星号|引号|【)|(?:用|说|使用)[中英]文(?:回|交流|写|注释|[，。]|$)"
)
_BINDING = (
    rf"{_OPENS}(?:do not|don'?t(?! (?:know|think|see|understand|have|need"
    r"|worry|get|care|feel|really|even|like|want|remember|forget))|avoid|only use|use only"
    r"|stop \w+ing|prefer|stick to)\b"
    r"|(?<!^a )(?<! a )(?<=[\w`)]\W)must (?!have (?:been|\w+ed|felt|had|a lot)|feel|say|admit|really"
    r"|be (?:an?|some|so|such|quite|really|very"
    r"|\w+ful|(?:amaz|excit|interest)ing|awesome|incredible|great|nice|tough|hard)\b)"
    r"|\b(?:not allowed|off limits|forbidden to)\b|\bi(?: would|'d)? (?:only want|prefer|don't want (?:you|any))\b"
    rf"|(?:{_OPENS}|^\w+ )use [^.;]{{2,60}}(?:, (?:no|not|never)| instead of| rather than) \w"
    r"|^no (?!way|idea|problem|worries|need|thanks|luck|errors?|change|such)"
    r"[\w.-]+(?: [\w.-]+)?(?:!| allowed| please| in )"
    r"|\bkeep (?:your |all |the )?(?:answers|replies|responses|commits|comments)\b"
    r"|(?<![要需我若果])不要(?![紧了，。！…])|不许|不准(?![确备，。！])|不允许|务必|(?<!我)一定要|(?:每|所有|全部)[^，。]{0,16}都要"
    rf"|(?:{_OPENS_ZH}|[均都也一律中时件码a-z])不得(?![不了，。！])|只[准许]|只能(?:用|使用|改|修改)|只用"
    rf"|统一(?:用|使用|采用)|不能(?:改|动|删|修改|超过)|不超过|字以内|{_OPENS_ZH}别(?![的人处名])|勿"
    # "必须…才…" reports how something behaves, unless what follows is a step that needs leave.
    r"|(?<!我)必须(?![^。]*才(?!(?:能|可以|[准许算])?(?:提交|合并|推送|发布|上线|部署|修?改|删|动手|继续|完成|通过)))"
    r"|我(?:不希望|不想让你|更?倾向于?)|我希望(?:你|所有|每|全部|[^，。]{0,16}(?:都|保持|尽量|不要|别|只|统一|用))"
)
_CUES = tuple((re.compile(cue), worth) for cue, worth in ((_LASTING, 4), (_ROLE, 3), (_BINDING, 2)))
# Every cue and heading holds one of these. Looking for them is many times quicker, and most sentences have none.
_HINT = re.compile(
    r"always|never|ever[y ]|each|now on|forward|here on|future|times|circum|rest of|rule|important|constraint"
    r"|convention|guideline|remember|character|play|person|name is|act as|call me|me as|english|chinese|tense"
    r"|you are|do not|don.?t|avoid|only|stop|prefer|stick|must|allowed|limits|forbidden|no |keep|use |want"
    r"|[后从始永每律禁勿必务只别称叫扮括]|一直|全程|任何|无论|记|不[要能许准可得允超]|规[则矩范]|约[定束]|一定|都要|统一|以内"
    r"|人设|设定|出戏|角色|你(?:现在)?是|名字|[替代帮]我|号|【|[中英]文|事项|希望|倾向|不想|重要|要求|注意"
)
_HEADING = re.compile(
    r"(?:\b(?:rules|constraints|conventions|guidelines)|^\W*(?:important|重要|注意)"
    r"|规则|约定|约束|规范|规矩|设定|注意事项"
    r"|(?:长期|通用|总体|硬性)要求)(?:如下)?[】*]*[:：]?[】*]*$"
)
_ITEM = re.compile(r"(?:[-*•] |\d{1,2}(?:[.)] |[、）]|\.(?!\d))|[一二三四五六七八九十]、)\s*")
_PASTED = re.compile(
    r"\s{4}|\t|[>$+#/➜│{}]|\[?\d[\d:./T -]{7}|at \S+ \(|[\w.]*(?:Error|Exception|[Ww]arning|error)\b[^:]{0,12}:"
    r"|\S+[:(]\d+[:,]\d*|.*[{};]$"
)
_QUESTION = re.compile(
    r"[?？]\W*$|[呢么]\W*$|吗"
    r"|^(?:why|how|what|(?:should|shall|can|could|would|must|do|does|did|is|are) (?:i|we|you|it))\b"
    r"|^[^，。]{0,6}(?<!不管)(?<!无论)(?:为什么|为啥|怎么|是否|有没有|(.)不\1|可不可以|(?:需|应)不(?:需要|应该))"
)
_FOR_NOW = re.compile(r"\b(?:for now|this time|just yet|right now)\b|\byet\W*$|先别|先不要|暂时|暂不|这次")
_WAIT = re.compile(rf"\b(?:do not|don't|not to|hold off|a?wait(?:ing)?)\b|不要|不得|勿|暂不|先[不别]|{_OPENS_ZH}别")
_TO_START = re.compile(
    r"\b(?:start|begin|proceed)\w* (?:(?:with|on|to|the|any) )*(?:\w+ing|implement\w*|work|code)\b(?!.*\bwithout\b)"
    r"|[要得勿不别](?:开始(?:实现|实施|开发|写|改|编码)|动手|动工)"
)
# Sayings that are worded as orders, and guesses about how something is.
_SAYING = re.compile(
    r"\b(?:give up|forget (?:how|why|that you)|let (?:anyone|anything|it|that|them) |hesitate"
    r"|be afraid|quit\b|lose hope)"
    r"|\b(?:that|he|she) must |\byou must (?:be \w+(?: \w+)?[.!]|love)"
    r"|\bit must be \w+ (?:there|to|for)\b|别(?:急|担心|怕|客气|生气|难过|哭|闹|走|这样|说了)|不要(?:急|担心|怕|客气)"
)
# In a role-play the user mostly speaks in character, and only what is about the writing binds the model.
_STARTS_ROLE_PLAY = re.compile(
    r"角色扮演|你扮演(?!.{0,12}(?:工程师|程序员|架构师|专家|开发|审))|\brole-?play\b|\bin character\b"
)
_STAGE_DIRECTION = re.compile(r"（(?!ooc|补充|另外|注)[^（）\n]{1,60}）|\*\w[^*\n]{1,60}\*(?!\*)")
_ABOUT_THE_WRITING = re.compile(
    r"\b(?:ooc|repl(?:y|ies)|answer|respon|writ|narrat|describ|word|paragraph|character|story|scene|tone|rule)"
    r"|回复|回答|输出|[描续]写|写[得成在]|字[以左数]|[个百千\d]字"
    r"|段落|旁白|剧情|角色|语气|文风|格式|规则|设定|结尾|[a-z]{2} ?[，。]"
)
_SPEECH = re.compile(r"“[^“”]{8,300}”|「[^「」]{8,300}」")  # what a character says binds nobody
_LONGEST = 400
_REVOCABLE = 50  # the latest rules, against which each later sentence is held
_READ = 20_000  # of a longer message, the middle is pasted material


class Rule(Struct, frozen=True):
    text: str  # word for word
    turn: int
    seq: int


def _worth(sentence: str) -> int:
    """How clearly it is worded as a standing rule; 0 if it is none."""
    lowered = _SPEECH.sub("", sentence.lower().replace("’", "'"))
    if not _HINT.search(lowered):
        return 0
    worth = sum(worth for cue, worth in _CUES if cue.search(lowered))
    return 0 if worth and any(cue.search(lowered) for cue in (_QUESTION, _FOR_NOW, _SAYING)) else worth


def holds_for_now(sentence: str) -> bool:
    """Whether it only asks to wait, as "Do not start implementing" and 先不要提交 do."""
    lowered = sentence.lower().replace("’", "'")
    return bool(_WAIT.search(lowered) and (_FOR_NOW.search(lowered) or _TO_START.search(lowered)))


def sets_up_role_play(prompt: str) -> bool:
    return _STARTS_ROLE_PLAY.search(prompt[:_LONGEST].lower()) is not None


def is_pasted(line: str) -> bool:
    """Whether a line of a prompt looks like code, a log or a terminal."""
    return _PASTED.match(line[:_LONGEST]) is not None


def _candidates(text: str) -> Iterator[tuple[str, int]]:
    listing = False  # under a heading such as "Rules:", each item is one whatever its words
    pasted = False  # a terminal wraps a long error onto indented lines
    for line in FENCED_CODE.sub("", text + "\n").splitlines():
        body = line.strip()
        pasted = bool(body) and line[0].isspace() and not _ITEM.match(body) and (pasted or is_pasted(body))
        item = _ITEM.match(body)
        if item:
            body = body[item.end() :]
        if item and listing:
            if 0 < len(body) <= _LONGEST and not _QUESTION.search(body.lower()):
                yield body, 4 + _worth(body)
        elif body:
            listing = _HEADING.search(body[-30:].lower()) is not None
            if not (listing or pasted or is_pasted(body if item else line)):
                yield from ((each, _worth(each)) for each in sentences(body) if 4 <= len(each) <= _LONGEST)


def _prompts_with_rules(entries: Sequence[Entry]) -> Iterator[tuple[Entry, list[tuple[str, int]]]]:
    """Each prompt, with the sentences that set a rule or may take one back, and the worth of each as a rule."""
    playing = False
    for entry in entries:
        text = ends(entry.message.text, _READ) if entry.nature == PROMPT else ""
        lowered = text.lower()
        opening = lowered[:_LONGEST]
        sets_up = sets_up_role_play(text)
        playing = playing or sets_up
        if not (_HINT.search(lowered) or CHANGE.search(lowered)):
            continue
        found = [(each, worth) for each, worth in _candidates(text) if worth or _may_overrule(each.lower())]
        if (playing or _STAGE_DIRECTION.match(opening)) and not (sets_up or _ABOUT_THE_WRITING.search(opening)):
            found = [(each, worth) for each, worth in found if re.search(_ROLE, each.lower())]
        yield entry, [(each, worth) for each, worth in found if each in entry.message.text]


def _may_overrule(lowered: str) -> bool:
    return bool(CHANGE.search(lowered)) and not (_QUESTION.search(lowered) or _FOR_NOW.search(lowered))


def standing_rules(entries: Sequence[Entry]) -> list[Rule]:
    """The rules that the person typed and has not taken back, each once.

    The best come first: the most explicit, then the repeated, then the newest.
    """
    found: dict[Rule, int] = {}
    for entry, typed in _prompts_with_rules(entries):
        earlier = list(found)[-_REVOCABLE:]
        for sentence, worth in typed:
            for rule in filter(found.__contains__, earlier):
                if rule.text == sentence:
                    worth = max(worth, found.pop(rule) + 1)
                elif (rest := clauses_in_force(rule.text, sentence, latest=rule is earlier[-1])) is not None:
                    inherited = found.pop(rule)
                    found |= {Rule(part, rule.turn, rule.seq): inherited for part in rest if _worth(part)}
                    if REPLACEMENT.search(sentence.lower()):
                        worth = max(worth, inherited)
            if worth:
                found[Rule(sentence, entry.turn, entry.seq)] = worth
    return sorted(found, key=lambda rule: (-found[rule], -rule.seq))
