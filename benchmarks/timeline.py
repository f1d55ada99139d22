"""The speed of the timeline and of `shears usage`, each beside a plain reader that only sums the usage.

    python benchmarks/timeline.py                      # 2,000 made-up requests, with 40 edits and 8 compactions
    python benchmarks/timeline.py --usage              # `shears usage` on 1,000 made-up sessions of 50 requests
    python benchmarks/timeline.py --usage --log LOG    # or on 1,000 copies of that log, each under its own id

The plain reader parses every line with the standard library. Its sums must equal ours. Needs a POSIX system.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import msgspec
import zstandard

from dsh_shears.dsh.host import DshHost
from dsh_shears.edits.drop import DropRequest
from dsh_shears.edits.undo import UndoRequest
from dsh_shears.reports.timeline import timeline
from dsh_shears.session.editing import perform
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.billing import BilledLog, tool, used
from support.cli import COMMAND

STEPS, EDIT_EVERY, COMPACT_EVERY = 5, 10, 50  # the requests of a turn; turns
MISSES = 0.2  # the share of requests that the provider's cache loses
ORDINARY = 50  # requests
RUNS = 5


def plain_sum(paths: list[Path]) -> int:
    """The uncached input tokens of the logs."""
    total = 0
    for path in paths:
        with path.open("rb") as file:
            lines = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True).read().splitlines()
        for event in map(json.loads, lines):
            if event["type"] in ("assistant/message", "compaction/summary"):
                usage = event["data"].get("usage", {})
                total += usage.get("inputTokens", 0) + usage.get("cacheWriteTokens", 0)
    return total


def write_session(home: Path, requests: int) -> Path:
    rng, log, size = random.Random(0), BilledLog(home), 8_000
    source = Path(argparse.__file__).read_text(encoding="utf-8")

    def prose(chars: int) -> str:
        return source[(start := rng.randrange(len(source) - chars)) : start + chars]

    with closing(Workspace(DshHost(home), Settings())) as workspace:
        for turn in range(1, requests // STEPS + 1):
            log.start_turn()
            log.user(prose(200))
            if turn % COMPACT_EVERY == 1:
                log.request(tools=[tool(f"tool{number}", prose(1000)) for number in range(30)])
            for step in range(STEPS):
                cached = 0 if rng.random() < MISSES or (step == 0 and turn % EDIT_EVERY == 1) else size
                size += 1_500
                call = (f"call{len(log.events)}", "read", {"file_path": f"part{rng.randrange(200)}.py"})
                log.assistant(prose(200), reasoning=prose(1500), calls=[call], usage=used(size - cached, cached, 400))
                log.result(call[0], prose(3500))
                log.next_step()
            log.end_turn()
            if turn % COMPACT_EVERY == 0:
                log.compact(log.surface[1], log.surface[-45], prose(6000), usage=used(500, size, 1500))
                size = 40_000
            log.write()
            if turn % EDIT_EVERY == 0:
                undoing = turn % (4 * EDIT_EVERY) == 0 and turn % COMPACT_EVERY
                perform(workspace.by_id(log.id), UndoRequest() if undoing else DropRequest(first=turn - 1))
    return log.path


def timed(action):
    started = time.process_time()
    result = action()
    return time.process_time() - started, result


def measure_timeline(home: Path, requests: int) -> None:
    path = write_session(home, requests)

    def once() -> tuple[float, ...]:
        with closing(Workspace(DshHost(home), Settings())) as workspace:
            opening, session = timed(lambda: workspace.open(str(path)))
            first, _ = timed(lambda: msgspec.json.encode(timeline(session)))
            again, _ = timed(lambda: msgspec.json.encode(timeline(session)))
            plain, total = timed(lambda: plain_sum([path]))
            assert timeline(session).totals.uncached == total
        return opening, first, again, plain

    opening, first, again, plain = (
        sorted(each)[RUNS // 2] for each in zip(*(once() for _ in range(RUNS)), strict=True)
    )
    print(f"{requests:,} requests, {path.stat().st_size / 1e6:.1f} MB; CPU seconds, median of {RUNS}")
    print(f"opening the log {opening:.3f}, timeline {first:.3f}, again {again:.3f}; plain reader {plain:.3f}")


def measure_usage(home: Path, log: Path, sessions: int) -> None:
    first_frame = zstandard.ZstdDecompressor().decompressobj()
    header, _, more = first_frame.decompress(log.read_bytes()).partition(b"\n")
    paths = [home / "sessions" / "--project--" / f"session-{number}" / log.name for number in range(sessions)]
    for path in paths:
        path.parent.mkdir(parents=True)
        own = msgspec.json.encode(json.loads(header) | {"id": path.parent.name})
        path.write_bytes(zstandard.compress(own + b"\n" + more) + first_frame.unused_data)
    before = os.times()
    done = subprocess.run(
        [COMMAND, "usage", "--json"], env=os.environ | {"DSH_HOME": str(home)}, capture_output=True, check=True
    )
    after = os.times()
    totals = json.loads(done.stdout)["totals"]
    plain, total = timed(lambda: plain_sum(paths))
    assert totals["uncached"] == total
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{sessions:,} sessions of {totals['calls'] // sessions:,} requests and {log.stat().st_size / 1e3:,.0f} kB")
    print(f"shears usage {after.elapsed - before.elapsed:.2f} s wall, {cpu:.2f} s CPU; plain reader {plain:.2f} s CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--usage", action="store_true")
    parser.add_argument("--log", type=Path)
    parser.add_argument("--sessions", type=int, default=1000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        if args.usage:
            measure_usage(Path(home), args.log or write_session(Path(home, "sample"), ORDINARY), args.sessions)
        else:
            measure_timeline(Path(home), args.requests)


if __name__ == "__main__":
    main()
