"""Upgrading the Python package under an installed plugin."""

import json
import os
import re
import shutil
import site
import subprocess
import sysconfig
import venv
from pathlib import Path
from uuid import uuid4

import pytest
from support.hosts import chat
from support.offline import story

import dsh_shears


class Installation:
    """A virtual environment with its own copy of the package."""

    def __init__(self, folder):
        venv.create(folder, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        self.python = shutil.which("python", path=paths["scripts"])
        self.package = shutil.copytree(Path(dsh_shears.__file__).parent, Path(paths["purelib"], "dsh_shears"))
        Path(paths["purelib"], "dependencies.pth").write_text("\n".join(site.getsitepackages()))

    def shears(self, *args, **env):
        command = [self.python, "-I", "-m", "dsh_shears.cli", *map(str, args)]
        return subprocess.run(command, env=os.environ | env, capture_output=True, encoding="utf-8", timeout=120)

    def upgrade(self):
        """Returns a line that the new bridge prints as it loads."""
        line = f"the new bridge {uuid4()}"
        with (self.package / "plugin" / "host" / "index.js").open("a") as bridge:
            bridge.write(f'\nconsole.log("{line}");\n')
        return line


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installation") / "venv")


@pytest.fixture(scope="module")
def shared_options(installation):
    """Each test upgrades once more, and leaves the host running the latest release."""

    def install(host):
        installation.upgrade()  # so that it is not the version under test
        assert installation.shears("install", DSH_HOME=str(host.home)).returncode == 0

    return {"plugin": False, "lean": True, "prepare": install}


@pytest.fixture
def host(shared_host):
    return shared_host


def edited(host):
    session = chat(host, "apple", "banana", "cherry", "date")
    assert host.command(session, "/drop 1")["kind"] == "success"
    return session


def read(host, model, session):
    assert host.prompt(session, "Go on").kind == "completed"
    return re.findall("apple|banana|cherry", model.last.text)


def test_the_first_start_after_an_upgrade_runs_the_new_bridge(host, installation, model):
    session = edited(host)
    new_bridge = installation.upgrade()
    host.restart()
    assert new_bridge in host.output
    assert host.command(session, "/drop 2")["kind"] == "success"
    assert read(host, model, session) == ["cherry"]


def test_the_command_accepts_no_edit_until_the_running_host_is_restarted(host, installation, model):
    session = edited(host)
    installation.upgrade()
    for _ in range(2):  # the first one refreshes the files
        assert "restart the host" in installation.shears("omit", session, "--from", 2).stderr
    assert installation.shears("turns", session).returncode == 0
    assert read(host, model, session) == ["banana", "cherry"]
    host.restart()
    assert read(host, model, session) == ["banana", "cherry"]
    assert installation.shears("omit", session, "--from", 2).returncode == 0
    assert read(host, model, session) == ["cherry"]
    assert host.events(session, "compaction/summary")


def test_a_bridge_that_cannot_refresh_itself_sends_nothing_unedited_and_is_replaced(host, installation, model):
    """As that of the first release, which has no boot.js."""
    session = edited(host)
    (host.profile / "node_modules/dsh-shears/host/boot.js").write_text('export * from "./index.js";')
    installation.upgrade()
    host.restart()
    sent = len(model.requests)
    assert "restart the host" in json.dumps(host.prompt(session, "Go on").reason)
    assert len(model.requests) == sent
    assert "重启宿主" in host.command(session, "/drop 2")["text"]
    assert "restart the host" in installation.shears("omit", session, "--from", 2).stderr
    chat(host, "A session without edits carries on")
    host.restart()
    assert read(host, model, session) == ["banana", "cherry"]


def test_a_command_of_another_installation_neither_takes_the_plugin_over_nor_edits(host, shears, snapshot):
    session = edited(host)
    before = snapshot(host.profile / "node_modules")
    assert "another version" in shears("drop", session, "--from", 2, check=False).stderr
    assert snapshot(host.profile / "node_modules") == before


def test_a_refresh_does_not_switch_a_bundle_back_on(home, make_profile, tmp_path):
    installation, profile = Installation(tmp_path / "venv"), make_profile()
    assert installation.shears("install").returncode == 0
    session = story(home).id
    manifest = profile / "package.json"
    content = json.loads(manifest.read_bytes())
    content["dsh"]["profile"]["bundles"].remove("dsh-shears")
    manifest.write_text(json.dumps(content))
    new_bridge = installation.upgrade()
    installation.shears("drop", session, "--from", 2)
    assert new_bridge in (profile / "node_modules/dsh-shears/host/index.js").read_text(encoding="utf-8")
    assert json.loads(manifest.read_bytes()) == content
