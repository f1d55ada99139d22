"""Handles on a running host for the fault tests: its engine, its settings, its disk and a probe plugin."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses signals, /proc and prlimit")
PROBE = Path(__file__).with_name("probe.js").read_text(encoding="utf-8")
TITLES = {
    "targetWords": 5,
    "targetCjkCharacters": 10,
    "maxInputBytes": 4096,
    "maxOutputTokens": 64,
    "timeoutMs": 60_000,
}


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def failure_of(chat):
    """Prompt a session whose request must fail unsent. Returns what the user is told."""
    sent = len(chat.model.seen(session=chat.id))
    end = chat.host.prompt(chat.id, "Are you there?")
    assert end.kind == "error" and len(chat.model.seen(session=chat.id)) == sent
    return end.reason["error"]["message"]


def status(host):
    return host.get("/api/shears/edits/status")


def probe(host, action, **arguments):
    response = host.post("/api/probe", {"action": action, **arguments})
    assert response.status == 200, response.body
    return response.json


def patch(host, **row):
    """The text is never the same twice: the host ignores the one its watcher last read, even after a form's save."""
    text = f"# {time.monotonic_ns()}\n" + yaml.safe_dump([{"id": "shears", **row}])
    (host.profile / "cordis.patch.yml").write_text(text, encoding="utf-8")


def reload_plugin(host):
    patch(host, disabled=True)
    until(lambda: status(host).status == 404)
    patch(host, config={})
    until(lambda: status(host).status != 404)


@contextmanager
def full_disk(pid, size):
    """No file of that process can be written past `size` bytes."""
    import resource

    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)


class Rig:
    """Puts `rigged.py` in the interpreter's place, in a host that has not started yet, and becomes `host.rig`."""

    def __init__(self, host):
        self.host, self.folder = host, host.home.parent / "rig"
        host.rig = self
        self.folder.mkdir()
        self.script = shutil.copy(Path(__file__).with_name("rigged.py"), self.folder)
        self.python = self.folder / "python"
        self.python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -X utf8 "{self.script}" "$@"\n')
        self.python.chmod(0o700)
        record = host.profile / "node_modules" / "dsh-shears" / "engine.json"
        record.write_text(json.dumps(json.loads(record.read_text()) | {"python": str(self.python)}))

    @property
    def pid(self):
        status(self.host)
        return int((self.folder / f"pid-{self.host.process.pid}").read_text())

    def arm(self, stage, victim="self"):
        (self.folder / "fault").write_text(f"{stage} {victim}")

    @property
    def fired(self):
        return not (self.folder / "fault").exists()

    def cli(self, *args):
        return subprocess.run([self.python, *map(str, args)], capture_output=True, timeout=120)

    @contextmanager
    def down(self, how="broken"):
        """The engine is killed, and its interpreter is `broken` or `missing`."""
        pid = self.pid
        if how == "missing":
            self.python.rename(self.folder / "down")
        else:
            (self.folder / "down").touch()
        os.kill(pid, signal.SIGKILL)
        until(lambda: not Path(f"/proc/{pid}").exists())
        try:
            yield
        finally:
            if how == "missing":
                (self.folder / "down").rename(self.python)
            else:
                (self.folder / "down").unlink()

    @contextmanager
    def constant(self, name, value):
        """Run an engine in which a constant, such as `dsh_shears.store.store.LOCK_WAIT`, has another value."""
        with self.down():
            (self.folder / "constants").write_text(json.dumps({name: value}))
        try:
            yield
        finally:
            with self.down():
                (self.folder / "constants").unlink()


HOST_OPTIONS = {
    "lean": True,
    "probes": {"probe": PROBE},
    "prepare": Rig if sys.platform == "linux" else None,
    "models": {"another": 200_000, "small": 32_000},
    "env": {"OPENAI_API_KEY": "x", "GITHUB_TOKEN": "x", "AWS_SECRET_ACCESS_KEY": "x"},  # to be kept from the engine
    "patches": [  # a session that has no title of the user's is named anew from all its prompts
        {"id": "session-title-llm", "disabled": True},
        {"insert": [{"id": "titles", "name": "@deepseek-ai/dsh-session-title-all-prompts-llm", "config": TITLES}]},
    ],
}
