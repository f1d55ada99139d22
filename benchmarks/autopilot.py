"""What autopilot does to the input bill, and what it keeps: autopilot.py LOG... [--probes TOOLS PROBES.json]

Each recorded session is replayed step by step through the product's own autopilot and planner, with no host, at the
host's defaults (a window of 1M tokens) and Flash's peak prices. Sizes are our own estimates.

Cache: a request's prefix is cached as far as its messages equal those of the request before. The lossy cache loses a
fifth of the recorded requests, the same ones under every policy, with no warning.
Recall: when a recorded step writes an identifier that the session has seen and the context no longer holds, or edits
text that it no longer holds, the model first makes a recall call. That costs one more request, and the page of the
original message stays in the context. It always finds what it wants, and never looks for anything else.
Facts: of the probes' facts stated so far, the share that the context holds, averaged over every 20th request. TOOLS is
the folder with the yardstick `probes.py`.
"""

import argparse
import importlib
import json
import random
import re
import sys
import tempfile
import time
from contextlib import closing
from itertools import groupby, takewhile
from math import nan
from operator import eq
from pathlib import Path
from statistics import mean

from dsh_shears.conversation.model import Message, Usage
from dsh_shears.conversation.prices import Prices
from dsh_shears.dsh.host import DshHost
from dsh_shears.dsh.log.reader import Log
from dsh_shears.reports.recall import PAGE_CHARS
from dsh_shears.session import autopilot
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings
from dsh_shears.text.names import EXTENSION
from dsh_shears.view import content, recall_tool
from dsh_shears.view.measure import Measure

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.logs import LogBuilder

PEAK = 1_799_028_000_000  # a Monday at ten in Beijing
LOST = 0.2
FACTS_EVERY = 20
EDITED_CHARS = 60  # of the longest line that an edit replaces
FILE = re.compile(rf"[\w.-]{{2,}}{EXTENSION}")
COMPOUND = re.compile(r"(?=.*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))[A-Za-z_]{6,}\d{0,2}")


def identifiers(text: str) -> set[str]:
    """File names without their folders, and identifiers such as `getUser` or `max_age`."""
    words = {word.strip(".-") for word in re.findall(r"[\w.-]+", text, re.ASCII)}
    parts = (
        [word] if FILE.fullmatch(word) else filter(COMPOUND.fullmatch, word.split("."))
        for word in words
        if len(word) <= 60
    )
    return set().union(*parts)


def written(message: Message) -> str:
    """Its text and the values of its calls' arguments."""
    calls = (json.loads(block.arguments) for block in message.content if block.type == "tool-call")
    return "\n".join([message.text, *(str(value) for call in calls for value in call.values())])


def needs(message: Message) -> set[str]:
    """What the model must have had before it to write this."""
    calls = (json.loads(block.arguments) for block in message.content if block.name == "edit")
    lines = (max(str(call.get("old_string", "")).split("\n"), key=len).strip()[:EDITED_CHARS] for call in calls)
    return identifiers(written(message)) | set(filter(None, lines))


class Replay:
    def __init__(self, home: Path, settings: Settings, system_tokens: int) -> None:
        self.log = LogBuilder(home, system="word " * round(system_tokens / 0.91))
        self.workspace = Workspace(DshHost(home), settings)
        self.history: list[str] = []  # the text of each recorded message so far
        self.texts: dict[object, str] = {}  # by item
        self.cached: list[object] = []
        self.bills: list[Usage] = []
        self.recalls = 0

    def before_step(self) -> str:
        """Let autopilot act. Returns the text of the context."""
        for event in self.log.events[self.log.written :]:
            event["time"] = int(time.time() * 1000)
        self.log.write()
        self.session = session = self.workspace.by_id(self.log.id)
        threshold, _ = session.policy.limits(session.log)
        if session.measure.total(session.view) >= threshold:
            sys.exit("this session reaches the host's own compaction, which is not modelled")
        if self.workspace.settings.autopilot:
            autopilot.cut_if_due(session, threshold, host_due=False)
        new = [item for item in session.view.shown if item.key not in self.texts]
        self.texts.update(zip((i.key for i in new), map(written, content.messages(session.log, new)), strict=True))
        return "\n".join(self.texts[item.key] for item in session.view.shown)

    def request(self, lost: bool) -> dict[str, int]:
        view, measure = self.session.view, Measure(self.session.log)
        keys = [view.offers_recall, *(item.key for item in view.shown)]
        sizes = [measure.tools(view), *measure.each(view.shown)]
        hit = 0 if lost else sum(sizes[: sum(takewhile(bool, map(eq, keys, self.cached)))])
        self.cached = keys
        self.bills.append(Usage(input_tokens=sum(sizes) - hit, cache_read_tokens=hit))
        return {"inputTokens": sum(sizes) - hit, "cacheReadTokens": hit}

    def look_up(self, wanted: set[str], context: str, lose: random.Random, loss: float) -> None:
        """One request with a call for each original message that it takes."""
        missing, pages = {each for each in wanted if each not in context}, []
        for text in reversed(self.history) if missing else ():
            while found := sorted(each for each in missing if each in text):
                start = text.index(found[0]) // PAGE_CHARS * PAGE_CHARS
                pages.append(text[start : start + PAGE_CHARS + EDITED_CHARS])
                missing = {each for each in missing - {found[0]} if each not in pages[-1]}
        if pages:
            calls = [(f"recall{len(self.log.events)}-{n}", recall_tool.NAME, {"query": "x"}) for n in range(len(pages))]
            self.log.assistant(calls=calls, usage=self.request(lose.random() < loss))
            for (name, _, _), page in zip(calls, pages, strict=True):
                self.log.result(name, page)
            self.log.next_step()
            self.recalls += len(pages)
            self.before_step()


def replay(path: Path, threshold: str | None, loss: float, seed: int, system_tokens: int, facts) -> dict[str, float]:
    """`facts(context, seq)` is the share kept of those stated before that seq, or None."""
    source = Log(path)
    recorded = [pair for pair in zip(source.nodes.values(), source.messages(source.nodes), strict=True) if pair[0].turn]
    answers = [node.seq for node, _ in recorded if node.role == "assistant" and not node.empty]
    lose = random.Random(seed)
    lost, sampled, kept = set(lose.sample(answers, round(loss * len(answers)))), set(answers[::FACTS_EVERY]), []
    settings = Settings(autopilot=True, autopilot_threshold=threshold) if threshold else Settings()
    with tempfile.TemporaryDirectory() as home, closing((run := Replay(Path(home), settings, system_tokens)).workspace):
        for _, turn in groupby(recorded, key=lambda pair: pair[0].turn):
            run.log.start_turn()
            for node, message in turn:
                if node.role == "user":
                    run.log.user(message.text)
                elif node.role == "tool":
                    run.log.result(message.tool_call_id, message.text, error=message.is_error)
                elif node.seq in answers:
                    run.log.next_step()
                    context = run.before_step()
                    if node.seq in sampled and (share := facts(context, node.seq)) is not None:
                        kept.append(share)
                    run.look_up(needs(message), context, lose, loss)
                    run.log.assistant(
                        message.text,
                        reasoning="".join(block.text for block in message.content if block.type == "reasoning"),
                        calls=[(b.id, b.name, json.loads(b.arguments)) for b in message.content if b.name],
                        usage=run.request(node.seq in lost),
                    )
                run.history.append(written(message))
            run.log.end_turn()
        cuts = len(run.session.edits)
    return {
        "yuan": sum(Prices().cost("deepseek-official", "deepseek-flash", bill, PEAK).cny for bill in run.bills),
        "requests": len(run.bills),
        "size": mean(bill.total_input for bill in run.bills),
        "cuts": cuts,
        "recalls": run.recalls,
        "facts": mean(kept or [nan]),
        "last": (kept or [nan])[-1],
    }


def fact_keeper(path: Path, tools: str, probes_file: str):
    sys.path.insert(0, tools)
    probes = importlib.import_module("probes")
    marked = json.loads(Path(probes_file).read_text())
    probed = probes.Probed(path, marked)
    facts = [(each["seq"], p) for each, (p, _) in zip(marked[path.parent.name]["facts"], probed.facts, strict=True)]

    def share(context: str, seq: int) -> float | None:
        stated = [phrases for at, phrases in facts if at < seq]
        lines = context.splitlines()
        plain = list(map(probes.plain, lines))

        def held(phrases: list[str]) -> bool:
            near = (line for line, bare in zip(lines, plain, strict=True) if phrases[0] in bare)
            return probes.states("\n".join(near), phrases)

        return mean(map(held, stated)) if stated else None

    return share


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--probes", nargs=2, metavar=("TOOLS", "PROBES"))
    parser.add_argument("--thresholds", nargs="+", default=["auto", "64k", "128k"])
    parser.add_argument("--seed", type=int, default=0, help="picks the lost requests")
    parser.add_argument("--system-tokens", type=int, default=8_000, help="of the host's prompt and tools")
    args = parser.parse_args()
    for path in args.logs:
        facts = fact_keeper(path, *args.probes) if args.probes else lambda context, seq: None
        for loss in (0, LOST):
            print(f"{path.parent.name}, {'lossy' if loss else 'perfect'} cache")
            stock = replay(path, None, loss, args.seed, args.system_tokens, facts)
            for name in [None, *args.thresholds]:
                run = replay(path, name, loss, args.seed, args.system_tokens, facts) if name else stock
                print(
                    f"  {name or 'stock':6} ¥{run['yuan']:6.2f} {run['yuan'] / stock['yuan']:5.0%}, "
                    f"{run['requests']} requests of {run['size']:7,.0f} tokens, {run['cuts']:2} cuts, "
                    f"{run['recalls']:3} recalls, facts {run['facts']:.2f} ({run['last']:.2f} at the end)",
                    flush=True,
                )


if __name__ == "__main__":
    main()
