"""The oracle for replacements. A step is a pair of texts, and a text passes through the steps in force once, in order.

A name in a prompt, a pin or an answer has a label, as in `(n12 Alice)`. The label says who wrote the name and when, so
it can be judged wherever it turns up: in a digest, a summary, a subagent or the next session.
"""

import re
from functools import reduce

from support.secrets import PEM_LINES

CAST = ("Alice", "Bruno", "Clara", "Dario")
KEY = "\n".join(["-----BEGIN PRIVATE KEY-----", *PEM_LINES[:3], "-----END PRIVATE KEY-----"])
KEY_ENDS = [end for line in PEM_LINES[:3] for end in (line[:12], line[-12:])]
MENTION = re.compile(r"\(n(\d+) ([^\s()]+)\)")


def shown(text, steps):
    return reduce(lambda text, step: text.replace(*step), steps, text)


def _around(text, at):
    return repr(text[max(0, at - 200) : at] + "👉" + text[at : at + 100])


class Wording:
    def __init__(self):
        self.made = []  # every step of the family, undone ones too, in the order that they apply
        self._mentions = []  # by label: the name as written, and the steps that its writer was reading through

    def mention(self, name, steps=()):
        self._mentions.append((name, steps))
        return f"(n{len(self._mentions) - 1} {name})"

    def copied(self, text, steps):
        """A text that was read through these steps, as its reader writes it down again."""
        return MENTION.sub(lambda found: self.mention(found[2], steps), text)

    def echo(self, text, steps):
        """Its last few names."""
        return self.copied(" ".join([found[0] for found in MENTION.finditer(text)][-3:]), steps)

    def _readings(self, label, steps):
        name, then = self._mentions[label]
        later = [step for step in steps if step not in then]
        if (*then, *later) == steps:
            return {shown(name, later)}
        # One that it was written under has been undone, or an earlier one redone. The copy may keep the stand-in.
        sources = [old for old, _ in then if shown(old, then) == name]
        return {shown(name, later), *(shown(each, steps) for each in (name, *sources))}

    def check_names(self, text, steps):
        for found in MENTION.finditer(text):
            due = self._readings(label := int(found[1]), steps)
            assert found[2] in due, f"{self._mentions[label]} through {steps} is {due}: {_around(text, found.start())}"

    def check_hidden(self, text, steps, where):
        """No old text is left, but for a name that has also been a stand-in."""
        for old in {old for old, _ in steps} - {new for _, new in self.made}:
            for piece in KEY_ENDS if old == KEY else [old]:
                at = text.find(piece)
                assert at < 0, f"{where} holds {piece}, in {_around(text, at)}"
