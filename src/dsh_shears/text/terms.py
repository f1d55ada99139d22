"""The words of a text that can tell one subject from another, with no dictionary or model, and the stop words.

Chinese has no spaces, so its terms are the overlapping pairs of characters between stop words.
"""

import re
from collections.abc import Iterable
from operator import add

from dsh_shears.text.cjk import UNSPACED

_GRAMMAR = """
a about after all also am an and any are as at be been before being both but by can could did do does doing done for
from get got had has have he her here him his how i if in into is it its many me much my of on or our s said say she
should so some t than that the their them then there these they this those to us was we were what when where which while
who why will with would you your 什么 怎么 我们 你们 他们 她们 它们 的 了 是 吗 呢 吧 啊 呀
"""
_FILLER = """
actually add again already alright aren back because cannot continue didn doesn don each even first going good great
guess hello isn just know let like look looks made make may maybe might more most must need needs new nice not now off
okay one only other out over perfect please pretty really right same see since still such sure thank thanks thing things
think though too try use used using very want way well wow yeah yes yet
那么 这么 继续 可以 知道 一下 一个 一些 哦 嗯 我 你 他 她 它 们 这 那 也 都 还 就 很 在 有 和 不 没 请 帮
"""
# A search and a rule leave out only the grammar, since there "new" or the 都 of 成都 may be the point.
GRAMMAR_WORDS = frozenset(_GRAMMAR.split())
STOP_WORDS = GRAMMAR_WORDS.union(_FILLER.split())


def chinese_among(words: Iterable[str]) -> str:
    """A pattern for those of the words that are Chinese, the longest first."""
    return "|".join(sorted((word for word in words if not word.isascii()), key=len, reverse=True))


_WORD = re.compile(rf"[^\W\d_{UNSPACED}][^\W{UNSPACED}]{{2,}}")
_UNSPACED = re.compile(f"[{UNSPACED}]{{2,}}")
_CHINESE_STOP_WORD = re.compile(chinese_among(STOP_WORDS))


def terms(text: str) -> set[str]:
    """They are not stemmed: stems made both the digest and the topics of coding sessions measurably worse."""
    found = set(_WORD.findall(text.lower())) - STOP_WORDS
    if not text.isascii():
        for run in _UNSPACED.findall(_CHINESE_STOP_WORD.sub(" ", text)):
            found.update(map(add, run, run[1:]))
    return found
