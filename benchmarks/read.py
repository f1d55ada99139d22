"""Whole-process time and memory of `shears turns`, beside another reader. Needs a POSIX system.

    python benchmarks/read.py LOG "node reader.mjs"      # the log's path is added to the command
    python benchmarks/read.py LOG --sessions 1000        # `shears sessions` on that many links to the log

Runs alternate, and each starts with an empty home. benchmarks/big_log.py writes a log to use.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHEARS = str(Path(sys.executable).with_name("shears"))


def run(command: list[str], log: Path, sessions: int, bytecode: str) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak MiB."""
    with tempfile.TemporaryDirectory() as home:
        for number in range(sessions):
            folder = Path(home, "sessions", "--project--", f"session-{number}")
            folder.mkdir(parents=True)
            (folder / log.name).symlink_to(log.resolve())
        env = os.environ | {"DSH_HOME": home, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}
        started = time.perf_counter()
        process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
    if status:
        sys.exit(f"{shlex.join(command)} failed")
    return wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("baseline", nargs="?", type=shlex.split)
    parser.add_argument("--sessions", type=int, default=0)
    parser.add_argument("--runs", type=int, default=11)
    args = parser.parse_args()
    commands = {"shears": [SHEARS, "sessions"] if args.sessions else [SHEARS, "turns", str(args.log)]}
    if args.baseline:
        commands["baseline"] = [*args.baseline, str(args.log)]
    with tempfile.TemporaryDirectory() as bytecode:  # the first round compiles, as an install does, and is not counted
        rounds = [[run(c, args.log, args.sessions, bytecode) for c in commands.values()] for _ in range(args.runs + 1)]
    medians = [list(map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds[1:], strict=True)]
    print(f"{args.log.stat().st_size / 1e6:.1f} MB, median of {args.runs} runs")
    for name, (wall, cpu, memory) in zip(commands, medians, strict=True):
        print(f"{name:9} {wall:6.3f} s wall {cpu:6.3f} s CPU {memory:6.1f} MiB")
    if args.baseline:
        wall, cpu, memory = (theirs / ours for ours, theirs in zip(*medians, strict=True))
        print(f"{'ratio':9} {wall:6.2f} x wall {cpu:6.2f} x CPU {memory:6.2f} x")


if __name__ == "__main__":
    main()
