"""The self-contained package, which `dsh plugin add` installs and which brings its own interpreter.

The bridge starts the engine from a copy of that runtime, in `shears-engine/` of the host's home. So pnpm can replace or
remove the package while the engine runs, although Windows locks the files of a running program.
"""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from dsh_shears.dsh.profiles import PACKAGE, profiles

ENGINE_PACKAGE = f"{PACKAGE}-engine"  # in a registry, followed by the platform
COPIES = "shears-engine"
KEEP_SECONDS = 7 * 24 * 3600  # a host that was started before an update may still be running an old copy


class Runtime(msgspec.Struct):
    """`runtime.json`, which release/runtime.py writes."""

    platform: str
    python: str  # relative to the runtime's folder
    id: str


def running() -> bool:
    """Whether this very process is of a self-contained package."""
    return (Path(__file__).parents[3] / "runtime.json").exists()


def runtime_in(profile: Path) -> tuple[Path, Runtime] | None:
    """The runtime is inside the plugin if that came as a file, and beside it if it came from a registry."""
    modules = profile / "node_modules"
    for package in (modules / PACKAGE, *modules.glob(f"{ENGINE_PACKAGE}-{sys.platform}-*")):
        with suppress(OSError, ValueError):
            folder = package / "runtime"
            return folder, msgspec.json.decode((folder / "runtime.json").read_bytes(), type=Runtime)
    return None


def command(runtime: Path) -> Path:
    return runtime.with_name("shears.cmd" if sys.platform == "win32" else "shears")


def leftovers(profile: Path) -> list[Path]:
    """What goes with the plugin's folder when `shears install` replaces that.

    The last is pnpm's note of what it unpacked. While that stands, adding the same package again would do nothing.
    """
    modules = profile / "node_modules"
    commands = (modules / ".bin" / f"shears{suffix}" for suffix in ("", ".CMD", ".ps1"))
    return [*modules.glob(f"{ENGINE_PACKAGE}-*"), *commands, modules / ".modules.yaml"]


def remove_old_copies(home: Path) -> None:
    """Those that no profile has and that no host has started lately."""
    found = (runtime_in(home / "profiles" / profile) for profile in profiles(home))
    wanted = {runtime.id for _, runtime in filter(None, found)}
    for copy in (home / COPIES).glob("*"):
        with suppress(OSError):
            if copy.name not in wanted and time.time() - copy.stat().st_mtime > KEEP_SECONDS:
                shutil.rmtree(copy.rename(copy.with_suffix(".old")))  # Windows refuses to rename one that is in use
