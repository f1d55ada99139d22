"""The host's upload of raw session logs, which goes with each request to DeepSeek's own API."""

from pathlib import Path

from dsh_shears.dsh.profiles import plugin_folder, profiles, row
from dsh_shears.locale.errors import ShearsError

ROW = "session-log-deepseek"


def is_on(home: Path, profile: str) -> bool:
    found = row(home, profile, ROW)
    return not (found.disabled or found.get("enabled") is False)


def may_be_on(home: Path) -> bool:
    """In any profile that has the plugin, since each can open any session."""
    try:
        return any(is_on(home, name) for name in profiles(home) if plugin_folder(home, name).exists())
    except ShearsError:
        return True
