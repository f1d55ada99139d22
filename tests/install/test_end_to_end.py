"""What a new user does, through the `shears` command alone.

SHEARS_INSTALLED lists other installations' commands, as PATH lists folders. CI names a wheel's and a git install's.
Each is put through the first test, and the demo runs once from the first and once from the last.
"""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.cli import COMMAND, Shears
from support.hosts import chat

from dsh_shears.demo.samples import NAMES, sample

linux = pytest.mark.skipif(sys.platform != "linux", reason="looks for processes in /proc")
COMMANDS = os.environ.get("SHEARS_INSTALLED", COMMAND).split(os.pathsep)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: Path(command).parent.name)
def test_install_edit_and_uninstall_on_a_home_that_no_host_has_used(home, make_host, model, command):
    shears = Shears(home, command)
    assert "Installed in profile web" in shears("install").stdout
    host = make_host(plugin=False, lean=True)
    session = chat(host, "apple", "banana", "cherry", "date")
    shears("drop", session, "--from", 1)
    shears("omit", session, "--from", 3)
    host.prompt(session, "elder")
    assert re.findall("apple|banana|cherry", model.last.text) == ["banana"]
    assert {found["check"] for found in shears.json("doctor") if found["status"] != "ok"} == {"log-upload"}

    report = shears("uninstall").stdout
    assert "Lapse: drops (1)." in report
    assert "Stay:  checkpoints (1)" in report
    host.restart()
    host.prompt(session, "fig")
    assert re.findall("apple|banana|cherry", model.last.text) == ["apple", "banana"]

    shears("install")
    host.restart()
    host.prompt(session, "grape")
    assert re.findall("apple|banana|cherry", model.last.text) == ["banana"]


def test_the_demo_asks_for_a_key_before_it_starts_anything(shears):
    done = shears("demo", "--no-open", "--use-key", check=False)
    assert done.returncode == 1
    assert "DEEPSEEK_API_KEY is not set" in done.stderr


@contextmanager
def demo(shears, scratch, *flags, **env):
    command = [shears, "demo", "--no-open", *flags]
    env = os.environ | {"TMPDIR": str(scratch)} | env
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            printed = ""
            while "Ctrl+C" not in printed:
                line = process.stdout.readline()
                assert line, printed
                printed += line
            yield process, printed
        finally:
            process.terminate()


def running_in(folder):
    """The processes whose environment names this folder, as that of everything the demo starts does."""

    def mentions(environ):
        try:
            return bytes(folder) in environ.read_bytes()
        except OSError:
            return False

    return [environ.parent.name for environ in Path("/proc").glob("[0-9]*/environ") if mentions(environ)]


@linux
def test_the_demo_serves_the_samples_and_ctrl_c_leaves_nothing(tmp_path, home, open_page):
    with demo(COMMANDS[0], tmp_path) as (process, printed):
        assert "scripted" in printed
        sessions = Shears(re.search(r"DSH_HOME=(\S+)", printed)[1], COMMANDS[0]).json("sessions")
        assert {session["title"] for session in sessions} == {sample(name).title for name in NAMES}

        page = open_page(SimpleNamespace(url=re.search(r"http://\S+", printed)[0]))
        page.get_by_text(sample("coding-en").title).first.click()
        page.get_by_role("button", name=re.compile("^Context")).first.wait_for()
        page.get_by_role("textbox").last.fill("Are you there?")
        page.keyboard.press("Enter")
        page.get_by_text("I am a scripted model").first.wait_for()

        assert len(running_in(tmp_path)) >= 3  # the demo, the host and the engine
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert running_in(tmp_path) == []
    assert list(tmp_path.glob("shears-demo-*")) == list(home.iterdir()) == []
    assert not (Path.home() / ".dsh").exists()


@linux
def test_with_a_key_only_the_users_own_prompts_go_to_their_provider(tmp_path, model, open_page):
    with demo(COMMANDS[-1], tmp_path, "--use-key", DEEPSEEK_API_KEY="mine", DEEPSEEK_BASE_URL=model.url) as (
        _,
        printed,
    ):
        assert model.requests == []
        model.queue("From the provider")
        page = open_page(SimpleNamespace(url=re.search(r"http://\S+", printed)[0]))
        page.get_by_text(sample("story-zh").title).first.click()
        page.get_by_role("tab").first.wait_for()
        page.get_by_role("textbox").last.fill("然后呢？")
        page.keyboard.press("Enter")
        page.get_by_text("From the provider").wait_for()
        assert model.last.headers["x-api-key"] == "mine"
        assert "沈三娘" in model.last.text
    assert running_in(tmp_path) == []
