"""Measures the digest and the search for standing rules, each beside trivial rivals in the same budget.

    python benchmarks/digest.py TOOLS [--probes PROBES.json LOG...] [--locomo ZIP]

TOOLS is a folder with the yardsticks `probes.py`, `carry.py` and `locomo.py`. Each LOG is a format v4 session. ZIP is
LoCoMo's `locomo10.zip`. With no data it only takes times.
"""

import argparse
import importlib
import json
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from math import log
from pathlib import Path
from statistics import mean, median

from dsh_shears.condense.digest import Size, digest
from dsh_shears.condense.rules import standing_rules
from dsh_shears.conversation.entry import PROMPT, Entry
from dsh_shears.conversation.model import Block, Message
from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.dsh.host import DshHost
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings
from dsh_shears.text.sentences import sentences
from dsh_shears.text.terms import terms
from dsh_shears.view import sources
from dsh_shears.view.trimming import digest_of

PINS_OFFERED = 8


def view_of(path):
    with tempfile.TemporaryDirectory() as home, closing(Workspace(DshHost(Path(home)), Settings())) as workspace:
        return workspace.open(str(path)).view


def digest_through(view, budget, seq=None):
    items = [item for item in view.items if seq is None or item.origin <= seq]
    return digest_of(view, items, Size(budget), seq).text


def entries_of(texts):
    """Texts said in turn by the user and the assistant."""
    roles = ((PROMPT, "user"), ("answer", "assistant"))
    return [
        Entry(seq, seq // 2 + 1, 0, roles[seq % 2][0], Message(roles[seq % 2][1], [Block("text", text)]))
        for seq, text in enumerate(texts)
    ]


def sentence_rivals(texts, budget):
    every = [sentence for text in texts for sentence in sentences(text)]
    counts = Counter(term for sentence in every for term in terms(sentence))
    rare = sorted(every, key=lambda each: -sum(log(len(every) / counts[t]) for t in terms(each)) / (len(each) + 20))
    shuffled = random.Random(0).sample(every, len(every))
    return {"random sentences": "\n".join(shuffled)[:budget], "rare words": "\n".join(rare)[:budget]}


def answers_alone(view, budget, seq=None):
    """The assistant's messages that call no tool, the newest first."""
    entries = sources.for_digest(view, view.items, seq)
    spoken = (each.message for each in reversed(entries) if each.message.role == "assistant")
    return "\n".join(each.text for each in spoken if all(block.type != "tool-call" for block in each.content))[:budget]


def show(title, scores):
    count = len(next(iter(scores.values())))
    print(f"{title} ({count}): " + ", ".join(f"{name} {mean(marks):.2f}" for name, marks in scores.items()))


def tally(scores, texts, score):
    for name, text in texts.items():
        scores.setdefault(name, []).extend(score(text))


def coding(labels, logs):
    probes, carry = importlib.import_module("probes"), importlib.import_module("carry")
    facts, rules = {}, {}
    views = [view_of(log) for log in logs]
    for path, view in zip(logs, views, strict=True):
        probed = probes.Probed(path, json.loads(labels.read_text()))
        text = digest_through(view, probed.budget)
        tally(facts, {"digest": text, "answers alone": answers_alone(view, probed.budget)}, probed.kept)
        offered = standing_rules(sources.for_digest(view, view.items))[:PINS_OFFERED]
        tally(rules, {"offered": "\n".join(rule.text for rule in offered), "in the digest": text}, probed.rules_in)
    show("facts", facts)
    show("rules", rules)
    for cuts in (carry.CUTS, (0.3, 0.5, 0.7, 0.9)):
        carry.CUTS = cuts
        scores = {"digest": [], "answers alone": []}
        for path, view in zip(logs, views, strict=True):
            for seq, budget, needed in carry.cases(carry.read(path)):
                text = digest_through(view, budget, seq)
                scores["digest"].append(carry.score(text, budget, needed))
                scores["answers alone"].append(carry.score(answers_alone(view, budget, seq), budget, needed))
        show(f"carry at {carry.CUTS}", scores)


def chats(archive):
    locomo = importlib.import_module("locomo")
    every = list(locomo.conversations(archive))
    for title, half in (("tuned on", every[:5]), ("held out", every[5:])):
        scores, false_rules = {}, 0
        for name, data in half:
            with tempfile.TemporaryDirectory() as folder:
                path, where = locomo.write_log(name, data, folder)
                view, budget = view_of(path), locomo.budget(where)
                texts = {"digest": digest_through(view, budget)}
                false_rules += len(standing_rules(sources.for_digest(view, view.items)))
            texts |= sentence_rivals([text for _, text in where.values()], budget)
            tally(scores, texts, lambda text, data=data, where=where: locomo.facts(text, data, where))
        show(f"LoCoMo facts, {title}", scores)
        print(f"  small talk taken for rules: {false_rules}")


def times():
    """The worst case: a story has no tool output, so every sentence is weighed."""
    rng = random.Random(0)
    words = ["".join(chr(rng.randrange(0x4E00, 0x5A00)) for _ in range(2)) for _ in range(5000)]
    for tokens in (100_000, 1_000_000):
        texts = ["".join("的".join(rng.choices(words, k=8)) + "。" for _ in range(15)) for _ in range(tokens // 190)]
        entries, runs = entries_of(texts), []
        for _ in range(3):
            start = time.process_time()
            digest(entries, [], Size(int(0.15 * tokens), text_tokens))
            runs.append(time.process_time() - start)
        print(f"a Chinese story of {tokens:,} tokens: {median(runs):.2f} CPU seconds")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tools", nargs="?")
    parser.add_argument("--probes", type=Path, nargs="+")
    parser.add_argument("--locomo", type=Path)
    args = parser.parse_args()
    sys.path.append(args.tools)
    if args.probes:
        coding(args.probes[0], args.probes[1:])
    if args.locomo:
        chats(args.locomo)
    if not args.tools:
        times()


if __name__ == "__main__":
    main()
