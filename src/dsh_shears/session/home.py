"""One home of the host: its settings and our store. It is the part of a workspace that a session needs."""

from abc import ABC, abstractmethod
from pathlib import Path

from msgspec.structs import replace

from dsh_shears.conversation.model import Route
from dsh_shears.dsh import versions
from dsh_shears.dsh.last_run import HostRun, ModelLimits
from dsh_shears.dsh.log.reader import Log
from dsh_shears.locale.errors import ShearsError
from dsh_shears.settings import Settings
from dsh_shears.store.audit import Audit
from dsh_shears.store.store import Store


class Home(ABC):
    def __init__(self, home: Path, settings: Settings) -> None:
        self.home, self.settings = home, settings
        self.folder = settings.data_path(home)
        self.store = Store(self.folder, Settings().data_path(home))
        self.audit = Audit(self.folder)
        self.refusal: ShearsError | None = None  # why no edit may be made
        self.log_refusal: ShearsError | None = None  # why the running host may not write edits to its log
        self.bad_settings: ShearsError | None = None  # names the values for which defaults stand in
        self.run = HostRun()

    def meet(self, run: HostRun) -> None:
        """Take in what is known of the host: from its bridge, or from when it last ran."""
        self.run = run
        self.refusal, self.log_refusal = versions.refusal(run), versions.log_refusal(run)

    def limits_of(self, route: Route) -> ModelLimits:
        return self.run.models.get(f"{route.provider}/{route.model}", ModelLimits())

    def settings_at(self, time: int) -> Settings:
        """With edits switched on or off as the host had them then."""
        then = next((each for each in reversed(self.run.switches) if each.since <= time), self.settings)
        return replace(self.settings, enabled=then.enabled, rewrite_in_context=then.rewrite_in_context)

    @abstractmethod
    def log_of(self, session_id: str) -> Log:
        """Opens the session, so that a fork that was never seen gets its own edits first."""

    def close(self) -> None:
        self.store.close()
        self.audit.close()

    def require_editable(self) -> None:
        """Call it before any change to the store."""
        if self.refusal:
            raise self.refusal
        if not self.settings.enabled:
            raise ShearsError("disabled")
        self.store.allow_upgrade()
