"""The sentences of Chinese and English text."""

import re

from dsh_shears.text.cjk import HAN

_ENCLOSED = r"“[^“”\n]{0,160}+(?<![。！？.!?])”|`[^`\n]{1,160}+`|\([^()\n]{0,160}+\)|（[^（）\n]{0,160}+(?<![。！？])）"
_SPEECH = r"“[^“”\n]{0,160}+”|「[^「」\n]{0,160}+」|（[^（）\n]{0,160}+）"
_ABBREVIATED = r"(?:(?<=\b[DM]r)|(?<=\bMrs)|(?<=\b(?:Ms|St|vs))|(?<=\be\.g)|(?<=\bi\.e))\."
# Speech that ends in a stop ends the sentence too. No sentence ends inside speech, brackets or code.
_SENTENCE = re.compile(
    rf"(?:[^.!?。！？\n“「`(（]++|{_ENCLOSED}|「[^「」\n]{{0,160}}+(?<![。！？])」|(?!{_SPEECH})[“「`(（]"
    rf"|[.!?](?![\s{HAN}])|{_ABBREVIATED})*+(?:{_SPEECH}|(?:[.!?]++|[。！？][。！？!?]*+)[”」』）]?)?\n?"
)
FENCED_CODE = re.compile(r"^[ \t]*+```[^\n]*+\n(.*?)(?:^[ \t]*+```|\Z)", re.MULTILINE | re.DOTALL)


def split_at_sentences(text: str) -> list[str]:
    """Pieces that join to `text` again, with at most one sentence in each."""
    return list(filter(None, _SENTENCE.findall(text)))


def sentences(text: str) -> list[str]:
    """A line break ends a sentence; the dot in `a.py` does not."""
    return [sentence for found in _SENTENCE.findall(text) if (sentence := found.strip())]
