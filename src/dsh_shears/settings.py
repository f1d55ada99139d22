"""Settings, shared by the plugin and the CLI. The keys are those of the plugin's row in a profile."""

import os
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct


class Settings(Struct, frozen=True, rename="camel"):
    enabled: bool = True
    rewrite_in_context: bool = True
    transcript_card: bool = True
    max_chars: Annotated[int, Meta(ge=1, le=1_000_000)] = 20_000
    data_dir: str = ""  # empty means $DSH_HOME/shears
    cache_price_ratio: Annotated[float, Meta(gt=0, le=1)] = 0.1  # price of a cached token over an uncached one
    recall: Literal["auto", "always", "never"] = "auto"
    autopilot: bool = False
    autopilot_threshold: str = "60%"  # tokens ("64k") or a share of the window
    autopilot_target: str = "35%"  # tokens, or a share of the threshold

    def data_path(self, home: Path) -> Path:
        """Our data folder. A relative `dataDir` starts at the host's home."""
        return home / Path(self.data_dir.strip() or "shears").expanduser()


def dsh_home() -> Path:
    return Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute()


def load(home: Path) -> Settings:
    """The settings that the host would give the plugin, for use with no host running."""
    return Settings()
