"""Run the Python side's tests on the Windows package's interpreter under Wine. See docs/dev/releasing.md.

The host's Windows build does not run under Wine. So the tests that need no host run there, and then the Linux host and
the real bridge drive the Windows engine. Arguments go to pytest, and with any of them the second part is left out.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from subprocess import PIPE, STDOUT
from tempfile import TemporaryDirectory

import fetch
import runtime
from platforms import RELEASE, ROOT, WINDOWS

TEST_TOOLS = ("hypothesis", "polib", "pytest", "pytest-xdist")
LEFT_OUT = (
    *("browser", "wire", "live", "faults/test_sdk.py", "install/test_packaged.py", "install/test_upgrade.py"),  # hosts
    *("test_types.py", "test_words.py", "install/test_pins.py"),  # these read the source tree, which a package lacks
)
LAUNCHER = """
from distlib.scripts import ScriptMaker
maker = ScriptMaker(None, "Scripts")
maker.make("shears = dsh_shears.cli.main:main")
"""


def wine(*command: str | Path, cwd: Path) -> int:
    """Through pipes: Wine gives Python no usable handle for a file or for some terminals."""
    with subprocess.Popen(["wine", *command], cwd=cwd, stdin=PIPE, stdout=PIPE, stderr=STDOUT) as process:
        if process.stdin:
            process.stdin.close()
        for line in process.stdout or ():
            print(line.decode(errors="replace").rstrip(), flush=True)
    return process.returncode


def with_test_tools(packaged: Path, copy: Path) -> Path:
    """A copy of the runtime that stands for a Python installation with our wheel and pytest. Gives its interpreter."""
    shutil.copytree(packaged, copy, ignore=shutil.ignore_patterns("runtime.json"))
    group = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["dependency-groups"]["dev"]
    tools = [pinned for pinned in group if pinned.partition("==")[0] in TEST_TOOLS]
    fetch.install_wheels(WINDOWS, [*tools, "distlib", "pyyaml"], copy / "tools")
    shutil.copy(RELEASE / "files" / "under_wine.py", copy / "tools")
    (copy / "tools" / "sitecustomize.py").write_text("import _winapi\ndel _winapi.CopyFile2\n")  # a stub in Wine 8
    with (copy / "python._pth").open("a") as paths:
        paths.write("tools\nimport site\n")
    if wine(copy / WINDOWS.python, "-c", LAUNCHER, cwd=copy):
        raise SystemExit("The Windows interpreter does not run under this Wine.")
    return copy / WINDOWS.python


def main(arguments: list[str]) -> int:
    if not shutil.which("wine"):
        raise SystemExit("Wine is missing: `apt install --no-install-recommends wine wine64`.")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ.update(WINEPREFIX=str(scratch / "prefix"), WINEDEBUG="-all", LC_ALL="C.UTF-8")
        try:
            subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, capture_output=True)
            runtime.build(WINDOWS, scratch / "runtime", scratch)
            python = with_test_tools(scratch / "runtime", scratch / "testing")
            chosen = [*(arguments or ["tests"]), *(f"--ignore=tests/{path}" for path in LEFT_OUT)]
            options = ["-q", "-p", "under_wine", "-p", "no:cacheprovider", "--continue-on-collection-errors"]
            failed = wine(python, "-u", "-m", "pytest", *options, *chosen, cwd=ROOT)
            if arguments:
                return failed
            os.environ["SHEARS_WINE_RUNTIME"] = str(scratch / "runtime")
            bridged = subprocess.run([sys.executable, "-m", "pytest", "-q", "tests/install/test_wine.py"], cwd=ROOT)
            return failed or bridged.returncode
        finally:
            subprocess.run(["wineserver", "--kill"])  # only that of our own prefix


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
