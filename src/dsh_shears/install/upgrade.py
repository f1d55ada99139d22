"""After an upgrade of the Python package: refresh the plugin's copies, and allow no edit until the host has loaded one.

Three things refresh a copy, whichever comes first: `boot.js` as the host starts, an engine that an older bridge has
started, and an edit from the CLI. Only copies that name this interpreter are touched.
"""

import sys
from contextlib import suppress
from pathlib import Path

from dsh_shears import __version__
from dsh_shears.dsh import bundle, last_run
from dsh_shears.dsh.profiles import plugin_folder, profiles
from dsh_shears.install import engine_file
from dsh_shears.locale.errors import ShearsError


def _refresh(home: Path) -> ShearsError | None:
    """Gives what stopped it, if anything did."""
    try:
        for profile in profiles(home):
            found = engine_file.read(plugin_folder(home, profile))
            if found and found.names_this_interpreter() and not found.same_release():
                _copy_into(home / "profiles" / profile)
    except ShearsError as error:
        return error
    return None


def _copy_into(profile: Path) -> None:
    """The manifest is left alone, since the user may have switched the bundle off there."""
    from dsh_shears.install.profile import add_bundle  # seldom needed, and every start of the engine loads this module

    add_bundle(profile, bundle.SOURCE, engine_file.contents(), name_it=False)


def bridge_refusal(home: Path, stamp: str) -> ShearsError | None:
    """Why this engine cannot work with the bridge that started it."""
    return None if stamp == bundle.stamp() else _refresh(home) or ShearsError("stale-install")


def cli_refusal(home: Path, data: Path) -> ShearsError | None:
    """Why an edit from this command might never reach the model."""
    if error := _refresh(home):
        return error
    copies = {profile: engine_file.read(plugin_folder(home, profile)) for profile in profiles(home)}
    installed = [profile for profile, found in copies.items() if found]
    if installed and not any(found.same_release() for found in copies.values() if found):
        return ShearsError("stale-install", "other", profile=installed[0])
    if installed and not _loaded(home, data):
        return ShearsError("stale-install")
    return None


def _loaded(home: Path, data: Path) -> bool:
    """False if the host last ran another release, which it may be running still."""
    if run := last_run.read(home):
        return (run.version, run.stamp) == (__version__, bundle.stamp())
    return not (data / "last-run.json").exists()  # where the first release left it, if `dataDir` was set


if __name__ == "__main__":  # from boot.js, with the folder that the host is loading
    with suppress(ShearsError):
        folder = Path(sys.argv[1]).parent
        _copy_into(folder.parent.parent if folder.parent.name == "node_modules" else folder.parent)
