"""`doctor`'s checks of the plugin's files and of its interpreter, for both kinds of install."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from dsh_shears import __version__
from dsh_shears.dsh import bundle
from dsh_shears.dsh.profiles import plugin_folder
from dsh_shears.install import engine_file, packaged
from dsh_shears.install.findings import Finding
from dsh_shears.locale.phrase import Phrase, phrase

PROBE = "import dsh_shears.session.workspace, dsh_shears.dsh.bundle as b; print(b.stamp())"


def reinstall(home: Path, profile: str) -> Phrase:
    """The remedy for a broken install, in the way that it was made."""
    found = engine_file.read(plugin_folder(home, profile))
    by_host = not found.python if found else packaged.running()
    return phrase("doctor.fix.add" if by_host else "doctor.fix.reinstall", profile=profile)


def check(home: Path, profile: str, patience: float) -> Iterator[Finding]:
    copy, remedy = plugin_folder(home, profile), reinstall(home, profile)
    found = engine_file.read(copy)
    if not found:
        yield Finding("copy", "fail", phrase("doctor.copy.missing", folder=str(copy)), remedy)
        return
    stamp = bundle.stamp_of(copy)
    has, this = f"{found.version} ({stamp})", f"{__version__} ({bundle.stamp()})"
    runtime = None if found.python else packaged.runtime_in(home / "profiles" / profile)
    if has == this:
        yield Finding("copy", "ok", has)
    elif runtime and stamp == found.stamp:  # whole, and only this command is of another release
        own = phrase("doctor.fix.own-command", command=str(packaged.command(runtime[0])))
        yield Finding("copy", "warn", phrase("doctor.copy.other", installed=has, this=this), own)
    else:
        yield Finding("copy", "fail", phrase("doctor.copy.other", installed=has, this=this), remedy)
    if found.python:
        yield _interpreter(found.python, found.stamp, remedy, patience)
    elif runtime:
        folder, described = runtime
        yield _interpreter(str(folder / described.python), found.stamp, remedy, patience)
        yield Finding("command", "ok", str(packaged.command(folder)))
    else:
        yield Finding("interpreter", "fail", phrase("doctor.runtime.missing"), remedy)


def _interpreter(python: str, stamp: str, remedy: Phrase, patience: float) -> Finding:
    """Run it as the plugin does. Inside the engine, our own stdin is the bridge's pipe."""
    try:
        command = [python, "-I", "-B", "-c", PROBE]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=patience, check=True)
    except subprocess.TimeoutExpired:
        return Finding(
            "interpreter", "warn", phrase("doctor.interpreter.slow", python=python), phrase("doctor.fix.idle")
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return Finding("interpreter", "fail", phrase("doctor.interpreter.gone", python=python), remedy)
    if done.stdout.strip() != stamp.encode():
        return Finding("interpreter", "fail", phrase("doctor.interpreter.other", python=python), remedy)
    return Finding("interpreter", "ok", python)
