"""A home, and the sessions of it that are open."""

import time
from pathlib import Path

from dsh_shears.dsh.host import DshHost
from dsh_shears.dsh.log import find
from dsh_shears.dsh.log.reader import Log
from dsh_shears.session.home import Home
from dsh_shears.session.session import Session
from dsh_shears.settings import Settings

OPEN_BYTES = 256 << 20  # of memory for all open sessions
LATEST = 8  # sessions that stay open whatever they are used for
AT_WORK = 10 * 60  # seconds for which a session whose requests pass through us stays open after its last use


class Workspace(Home):
    def __init__(self, host: DshHost, settings: Settings) -> None:
        super().__init__(host.home, settings)
        self.root: Path | None = None  # of the logs, as the running host gives it
        self._open: dict[str, tuple[Session, float]] = {}  # with the time of its last use, and in that order

    def resolve(self, name: str) -> Path:
        """The log that a person means by `latest`, an id, a prefix or a path."""
        return find.resolve(self.home, name)

    def locate(self, session_id: str) -> Path:
        return find.locate(self.home, session_id, self.root)

    def open(self, name: str) -> Session:
        return Session(self, self.resolve(name))

    def by_id(self, session_id: str) -> Session:
        """By exact id, up to date. It stays open while there is room, so that only new frames are read."""
        if session_id in self._open:
            session, _ = self._open.pop(session_id)
            session.refresh()
        else:
            session = Session(self, self.locate(session_id))
        self._close_some(OPEN_BYTES - session.log.memory)
        self._open[session_id] = session, time.monotonic()
        return session

    def _close_some(self, room: int) -> None:
        """Keep the latest that fit. Many subagents may take turns, and each would read its log again at every step."""
        all_asked, lately = self.settings.autopilot or self.settings.recall == "always", time.monotonic() - AT_WORK
        for place, (name, (session, used)) in enumerate(list(reversed(self._open.items())), 2):
            at_work = used > lately and (all_asked or session.revision)
            if (place <= LATEST or at_work) and (memory := session.log.memory) <= room:
                room -= memory
            else:
                del self._open[name]

    def log_of(self, session_id: str) -> Log:
        return self.by_id(session_id).log
