"""All that sessions and reports need of the program whose sessions they are. `dsh.host.DshHost` implements it."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, Protocol

from dsh_shears.conversation.entry import Entry, Section
from dsh_shears.conversation.exchange import Exchange
from dsh_shears.conversation.model import Fate, Listing, LogUsage, Message, Visit
from dsh_shears.conversation.transcript import Transcript
from dsh_shears.locale.errors import ShearsError
from dsh_shears.settings import Settings
from dsh_shears.store.store import Place
from dsh_shears.view.layout import Layout
from dsh_shears.view.view import View


class CompactionPolicy(Protocol):
    def limits(self, log: Transcript) -> tuple[int, int] | None:
        """The tokens at which the host compacts, and those that it keeps. None if it never does."""


class Host(Hashable, Protocol):
    home: Path
    refusal: ShearsError | None  # why no edit may be made
    log_refusal: ShearsError | None  # why no edit may be written to a log
    max_image_bytes: int  # in one request

    @property
    def default_policy(self) -> CompactionPolicy: ...

    def check_storage(self) -> None:
        """Raises if the host keeps its sessions in a form that we cannot read."""

    def list_sessions(self, limit: int | None = None) -> list[Listing]: ...

    def logs_changed_since(self, time: int) -> list[Path]: ...

    def resolve(self, name: str) -> Path: ...

    def locate(self, session_id: str, beside: Path | None = None) -> Path: ...

    def fork_start(self, folder: str) -> str | None: ...

    def look_for(
        self, sessions: Collection[str], places: Mapping[str, Place], seen: Mapping[str, int]
    ) -> tuple[dict[str, str], dict[str, Fate]]:
        """The folder of every session that exists, and what became of those among `sessions` that have none."""

    def open(self, log: Path, visit: Visit | None = None) -> Transcript: ...

    def layout(self, log: Transcript) -> Layout: ...

    def read_usage(self, log: Path) -> LogUsage: ...

    def next_swaps(self, view: View, *, in_turn: bool) -> Sequence[object]:
        """What the running host must append to the log to commit the next pending edit; empty if there is none."""

    def settings_at(self, settings: Settings, time: int) -> Settings:
        """With edits switched on or off as the host had them then."""

    def log_upload(self) -> Literal["off", "on", "held"]:
        """Whether it uploads raw logs. `held`: it does, but lets us hold back a session's."""

    def image_bytes(self, messages: Iterable[Message]) -> int: ...

    def sections(self, entry: Entry) -> list[Section]: ...

    def server_of(self, tool: str) -> tuple[str, str] | None: ...

    def tools_with_copies(self, definitions: str, removed: Sequence[Exchange]) -> list[str]: ...
