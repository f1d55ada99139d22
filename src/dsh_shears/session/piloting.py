"""How autopilot is set for a session: its own choice, filled in from the profile's."""

from msgspec import Struct

from dsh_shears.settings import AutopilotMode, Settings
from dsh_shears.store.store import AutopilotChoice


class Autopilot(Struct):
    enabled: bool
    threshold: str
    target: str
    mode: AutopilotMode
    own: bool  # set for this session rather than by the profile


def effective(settings: Settings, own: AutopilotChoice | None) -> Autopilot:
    choice = own or AutopilotChoice(settings.autopilot)
    return Autopilot(
        choice.enabled,
        choice.threshold or settings.autopilot_threshold,
        choice.target or settings.autopilot_target,
        choice.mode or settings.autopilot_mode,
        own=own is not None,
    )
