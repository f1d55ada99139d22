"""Time every command and route on logs of different sizes: python benchmarks/scale.py LOG...

Commands are whole processes (median of 3). Routes go through the real host to an engine that has the log open, and are
timed the first time, before any result is cached. Edits are dry runs. With --edits N, the first log gets N real edits
beforehand. With --churn N, the engine's memory is read as N sessions are opened in turn (Linux only).
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from dsh_shears.dsh.host import DshHost
from dsh_shears.edits.drop import DropRequest
from dsh_shears.edits.omit import OmitRequest
from dsh_shears.edits.rewrite import RewriteRequest
from dsh_shears.edits.undo import UndoRequest
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session.editing import perform
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings
from dsh_shears.view.lookup import message_of_turn

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.cli import COMMAND
from support.hosts import launch
from support.logs import LogBuilder
from support.model import Model

COMMANDS = """turns | context | show --turn {old} | search zzzqqq | history | topics | suggest | pins | digest
| compare --a {old} --b {new} | drop --from {new} --dry | rewrite --turn {new} --text x --dry | omit --from {new} --dry
| shrink --dry | trim --dry | trim --fit 50k --dry | pin --text x --dry | timeline | replace the THE --dry"""
GETS = """overview | trim/status | steps?turn={new} | request | history | topics | suggestions | pins/list
| search?query=zzzqqq | compare/answers | compare/run?a={old}&b={new} | edits/list | timeline"""


def seconds(action, *args, **options) -> float:
    started = time.perf_counter()
    action(*args, **options)
    return time.perf_counter() - started


def make_edits(session, count: int) -> None:
    rng = random.Random(0)
    while len(session.edits) < count:
        turn = rng.choice([t for t in list(session.log.turns)[:-3] if t not in session.view.covering])
        with suppress(ShearsError):
            if rng.random() < 0.4:
                perform(
                    session,
                    RewriteRequest(message_id=message_of_turn(session.view, turn).id, text=f"Version {rng.random()}"),
                )
                continue
            perform(session, (DropRequest if rng.random() < 0.5 else OmitRequest)(first=turn))
            if rng.random() < 0.95:
                perform(session, UndoRequest())


def measure(log: Path, edits: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch, Model() as model:
        home = Path(scratch, "dsh")
        with closing(Workspace(DshHost(home), Settings())) as workspace:
            session = workspace.open(str(log))
            make_edits(session, edits)
        name, turns = session.id, {"old": 2, "new": len(session.log.turns) - 1}
        (folder := home / "sessions" / "--benchmark--" / name).mkdir(parents=True)
        times = {"MB": log.stat().st_size / 1e6, "events": session.log.last_seq + 1}
        times["thousand live tokens"] = session.measure.total(session.view) / 1000
        env = os.environ | {"DSH_HOME": str(home)}
        with launch(home, model, start=False) as host:
            shutil.copy(log, folder / "session.v4.jsonl.zstd")
            for line in COMMANDS.split("|"):
                command, *rest = line.format(**turns).split()
                run = [COMMAND, command, name, *rest]
                runs = [seconds(subprocess.run, run, env=env, check=True, stdout=subprocess.DEVNULL) for _ in range(3)]
                times[f"shears {line.strip()}"] = statistics.median(runs)

            def route(path: str, body: dict | None = None) -> None:
                url = f"/api/shears/{path.format(**turns)}"
                query = f"{'&' if '?' in path else '?'}sessionId={name}"
                response = host.post(url, {"sessionId": name, **body}) if body else host.get(url + query)
                assert response.status == 200, response.body

            host.get("/api/shears/edits/status")
            times["GET state, reading the log"] = seconds(route, "state")
            for path in ("state", *GETS.replace("|", " ").split()):
                times[f"GET {path}"] = seconds(route, path)
            span = {"from": turns["new"]}
            choices = {"choices": [{"key": f"t{turns['new']}", "action": "summarize"}]}
            posts = {"drop": span, "omit": span, "shrink": {"seqs": None}, "trim/run": {"mode": "normal"}}
            for path, body in posts.items():
                times[f"POST {path}"] = seconds(route, path, {**body, "dry": True})
            times["POST preview/quote"] = seconds(route, "preview/quote", choices)
    return times


def churn(count: int) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Model() as model,
        launch(Path(scratch, "dsh"), model, start=False) as host,
    ):
        for number in range(1, count + 1):
            log = LogBuilder(host.home, f"session-{number}")
            for turn in range(100):
                log.turn(f"Question {turn}", tools=[("read", {"file_path": "a.py"}, f"line {number}\n" * 1_000)])
            log.write()
            for path in ("overview", "trim/status"):
                assert host.get(f"/api/shears/{path}", sessionId=log.id).status == 200
            if number % (count // 5) == 0:
                pid = Path(f"/proc/{host.process.pid}/task/{host.process.pid}/children").read_text().split()[0]
                pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
                print(f"after {number} sessions: engine {pages * os.sysconf('SC_PAGE_SIZE') >> 20} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path)
    parser.add_argument("--edits", type=int, default=0)
    parser.add_argument("--churn", type=int, default=0)
    args = parser.parse_args()
    columns = [measure(log, args.edits * (not index)) for index, log in enumerate(args.logs)]
    for row in columns[0] if columns else ():
        print(f"{row:46}", *(f"{column[row]:11.3f}" for column in columns))
    if args.churn:
        churn(args.churn)


if __name__ == "__main__":
    main()
