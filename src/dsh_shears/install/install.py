"""Put the plugin into a profile, and take it out. Neither touches the store, the logs or the user's patch."""

import os
from pathlib import Path

from dsh_shears.dsh import bundle
from dsh_shears.dsh.profiles import PACKAGE, plugin_folder, profiles
from dsh_shears.install import engine_file, launcher, packaged
from dsh_shears.install.profile import Manifest, add_bundle, remove_bundle
from dsh_shears.locale.errors import ShearsError


def install(home: Path, profile: str) -> bool:
    """Install or refresh the plugin. False if it was already just so."""
    if packaged.running():  # its interpreter lasts only as long as the package that this would replace
        raise ShearsError("profile-not-writable", "add", profile=profile)
    if profile not in profiles(home) and (command := launcher.on_path() or launcher.bundled()):
        launcher.ask(command, home, f"--profile={profile}", "--dump-config")  # it creates its stock profiles on demand
    folder = _folder(home, profile)
    displaced = packaged.leftovers(folder) if _added_by_host(home, profile) else []
    return add_bundle(folder, bundle.SOURCE, engine_file.contents(), displaces=displaced)


def uninstall(home: Path, profile: str) -> bool:
    """False if there was nothing to remove."""
    folder = _folder(home, profile)
    if _added_by_host(home, profile):
        raise ShearsError("profile-not-writable", "remove", profile=profile)
    if found := present(home, profile):
        remove_bundle(folder, PACKAGE)
    return found


def present(home: Path, profile: str) -> bool:
    """Whether the profile holds the plugin or names it. A linked copy that pnpm left behind does neither."""
    folder = home / "profiles" / profile
    if os.path.lexists(plugin_folder(home, profile)):
        return True
    try:
        manifest = Manifest(folder)
    except ShearsError:  # one broken profile must not hide the others
        return False
    return PACKAGE in manifest.bundles or PACKAGE in manifest.dependencies


def installed_in(home: Path) -> list[str]:
    return [profile for profile in profiles(home) if present(home, profile)]


def _added_by_host(home: Path, profile: str) -> bool:
    record = engine_file.read(plugin_folder(home, profile))
    return record is not None and not record.python


def _folder(home: Path, profile: str) -> Path:
    if profile not in (names := profiles(home)):
        raise ShearsError("no-profile", "choose" if names else "none", name=profile, home=str(home), profiles=names)
    return home / "profiles" / profile
