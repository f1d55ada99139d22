"""Measures reminders beside two rivals: the digest alone, and plain BM25's best passages added to every prompt.

    python benchmarks/reminders.py TOOLS [--locomo ZIP] [--roleplay JSON] [--madial FOLDER] [--probes JSON LOG...]
                                         [--stories FILE...] [--show KIND]

TOOLS is the folder of the yardsticks locomo.py, roleplay.py and probes.py. FOLDER holds the four files
MADial-Bench-{zh,en}-{memory,dialogue}.json. A story's file has a message a line, then `---`, then a prompt a line, with
`=>` and the phrases that it depends on, if any, between bars. The first half of each set is the one that was tuned on.
`--show` prints what is added to the prompts of one kind.
"""

import argparse
import json
import re
import sqlite3
import sys
import tempfile
from collections import defaultdict
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.dsh.host import DshHost
from dsh_shears.recall.index import Index
from dsh_shears.recall.reminding import LABEL_TOKENS, choose, quoted
from dsh_shears.reports.ranked import _document, readable
from dsh_shears.server.reminding import MOST_TOKENS
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings
from dsh_shears.text.cjk import HAN
from dsh_shears.text.sentences import sentences
from dsh_shears.view.reminders import text_of
from dsh_shears.view.trimming import default_digest

BUDGET = MOST_TOKENS - text_tokens(text_of([]))
TAIL = 4  # messages that a trim leaves
SCRATCH = tempfile.TemporaryDirectory()
WORKSPACE = Workspace(DshHost(Path(SCRATCH.name)), Settings())
CONTINUATIONS = {
    "en": "go on|ok|Continue.|yes please|And then?|What happens next?|Keep going|thanks!|Sounds good, do it.|I nod."
    "|Tell me more.|Why?|Try again|Make it shorter.|No, the other one.|Really? How so?|Great, carry on|I wait.",
    "zh": "继续|好的|嗯|然后呢？|接着说|请继续写下去|谢谢！|行，就这么办。|我点点头。|为什么？|再来一次|写短一点"
    "|不对，是另一个。|真的吗？怎么说？|后来怎么样了？|哈哈哈|我等着。|再详细说说",
}


class Case(NamedTuple):
    kind: str
    held_out: bool
    documents: list  # the history, oldest first
    cut: int  # how many of them are folded
    digest: str
    prompt: str
    evidence: list  # for each fact that the prompt depends on, the phrases that must all be in the request


class History:
    def __init__(self, log, held_out, *, digested=True):
        session = WORKSPACE.open(str(log))
        self.view, self.held_out, self.digested, self.digests = session.view, held_out, digested, {}
        self.items = list(readable(session).values())
        self.documents = list(map(_document, self.items, self.view.messages(self.items)))

    @classmethod
    def of(cls, texts, held_out):
        """The texts are said in turn."""
        lines = [{"speaker": n % 2, "dia_id": f"m{n}", "text": text} for n, text in enumerate(texts)]
        data = {"speaker_a": 0, "session_1": lines}
        return cls(import_module("locomo").write_log("talk", data, tempfile.mkdtemp(dir=SCRATCH.name))[0], held_out)

    def case(self, kind, prompt, evidence=(), *, end=None, cut=None):
        documents = self.documents[:end]
        cut = cut or len(documents) - TAIL
        if cut not in self.digests:
            self.digests[cut] = default_digest(self.view, self.items[:cut]).text if self.digested else ""
        return Case(kind, self.held_out, documents, cut, self.digests[cut], prompt, list(evidence))

    def own_prompts(self, kind, *, every):
        """The prompts of its last two thirds, with a trim after `every` so many that leaves two turns."""
        asked = [n for n, item in enumerate(self.items) if item.role == "user" and self.documents[n].talk]
        for n in range(len(asked) // 3, len(asked)):
            cut = asked[n - (n - len(asked) // 3) % every - 2]
            yield self.case(kind, self.documents[asked[n]].talk.decode(), end=asked[n], cut=cut)

    def continuations(self, language):
        return [self.case(f"continuations, {language}", prompt) for prompt in CONTINUATIONS[language].split("|")]


def halves(every):
    every = list(every)
    return (False, every[: len(every) // 2]), (True, every[len(every) // 2 :])


def locomo(archive):
    tool = import_module("locomo")
    for held_out, half in halves(tool.conversations(archive)):
        for n, (name, data) in enumerate(half):
            log, where = tool.write_log(name, data, SCRATCH.name)
            history, other = History(log, held_out), half[n - 1][1]
            yield from history.own_prompts("LoCoMo, its own next prompts", every=40)
            for question in tool.questions(data, where):
                evidence = [sentences(where[each][1]) for each in question["evidence"]]
                yield history.case("LoCoMo, questions", question["question"], evidence)
            yield from history.continuations("en")
            for key in filter(re.compile(r"session_\d+").fullmatch, other):
                yield history.case("LoCoMo, openings of another conversation", other[key][0]["text"])
            for question in other["qa"][::5]:
                yield history.case("LoCoMo, questions on another conversation", question["question"])


def roleplay(file):
    """Ten plays make a session. A play's question comes at the end of that play."""
    plays = json.loads(Path(file).read_bytes())
    for held_out, half in halves(plays[at : at + 10] for at in range(0, len(plays), 10)):
        for n, session in enumerate(half):
            said = [[line["utterance"] for line in play["dialogue"][:-1]] for play in session]
            history, end = History.of([text for texts in said for text in texts], held_out), 0
            for play, texts in zip(session, said, strict=True):
                start, end = end, end + len(texts)
                for at in range(start + 2, end, 6) if start > 100 else ():
                    yield history.case("role-play, only other plays folded", texts[at - start], end=at, cut=start)
                for at in range(start + 10, end, 6) if start > 100 else ():
                    yield history.case("role-play, its own next prompts", texts[at - start], end=at)
                evidence = "".join(play["messages"]["output"]["dialogue_segments"][:1])
                if plain(evidence) and any(plain(evidence) in plain(text) for text in texts[:-TAIL]):
                    yield history.case("role-play, questions", play["messages"]["response"], [[evidence]], end=end)
            yield from history.continuations("zh")
            for play in half[n - 1]:
                yield history.case("role-play, openings of other plays", play["dialogue"][0]["utterance"])


def madial(folder):
    """The memories are the folded history. The evidence is the memory that the next answer uses."""
    for language in "zh", "en":
        memories, dialogues = (
            list(map(json.loads, Path(folder, f"MADial-Bench-{language}-{part}.json").read_bytes().splitlines()))
            for part in ("memory", "dialogue")
        )
        events = {int(key): memory["event"] for line in memories for key, memory in line.items()}
        for held_out, half in halves(dialogues):
            for each in half:
                *before, prompt = (
                    re.sub(r"^\s*<\w+>\W+|\"\s*$", "", line) for line in each["dialogue"][1 : each["test-turn"][0]]
                )
                if wanted := events.get(each["relevant-id"][0]):
                    history = History.of([*events.values(), *before], held_out)
                    yield history.case(f"MADial-Bench, {language}", prompt, [sentences(wanted)], cut=len(events))


def probes(labels, *logs):
    """With no digest, as after a short summary: the digest of these logs holds nearly all their talk."""
    for held_out, half in halves(logs):
        for log in half:
            history = History(log, held_out, digested=False)
            yield from history.own_prompts("coding, its own next prompts", every=10)
            for phrases, query in import_module("probes").Probed(log, json.loads(Path(labels).read_bytes())).facts:
                yield history.case("coding, questions", query, [phrases])
            yield from history.continuations("en")


def stories(*files):
    for held_out, half in halves(files):
        for file in half:
            story, prompts = Path(file).read_text(encoding="utf-8").split("\n---\n")
            history, language = History.of(story.splitlines(), held_out), "en" if story.isascii() else "zh"
            for prompt, _, phrases in (line.partition("=>") for line in prompts.splitlines()):
                evidence = [[phrase] for phrase in phrases.split("|") if phrase]
                about = "old matters" if evidence else "the scene in hand"
                yield history.case(f"stories, {language}, {about}", prompt, evidence)


def plain(text):
    return re.sub(r"[\s`*]+", "", text).lower()


def plain_words(text):
    pairs = (a + b for run in re.findall(f"[{HAN}]+", text) for a, b in pairwise(run))
    return [*re.findall("[a-z0-9]+", text.lower()), *pairs]


def reminders(index, case):
    index.put(case.documents)
    order = [each.seq for each in case.documents]
    index.keep_only(set(order))
    recent = [each.talk.decode() for each in case.documents if each.talk][-TAIL:]
    folded = set(order[: case.cut])
    quotes = choose(index, order, folded, prompt=case.prompt, recent=recent, present=case.digest, budget=BUDGET)
    return [quoted(index.documents[quote.seq].talk.decode(), quote) for quote in quotes]


def plain_bm25(index, case):
    """The same passages of folded talk, with no stems, as many as fit."""
    folded, db = {each.seq for each in case.documents[: case.cut]}, sqlite3.connect(":memory:")
    passages = (each for each in index.passages.values() if each.talk and each.seq in folded)
    texts = [index.documents[each.seq].talk.decode()[each.start : each.end] for each in passages]
    db.execute("CREATE VIRTUAL TABLE t USING fts5(text)")
    db.executemany("INSERT INTO t(rowid, text) VALUES (?, ?)", enumerate(" ".join(plain_words(t)) for t in texts))
    match, room = " OR ".join(f'"{word}"' for word in set(plain_words(case.prompt))) or '""', BUDGET
    for (row,) in db.execute("SELECT rowid FROM t(?) ORDER BY rank LIMIT 50", (match,)):
        if (cost := LABEL_TOKENS + text_tokens(texts[row])) <= room:
            room -= cost
            yield texts[row]
    db.close()


def in_request(evidence, request):
    request = plain(request)
    return mean(all(plain(phrase) in request for phrase in phrases) for phrases in evidence)


def score(case, added):
    """The share of its evidence that is in the request, or if it has none, whether anything was added."""
    tail = [(each.talk + each.work).decode() for each in case.documents[case.cut :]]
    return in_request(case.evidence, "\n".join([case.digest, *added, *tail])) if case.evidence else bool(added)


def measure(cases, show):
    index, rows = Index(), defaultdict(list)
    for case in cases:
        added = reminders(index, case)
        tokens = sum(LABEL_TOKENS + text_tokens(text) for text in added)
        scores = (score(case, each) for each in (added, [], list(plain_bm25(index, case))))
        rows[not case.evidence, case.kind, case.held_out].append((*scores, bool(added), tokens))
        if case.kind == show and added:
            print(f"\n{case.prompt}", *added, sep="\n    > ")
    for (needless, kind, held_out), scores in sorted(rows.items()):
        ours, digest, rival, reminded, tokens = map(mean, zip(*scores, strict=True))
        found = "" if needless else f"in the request {ours:.3f} (digest alone {digest:.2f}, plain BM25 {rival:.2f}), "
        print(
            f"{kind}, {'held out' if held_out else 'tuned'} ({len(scores)}): {found}reminded {reminded:.2f}"
            f"{f' (plain BM25 {rival:.2f})' * needless}, {tokens / (reminded or 1):.0f} tokens each"
        )


SETS = {"locomo": locomo, "roleplay": roleplay, "madial": madial, "probes": probes, "stories": stories}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tools")
    parser.add_argument("--show")
    for option in SETS:
        parser.add_argument(f"--{option}", nargs="+")
    given = vars(parser.parse_args())
    sys.path.insert(0, given["tools"])
    measure((case for name, cases in SETS.items() if given[name] for case in cases(*given[name])), given["show"])
