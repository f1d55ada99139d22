"""The self-contained package's cold start and speed, beside this Python installation: python benchmarks/packaged.py DIR

DIR is where release/build.py wrote the Linux package. A cold start is from the start of the host's process
to the reply to a first edit, in a session from an earlier run. The very first also copies the runtime.
"""

import argparse
import resource
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from dsh_shears.install.install import install
from dsh_shears.install.profile import add_bundle

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.hosts import chat, launch
from support.model import Model


def cold_start(host, session):
    """Seconds from the start of the host's process: until it serves, and until the edit has been made."""
    started = time.perf_counter()
    with host:
        serving = time.perf_counter()
        assert host.command(session, "/drop 1")["kind"] == "success"
        edited = time.perf_counter()
        host.command(session, "/undo")
    return serving - started, edited - started


def cpu_seconds(command, home):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env={"DSH_HOME": str(home)}, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report(label, runs):
    serving, edited = (statistics.median(column) for column in zip(*runs, strict=True))
    print(f"{label:28} host serves at {serving:.2f} s, first edit done at {edited:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", type=Path)
    parser.add_argument("--log", type=Path, help="a large session's log to time the commands on")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Model() as model:
        home, package = Path(scratch, "home"), Path(scratch, "package")
        with tarfile.open(next(args.packages.glob("dsh-shears-linux-x64-*.tgz"))) as tar:
            tar.extractall(scratch, filter="tar")
        with launch(home, model, plugin=False, start=False) as host:
            session = chat(host, *(f"Question {turn}" for turn in range(20)))

        install(home, "web")
        report("Python package", [cold_start(host, session) for _ in range(args.runs)])
        add_bundle(host.profile, package)
        loaded = host.profile / "node_modules" / "dsh-shears"
        shutil.copytree(package, loaded, dirs_exist_ok=True)  # for the executable bits
        first = []
        for _ in range(args.runs):
            shutil.rmtree(home / "shears-engine", ignore_errors=True)
            first.append(cold_start(host, session))
        report("self-contained, first start", first)
        report("self-contained, later", [cold_start(host, session) for _ in range(args.runs)])

        commands = [[sys.executable, "-I", "-m", "dsh_shears.cli"], [loaded / "shears"]]
        for words in (["context", args.log or session], ["digest", args.log or session]):
            pairs = [[cpu_seconds([*command, *words], home) for command in commands] for _ in range(args.runs)]
            python, packaged = (statistics.median(column) * 1000 for column in zip(*pairs, strict=True))
            print(
                f"shears {words[0]:21} {python:.0f} ms of CPU from the Python package, {packaged:.0f} ms self-contained"
            )


if __name__ == "__main__":
    main()
