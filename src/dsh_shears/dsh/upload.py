"""The host's upload of raw session logs, which goes with each request to DeepSeek's own API."""

from pathlib import Path

from dsh_shears.dsh.profiles import row, usual_profile

ROW = "session-log-deepseek"


def is_on(home: Path, profile: str | None = None) -> bool:
    found = row(home, profile or usual_profile(home), ROW)
    return not (found.disabled or found.get("enabled") is False)
