"""Small cuts of text. Each returns words of its source, with an ellipsis where some are left out."""

import re

_SENTENCE = re.compile(r"(?:[^.!?。！？\n]++|[.!?](?![\s\u3400-\u9fff]))++[.!?。！？]*+[”」』）]?")
_CONTROL = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]|[\x00-\x08\x0e-\x1b\x7f-\x9f]")
_FENCED = re.compile(r"^[ \t]*+```.*?(?:^[ \t]*+```|\Z)", re.MULTILINE | re.DOTALL)
_MARKUP = re.compile(r"^[ \t]*+(?:#{1,6} |[-|:= ]{3,}+$|[-*>|] |\d{1,2}\. )|\*\*| \|$", re.MULTILINE)
_FINDING = re.compile(
    r"cause|issue is|problem|bug\b|fixed|found|turns out|decided|instead|remain|still|not yet|next"
    r"|pass(?:ed|es|ing)|fail|promise|agreed|secret|named|my name|truth|swear|swore|hidden|died|killed"
    r"|原因|根因|因为|问题|发现|结论|决定|改为|改成|修复|通过|失败|尚未|还没|下一步|注意"
    r"|答应|约定|发誓|秘密|真相|其实|原来|名叫|叫做|名为|我叫|身份|交给|送给|藏在|死了|死在|受伤|暗号|线索|获得|失去"
)
_SPECIFIC = re.compile(r"[`\d“「]|[二两三四五六七八九十百千][个天日年月人把枚两更时]")
_INTENT = re.compile(
    r"(?:(?:now|ok|okay|good|great|perfect|first|next)\W{1,3}){0,2}(?:let me|let's|i'll|i will|i need to|i should)\b"
    r"|(?:perfect|great|good|excellent|done|ok|ah|i see|you're (?:absolutely )?right)\W*$|now .*:$"
    r"|让我|我先|我来|接下来|现在我来|好的\W*$|(?:先|再|继续|现在|看).*：$"
)
_READ = 6000  # of a longer message, excerpts come from the start and the end
_GAP = " … "
_JOINTS = dict.fromkeys(".!?:", " ") | dict.fromkeys(("", *"。！？：”」）"), "")  # by the character before


def clip(text: str, limit: int) -> str:
    """`text` on one printable line of at most `limit` characters, cut between words where it can be."""
    read = 4 * limit + 200
    line = " ".join(text[:read].split())
    if not line.isprintable():
        line = _CONTROL.sub("", line)
    if len(line) <= limit and len(text) <= read:
        return line
    if limit < 1:
        return ""
    space = line.rfind(" ", max(0, limit - 20), limit)
    return line[: space if space > limit // 2 else limit - 1] + "…"


def ends(text: str, limit: int) -> str:
    """The start and the end of `text` as they are, in at most `limit` characters."""
    if len(text) <= limit:
        return text
    tail = (limit - len(_GAP)) // 3
    return text[: limit - len(_GAP) - tail] + _GAP + text[-tail:] if tail >= 20 else clip(text, limit)


def sentences(text: str) -> list[str]:
    """The sentences of Chinese or English text. A line break ends one; the dot in `a.py` does not."""
    return [sentence for found in _SENTENCE.findall(text) if (sentence := found.strip())]


def unfenced(text: str) -> str:
    """`text` without its fenced code."""
    return _FENCED.sub("", text) if "```" in text else text


def telling(sentence: str) -> float:
    """How much a sentence tells: a finding most, an announcement of the next step least."""
    lowered = sentence[:300].lower()
    if _INTENT.match(lowered):
        return 0.3
    worth = (
        (1.0 if sentence[-1:] in ".!。！”」）" else 0.8)
        + bool(_FINDING.search(lowered))
        + 0.5 * bool(_SPECIFIC.search(lowered))
    )
    aside = sentence.endswith((":", "：")) or sentence.startswith(("（", "*"))  # a lead-in or a stage direction
    return worth / 2 if aside or len(sentence.encode("utf-8", "replace")) < 20 else worth


def eventful(text: str) -> int:
    """How many kinds of finding, decision or turn of the plot the start and the end of an answer mention, up to 3."""
    return min(3, len(set(_FINDING.findall(ends(text, 800).lower()))))


def findings(remark: str) -> str:
    """What is left of a remark between tool calls without its announcements, which the calls have made stale."""
    if len(remark) > 600:
        return remark
    kept = [part for part in sentences(unfenced(remark)) if not _INTENT.match(part.lower())]
    if kept and kept[-1].endswith((":", "：")) and (len(kept) > 1 or not _FINDING.search(kept[-1].lower())):
        kept.pop()
    return " ".join(kept)


def excerpt(text: str, limit: int) -> str:
    """The most telling sentences of an answer, in their order, on one line of at most `limit` characters."""
    if len(text) <= limit:
        return clip(_MARKUP.sub("", text), limit)
    if limit < 20:
        return ""
    read = min(max(_READ, 2 * limit), 12 * limit)
    parts = sentences(_MARKUP.sub("", ends(unfenced(text[: 20 * read]), read))) or [text]
    last = len(parts) - 1
    # An answer opens with its result and closes with where things stand.
    worth = [telling(part) * (1 + 1.2 / (1 + index) + (index == last) / 2) for index, part in enumerate(parts)]
    ranked = sorted(range(len(parts)), key=worth.__getitem__, reverse=True)
    if len(parts[ranked[0]]) + 2 * len(_GAP) > limit:
        return clip(parts[ranked[0]], limit)
    chosen: dict[str, int] = {}
    room = limit - 2
    for index in ranked:
        filler = worth[index] < 1 and len(text) > 1.5 * limit and chosen
        if len(parts[index]) + len(_GAP) <= room and parts[index] not in chosen and not filler:
            chosen[parts[index]] = index
            room -= len(parts[index]) + len(_GAP)
    line, previous = "", -1
    for index in sorted(chosen.values()):
        joint = _GAP if index > previous + 1 else _JOINTS.get(line[-1:], " / ")
        line, previous = line + joint + parts[index], index
    return clip(line if previous == last else line + " …", limit)
