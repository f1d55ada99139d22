"""What the bridge told the engine about its host. The engine keeps it in a file, for use with no host running."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from dsh_shears import __version__
from dsh_shears.conversation.model import Route
from dsh_shears.settings import Settings
from dsh_shears.store.files import private_file
from dsh_shears.store.store import now


class Missing(Struct):
    """Host functions that the bridge calls and did not find, by what needs them."""

    overlay: list[str] = []  # every edit
    log: list[str] = []  # edits that are written to the log
    other: list[str] = []  # one feature each


class ModelLimits(Struct, rename="camel"):
    window: int | None = None
    max_tokens: int | None = None


class Switches(Struct):
    """The settings that decide whether edits reach the model."""

    since: int  # milliseconds since the epoch
    enabled: bool
    rewrite_in_context: bool


class HostRun(Struct):
    host: str = ""  # its version
    missing: Missing = msgspec.field(default_factory=Missing)
    excludes_uploads: bool = False  # it lets a plugin keep one session's log out of its upload
    sessions: str = ""  # the root of its logs; relative to the home if inside it, since homes move
    models: dict[str, ModelLimits] = {}  # those that a user has picked, by `provider/model`
    settings: dict[str, Any] = {}  # not yet judged
    switches: list[Switches] = []  # one for each change, over all runs, oldest first
    plugin: str = ""  # the version of the JavaScript that it loaded
    stamp: str = ""  # and its stamp
    version: str = ""  # the engine's
    time: Annotated[float, Meta(ge=0, le=1e13)] = 0

    def limits_of(self, route: Route) -> ModelLimits:
        return self.models.get(route.id, ModelLimits())


def switched(earlier: list[Switches], settings: Settings, time: int) -> list[Switches]:
    """With one more, if the settings differ from the latest. The first also stands for all the time before it."""
    if earlier and earlier[-1] == Switches(earlier[-1].since, settings.enabled, settings.rewrite_in_context):
        return earlier
    return [*earlier, Switches(time if earlier else 0, settings.enabled, settings.rewrite_in_context)]


def _file(home: Path) -> Path:
    return Settings().data_path(home) / "last-run.json"


def read(home: Path) -> HostRun | None:
    try:
        return msgspec.json.decode(_file(home).read_bytes(), type=HostRun)
    except (OSError, ValueError):
        return None


def record(home: Path, run: HostRun, settings: Settings) -> HostRun:
    """Store a run, with what is still needed of earlier ones."""
    earlier = read(home) or run
    run.time, run.version = now(), __version__
    run.models = earlier.models | run.models
    run.switches = switched(earlier.switches, settings, now())
    if Path(run.sessions).is_relative_to(home):
        run.sessions = str(Path(run.sessions).relative_to(home))
    write(home, run)
    return run


def write(home: Path, run: HostRun) -> None:
    """The engine does not need the file, so a full disk stops nothing."""
    draft = _file(home).with_suffix(f".{os.getpid()}")
    with suppress(OSError):
        private_file(draft).write_bytes(msgspec.json.encode(run))
        draft.replace(_file(home))
