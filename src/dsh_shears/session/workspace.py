"""A host, our settings and store for it, and the sessions of it that are open."""

import time

from dsh_shears.locale.errors import ShearsError
from dsh_shears.session.host import Host
from dsh_shears.session.session import Session
from dsh_shears.settings import Settings
from dsh_shears.store.audit import Audit
from dsh_shears.store.store import Store

OPEN_BYTES = 256 << 20  # of memory for all open sessions
ALWAYS_OPEN = 8  # the latest sessions, whatever they are used for
BUSY_SECONDS = 10 * 60  # for which a session whose requests pass through us stays open after its last use


class Workspace:
    def __init__(self, host: Host, settings: Settings) -> None:
        self.host, self.home, self.settings = host, host.home, settings
        self.folder = settings.data_path(host.home)
        self.store = Store(self.folder, Settings().data_path(host.home))
        self.audit = Audit(self.folder)
        self.bad_settings: ShearsError | None = None  # names the values for which defaults stand in
        self._open: dict[str, tuple[Session, float]] = {}  # with the time of its last use, and in that order

    def close(self) -> None:
        self.store.close()
        self.audit.close()

    def settings_at(self, time: int) -> Settings:
        return self.host.settings_at(self.settings, time)

    def require_editable(self) -> None:
        """Call it before any change to the store."""
        if self.host.refusal:
            raise self.host.refusal
        if not self.settings.enabled:
            raise ShearsError("disabled")
        self.store.allow_upgrade()

    def open(self, name: str) -> Session:
        """By `latest`, an id, the start of one, or a path."""
        return Session(self, self.host.resolve(name))

    def by_id(self, session_id: str) -> Session:
        """By exact id, up to date. It stays open while there is room, so that only new frames are read."""
        if session_id in self._open:
            session, _ = self._open.pop(session_id)
            session.refresh()
        else:
            session = Session(self, self.host.locate(session_id))
        self._close_some(OPEN_BYTES - session.log.memory)
        self._open[session_id] = session, time.monotonic()
        return session

    def _close_some(self, room: int) -> None:
        """Keep the latest that fit. Many subagents may take turns, and each would read its log again at every step."""
        every_request_passes = self.settings.autopilot or self.settings.recall == "always"
        for place, (name, (session, used)) in enumerate(list(reversed(self._open.items())), 2):
            busy = time.monotonic() - used < BUSY_SECONDS and (every_request_passes or session.revision)
            if (place <= ALWAYS_OPEN or busy) and (memory := session.log.memory) <= room:
                room -= memory
            else:
                del self._open[name]
