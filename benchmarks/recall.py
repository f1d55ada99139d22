"""Measures ranked recall beside plain BM25: what it finds, and how long it takes.

    python benchmarks/recall.py locomo TOOLS ZIP          TOOLS is the folder of the yardsticks locomo.py and probes.py
    python benchmarks/recall.py probes TOOLS PROBES.json LOG...
    python benchmarks/recall.py chinese SQUAD.json...     CMRC 2018, from ymcui/cmrc2018 (CC BY-SA 4.0)
    python benchmarks/recall.py time LOG
    python benchmarks/recall.py delay LOG                 how long another call waits during the first query
    python benchmarks/recall.py story SQUAD.json...       the time on a log made of those paragraphs, three times over

Plain BM25 is FTS5 over whole messages, with no stems; Chinese is cut into pairs of characters.
"""

import io
import json
import re
import sqlite3
import statistics
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from importlib import import_module
from itertools import pairwise
from pathlib import Path

from dsh_shears.bridge.rpc import Caller, Peer
from dsh_shears.conversation.tokens import message_tokens
from dsh_shears.dsh.host import DshHost
from dsh_shears.reports.ranked import readable
from dsh_shears.reports.recall import passages
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings
from dsh_shears.text.cjk import HAN
from dsh_shears.view import content

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.logs import LogBuilder

SCRATCH = tempfile.TemporaryDirectory()
HOME = Path(SCRATCH.name)
WORKSPACE = Workspace(DshHost(HOME), Settings())


def messages(session):
    items = readable(session)
    return dict(zip(items, content.messages(session.log, list(items.values())), strict=True))


def plain_tokens(text):
    pairs = (a + b for run in re.findall(f"[{HAN}]+", text) for a, b in pairwise(run))
    return [*re.findall("[a-z0-9]+", text.lower()), *pairs]


def searches(log):
    """Ours and the plain one. Each gives ten seqs for a query, best first."""
    session, db = WORKSPACE.open(str(log)), sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(text)")
    rows = ((seq, " ".join(plain_tokens(message.text))) for seq, message in messages(session).items())
    db.executemany("INSERT INTO t(rowid, text) VALUES (?, ?)", rows)

    def plain(query):
        match = " OR ".join(f'"{token}"' for token in plain_tokens(query)) or '""'
        return [seq for (seq,) in db.execute("SELECT rowid FROM t(?) ORDER BY rank LIMIT 10", (match,))]

    return (lambda query: [hit.seq for hit in passages(session, query, limit=10)]), plain


def show(name, scores):
    ours, plain = map(statistics.mean, zip(*scores, strict=True))
    print(f"{name}: {ours:.3f}, plain BM25 {plain:.3f}, of {len(scores)}")


def yardstick(tools, name):
    sys.path.insert(0, tools)
    return import_module(name)


def locomo(tools, archive):
    tool = yardstick(tools, "locomo")
    conversations = list(tool.conversations(archive))
    for label, part in ("first five, tuned on", conversations[:5]), ("other five", conversations[5:]):
        scores = []
        for name, data in part:
            log, where = tool.write_log(name, data, HOME)
            both = searches(log)
            scores += [
                [tool.found(q, where, each(q["question"])) for each in both] for q in tool.questions(data, where)
            ]
        show(label, scores)


def probes(tools, labels, *logs):
    for log in logs:
        probed = yardstick(tools, "probes").Probed(log, json.loads(Path(labels).read_bytes()))
        show(Path(log).parent.name, list(zip(*map(probed.found, searches(log)), strict=True)))


def paragraphs(file):
    return [each for article in json.loads(Path(file).read_bytes())["data"] for each in article["paragraphs"]]


def story(*files):
    log = LogBuilder(HOME)
    for text in [paragraph["context"] for file in files for paragraph in paragraphs(file)] * 3:
        log.turn(text[:40], text[40:])
        log.write()
    timing(str(log.path))


def chinese(*files):
    """Each sentence is a message. Found: the one that holds the answer is among the first three hits."""
    for file in map(Path, files):
        log, asked = LogBuilder(HOME, f"session-{file.stem}"), []
        for paragraph in paragraphs(file):
            log.start_turn()
            seqs = []  # by character
            for sentence in re.findall("[^。]+。*|。+", paragraph["context"]):
                seqs += [log.assistant(sentence)] * len(sentence)
            log.end_turn()
            asked += [(each["question"], seqs[each["answers"][0]["answer_start"]]) for each in paragraph["qas"][:2]]
        both = searches(log.write())
        show(file.name, [[seq in search(question)[:3] for search in both] for question, seq in asked if question])


def timing(log):
    """The queries are the starts of the session's own prompts and answers, with a mark added so that none is exact."""
    found = messages(WORKSPACE.open(log)).values()
    talk = [message.text for message in found if message.role != "tool" and len(message.text) > 60]
    queries = [text[: 60 if text.isascii() else 20] + "?x" for text in talk[:: max(1, len(talk) // 50)]]
    session, holds, since = WORKSPACE.open(log), [], time.process_time()

    @contextmanager
    def unlocked():
        nonlocal since
        holds.append(time.process_time() - since)
        yield
        since = time.process_time()

    times = []
    for query in queries:
        start = since = time.process_time()
        passages(session, query, limit=50, unlocked=unlocked)
        times.append(time.process_time() - start)
    later = sorted(1000 * each for each in times[1:])
    print(f"{sum(map(message_tokens, found)):,} tokens; in CPU time, the first query takes {times[0]:.2f} s")
    print(f"later ones: median {statistics.median(later):.0f} ms, slowest of {len(later)} {later[-1]:.0f} ms")
    print(f"longest hold of the engine's lock: {1000 * max(holds):.0f} ms")


def delay(log):
    """The other call checks a session's log and edits, as the engine does before a request."""
    session, peer = WORKSPACE.open(log), Peer(io.BytesIO(), print, print)

    def search():
        with peer._lock:
            passages(session, "why did it fail", limit=50, unlocked=Caller(peer, 1).unlocked)

    searching, waits = threading.Thread(target=search), []
    searching.start()
    while searching.is_alive():
        start = time.perf_counter()
        with peer._lock:
            session.refresh()
        waits.append(1000 * (time.perf_counter() - start))
        time.sleep(0.01)
    print(f"{len(waits)} calls: median {statistics.median(waits):.1f} ms, slowest {max(waits):.0f} ms")


if __name__ == "__main__":
    COMMANDS = {"locomo": locomo, "probes": probes, "chinese": chinese, "time": timing, "delay": delay, "story": story}
    COMMANDS[sys.argv[1]](*sys.argv[2:])
