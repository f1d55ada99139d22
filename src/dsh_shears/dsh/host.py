"""DeepSeek Harness as the `Host` of a workspace."""

from pathlib import Path


class DshHost:
    def __init__(self, home: Path) -> None:
        self.home = home
