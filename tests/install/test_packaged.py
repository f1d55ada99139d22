"""The self-contained packages, installed by the host's own command on a machine with no Python on its PATH.

SHEARS_PACKAGES names the folder that release/build.py wrote for this platform.
"""

import io
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from faults.rig import until
from playwright.sync_api import expect
from support.hosts import chat, lean_rows
from support.panel import Panel
from support.registry import Registry

from dsh_shears import __version__
from dsh_shears.demo.host import executable

PACKAGES = Path(os.environ.get("SHEARS_PACKAGES", "")).absolute()
WINDOWS = sys.platform == "win32"
PLATFORM = f"{sys.platform}-{'arm64' if platform.machine() == 'arm64' else 'x64'}"
FILE = PACKAGES / f"dsh-shears-{PLATFORM}-{__version__}.tgz"
NEXT = "99.0.0"
pytestmark = pytest.mark.skipif("SHEARS_PACKAGES" not in os.environ, reason="build the packages: docs/dev/releasing.md")


class Desktop:
    """A user with the host and pnpm, and with a registry that holds nothing until a test publishes there."""

    def __init__(self, folder, home, registry, make_host):
        self.home, self.registry, self.folder = home, registry, folder
        self.user = folder / "user"
        self.user.mkdir()
        own = {name: str(self.user) for name in ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")}
        self.env = {"PATH": path_without_python(folder / "bin"), **own}
        assert not any(shutil.which(name, path=self.env["PATH"]) for name in ("python", "python3", "uv", "git"))
        self.host = make_host(plugin=False, start=False, env=self.env)
        places = {"registry": registry.url, "store-dir": folder / "store", "cache-dir": folder / "cache"}
        self.pnpm_flags = [f"--config.{name}={value}" for name, value in places.items()]
        (self.host.profile / ".npmrc").write_text(f"registry={registry.url}\n")  # for the host's own look-up
        (self.host.profile / "pnpm-workspace.yaml").write_text(WORKSPACE)

    def environment(self):
        kept = {name: value for name, value in os.environ.items() if not name.lower().startswith(("npm_", "pnpm_"))}
        return kept | self.env | {"NO_PROXY": "127.0.0.1"}

    def run(self, *command, env=None, check=True):
        options = {"input": "", "capture_output": True, "encoding": "utf-8", "timeout": 180}
        done = subprocess.run(command, env=env or self.environment(), **options)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def plugin(self, *args):
        self.run(executable(), "plugin", "--profile", "web", *args, *self.pnpm_flags)

    def shears(self, *args, check=True):
        """The package's own command, which finds its home by itself."""
        command = self.host.profile / "node_modules" / ".bin" / ("shears.cmd" if WINDOWS else "shears")
        return self.run(command, *args, env=self.environment() | {"DSH_HOME": ""}, check=check)


WORKSPACE = "packages:\n  - .\n\nnodeLinker: hoisted\nautoInstallPeers: false\nupdateNotifier: false\n"


def path_without_python(folder):
    tools = Path(__file__).parents[2] / "node_modules" / ".bin"
    node, pnpm = shutil.which("node"), shutil.which("pnpm", path=tools)
    assert node and pnpm, "run `npm install`"
    if WINDOWS:
        return os.pathsep.join([str(tools), str(Path(node).parent), os.path.expandvars(r"%SYSTEMROOT%\System32")])
    folder.mkdir()
    for tool in (node, pnpm, *map(shutil.which, ("sh", "dirname", "readlink", "sed", "uname"))):
        (folder / Path(tool).name).symlink_to(tool)
    return str(folder)


@pytest.fixture
def desktop(tmp_path, home, make_host):
    with Registry() as registry:
        yield Desktop(tmp_path, home, registry, make_host)


def variant(file, target, change):
    """A copy of a package in which `change(name, content)` has rewritten each file, or left it out with None."""
    with tarfile.open(file) as source, tarfile.open(target, "w:gz", compresslevel=1) as copy:
        for entry in source:
            if (content := change(entry.name.removeprefix("package/"), source.extractfile(entry).read())) is not None:
                entry.size = len(content)
                copy.addfile(entry, io.BytesIO(content))
    return target


def next_release(name, content):
    if name in ("package.json", "engine.json"):
        return content.replace(f'"{__version__}"'.encode(), f'"{NEXT}"'.encode())
    if name == "runtime/packages/dsh_shears/__init__.py":
        return content.replace(__version__.encode(), NEXT.encode())
    if name.startswith("runtime/packages/dsh_shears/__pycache__/__init__."):
        return None
    return json.dumps(json.loads(content) | {"id": "next"}).encode() if name == "runtime/runtime.json" else content


def read(desktop, model, session):
    assert desktop.host.prompt(session, "Go on").kind == "completed"
    return re.findall("apple|banana|cherry", model.last.text)


def test_one_command_installs_it_and_edits_reach_the_model_and_outlive_a_move_to_pip(desktop, model, open_page, shears):
    desktop.plugin("add", FILE)
    host = desktop.host.start()
    session = chat(host, "apple", "banana", "cherry", "date")
    assert host.command(session, "/drop 1")["kind"] == "success"
    desktop.shears("omit", "latest", "--from", "3")
    assert read(desktop, model, session) == ["banana"]
    assert desktop.shears("search", "latest", "banana").stdout.count("banana")
    assert desktop.shears("compare", "latest", "--a", "1", "--b", "2").stdout

    panel = Panel(open_page(host, session)).open()
    panel.row("banana").click()
    panel.button("Drop").click()
    panel.confirm(re.compile("Drop"))
    expect(panel.row("banana")).to_contain_text(re.compile("dropped", re.IGNORECASE))
    assert read(desktop, model, session) == []

    findings = {found["check"]: found for found in json.loads(desktop.shears("doctor", "--json").stdout)}
    assert {check for check, found in findings.items() if found["status"] != "ok"} == {"log-upload"}
    assert desktop.run(findings["command"]["detail"], "--version").stdout.split() == ["shears", __version__]
    assert "dsh plugin --profile web remove" in desktop.shears("uninstall", check=False).stderr
    assert desktop.registry.fetched == []
    outside = [str(path.relative_to(desktop.user)) for path in desktop.user.rglob("*")]  # the host has caches there
    assert [path for path in outside if re.search(r"shears|python3|python\.zip|\.pyc", path)] == []
    panel.page.close()

    session = chat(host, "apple", "banana", "cherry", "date")
    host.command(session, "/drop 1")
    host.patches += lean_rows([])
    shears("install")
    host.restart()
    assert read(desktop, model, session) == ["banana", "cherry"]
    shears("drop", session, "--from", 2)
    assert {found["check"]: found["detail"] for found in shears.json("doctor")}["interpreter"] == sys.executable

    desktop.plugin("add", FILE)
    host.restart()
    assert read(desktop, model, session) == ["cherry"]
    assert "command" in {found["check"] for found in shears.json("doctor")}
    desktop.plugin("remove", "dsh-shears")
    assert "No profile" in shears("doctor", check=False).stdout


def test_the_runtime_loads_all_of_its_modules_and_writes_nothing(tmp_path, snapshot):
    """The product's lazy imports, too: a module that the build left out must not wait for a user to find it."""
    with tarfile.open(FILE) as tar:
        tar.extractall(tmp_path, filter="tar")
    runtime = tmp_path / "package" / "runtime"
    before = snapshot(tmp_path)
    python = runtime / json.loads((runtime / "runtime.json").read_bytes())["python"]
    done = subprocess.run([python, "-I", "-c", EVERY_IMPORT], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == "loaded", done.stderr
    assert snapshot(tmp_path) == before


EVERY_IMPORT = """
import ast, pathlib, sqlite3, sys, dsh_shears, rapidfuzz.distance
for file in pathlib.Path(dsh_shears.__file__).parent.rglob("*.py"):
    if "demo" not in file.parts[-3:]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                line = ast.unparse(node)
                if not any(word in line for word in ("demo", "deepseek_harness", "_typeshed", "winreg")):
                    exec(line, {})
sqlite3.connect(":memory:").execute("CREATE VIRTUAL TABLE words USING fts5(text)")
assert any("metrics_cpp" in name for name in sys.modules), "rapidfuzz fell back to pure Python"
print("loaded")
"""


def test_from_a_registry_it_updates_and_is_removed_while_the_engine_runs(desktop, model, home):
    registry, host, engine = desktop.registry, desktop.host, f"dsh-shears-engine-{PLATFORM}"
    files = [PACKAGES / "npm" / f"{name}-{__version__}.tgz" for name in ("dsh-shears", engine)]
    foreign = "dsh-shears-engine-" + ("linux-x64" if WINDOWS else "win32-x64")

    def for_another_system(name, content):
        fields = {"name": foreign, "os": [foreign.split("-")[-2]]}
        return json.dumps(json.loads(content) | fields).encode() if name == "package.json" else None

    host.patches += lean_rows([])
    for file in (*files, variant(files[1], desktop.folder / "foreign.tgz", for_another_system)):
        registry.publish(file)
    desktop.plugin("add", "dsh-shears")
    assert sorted(registry.fetched) == ["dsh-shears", engine]
    session = chat(host.start(), "apple", "banana", "cherry", "date")
    host.command(session, "/drop 1")
    assert read(desktop, model, session) == ["banana", "cherry"]
    if sys.platform == "linux":  # what Windows would lock
        assert [path for path in engine_files(home) if path.startswith(str(host.profile))] == []

    for file in files:
        registry.publish(variant(file, desktop.folder / file.name, next_release))
    desktop.plugin("update", "--latest", "dsh-shears")
    assert read(desktop, model, session) == ["banana", "cherry"]
    assert "restart the host" in desktop.shears("omit", session, "--from", "2", check=False).stderr

    [old] = (home / "shears-engine").iterdir()
    os.utime(old, (0, 0))
    host.restart()
    assert read(desktop, model, session) == ["banana", "cherry"]
    desktop.shears("omit", session, "--from", "2")
    assert read(desktop, model, session) == ["cherry"]
    assert [copy.name for copy in (home / "shears-engine").iterdir()] == ["next"]

    desktop.plugin("remove", "dsh-shears")
    until(lambda: host.command(session, "/shears") is None)
    assert read(desktop, model, session) == ["apple", "cherry"]
    desktop.plugin("add", "dsh-shears")
    host.restart()
    assert read(desktop, model, session) == ["cherry"]


def engine_files(home):
    """What the running engine has mapped or open."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            ours = (process / "exe").readlink().is_relative_to(home)
        except OSError:
            continue
        if ours:
            mapped = [line.split(maxsplit=5)[-1] for line in (process / "maps").read_text().splitlines()]
            return [*mapped, *(str(link.readlink()) for link in (process / "cwd", *(process / "fd").iterdir()))]
    raise AssertionError("no engine runs from this home")
