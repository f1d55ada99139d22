"""`cli(...)` runs a command line in this process. `log` is a session of six turns, the fourth and fifth asked twice."""

import json
import sys
from typing import NamedTuple

import pytest
from support.logs import LogBuilder

from dsh_shears.cli.main import run


class Done(NamedTuple):
    code: int
    out: str
    err: str


class Cli:
    def __init__(self, capsys, monkeypatch):
        self.capsys, self.monkeypatch = capsys, monkeypatch

    def run(self, *args):
        return Done(run([str(arg) for arg in args]), *self.capsys.readouterr())

    def __call__(self, *args):
        done = self.run(*args)
        assert done.code == 0, done.err
        return done.out

    def json(self, *args):
        return json.loads(self(*args, "--json"))

    def error(self, *args, code=1):
        done = self.run(*args)
        assert (done.code, done.out, done.err.count("\n")) == (code, "", 1), done
        return done.err

    def states(self):
        return [row["state"] for row in self.json("turns", "latest")]

    def on_terminal(self, *, colour):
        self.monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        self.monkeypatch.setenv("NO_COLOR", "" if colour else "1")


@pytest.fixture
def cli(capsys, monkeypatch):
    for name in ("VISUAL", "EDITOR", "SHEARS_DEBUG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    return Cli(capsys, monkeypatch)


@pytest.fixture
def log(home):
    log = LogBuilder(home, "session-0a1b2c3d-0000-4000-8000-000000000000")
    source = "".join(f"def charge_{n}(invoice):\n    return invoice.total * {n}\n" for n in range(900))
    log.turn(
        "Never change the public API. Read billing.py", "Read.", tools=[("read", {"file_path": "billing.py"}, source)]
    )
    log.turn("Read ledger.py", "It has a Rounding bug.", tools=[("read", {"file_path": "ledger.py"}, source)])
    log.turn("Explain it", "The total is rounded twice. " * 40)
    log.turn(
        "写一段雨夜的开场",
        "雨下了一整夜。林晚推开客栈的门，灯笼在风里摇晃，掌柜什么也没有说。\n\n夜深了。\n\nOnly left.",
    )
    log.turn("写一段雨夜的开场", "雪下了一整夜。林晚推开酒馆的门，灯笼在风里摇晃，掌柜什么也没有说。\n\n夜深了。")
    log.turn("Thanks", "Welcome.")
    log.title("Billing 计费")
    log.write()
    return log
