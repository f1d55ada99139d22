"""The engine's time for a request while many edited sessions take turns: python benchmarks/subagents.py

Each session has a drop and a pin. In each round every session gets one more step in its log, and the engine then
answers the bridge's call for that request. The time is the engine's CPU time: it leaves out the host and the pipe.
"""

import argparse
import resource
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from dsh_shears.dsh.host import DshHost
from dsh_shears.edits.drop import DropRequest
from dsh_shears.edits.pin import PinRequest
from dsh_shears.server.request_hooks import RequestHooks
from dsh_shears.session.editing import perform
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.logs import LogBuilder


def step(log: LogBuilder) -> None:
    log.turn("Go on.", "Done.", tools=[("read", {"file_path": "a.py"}, f"line {len(log.events)}\n" * 300)])
    log.write()
    log.events = [None] * log.written  # so that the peak memory is the engine's


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=30)
    parser.add_argument("--messages", type=int, default=2_000)
    parser.add_argument("--rounds", type=int, default=20)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, closing(Workspace(DshHost(Path(home)), Settings())) as workspace:
        logs = [LogBuilder(Path(home), f"agent-{number}", origin="subagent") for number in range(args.sessions)]
        for log in logs:
            for _ in range(args.messages // 4):
                step(log)
            for request in DropRequest(first=2), PinRequest(text="A rule."):
                perform(workspace.by_id(log.id), request)
        requests, tags, times = RequestHooks(), {}, []
        for _ in range(args.rounds + 1):
            for log in logs:
                step(log)
                started = time.process_time()
                tags[log.id] = requests.before_call(workspace.by_id(log.id), None, tags.get(log.id))["tag"]
                times.append(1000 * (time.process_time() - started))
        counted = sum(workspace.by_id(log.id).log.memory for log in logs)
    times = times[args.sessions :]  # the first request after an edit works the overlay out
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    print(
        f"{args.sessions} sessions of {args.messages:,} messages: median {statistics.median(times):.2f} ms, "
        f"p95 {statistics.quantiles(times, n=20)[-1]:.2f} ms; {counted >> 20} MiB counted, process peak {peak} MiB"
    )


if __name__ == "__main__":
    main()
