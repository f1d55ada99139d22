"""Find session logs in a host's home: `<root>/<workspace>/<session id>/session.v<N>.jsonl[.zstd]`."""

import ntpath
import os
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import zstandard

from dsh_shears.conversation.model import Listing
from dsh_shears.dsh import last_run
from dsh_shears.dsh.log import skim
from dsh_shears.dsh.log.events import VERSION, check_version
from dsh_shears.dsh.log.frames import LogFile, unreadable
from dsh_shears.dsh.profiles import profiles, row, usual_profile
from dsh_shears.locale.errors import ShearsError

ROOT = "sessions"
STORAGE_ROW = "session-persistence-jsonl"
LONGEST_FOLDER = 247  # characters that Windows takes in an ordinary path
MAX_ID_LENGTH = 255
SEARCH_BYTES = 32 << 20  # of logs that one listing may search whole for titles
PEEK_BYTES = 32 << 10  # what each listed session takes from that budget
_LOG_NAME = re.compile(r"session(?:\.v([1-9]\d{0,8}))?\.jsonl(\.zstd)?")


class _LogPath(NamedTuple):
    id: str
    path: str
    version: int
    stat: os.stat_result


class _Archive(msgspec.Struct, rename="camel"):
    archived_session_ids: set[str] = set()


class _Workspaces(msgspec.Struct):
    state: _Archive = msgspec.field(name="global")


def sessions_root(home: Path) -> Path:
    """Where the host keeps its logs: as the user's patch says, else as it did when it last ran."""
    written = row(home, usual_profile(home), STORAGE_ROW).get("root")
    if isinstance(written, str) and Path(written).is_absolute():
        return Path(written)
    run = last_run.read(home)
    return home / (run.sessions if run and run.sessions else ROOT)


def check_storage(root: Path) -> None:
    """Once a host has moved to SQLite, the logs that it leaves behind no longer grow."""
    if (database := root / ".segments" / "sessions.sqlite").exists():
        raise ShearsError("unsupported-format", "sqlite", path=str(database))


def reachable(path: str, platform: str = sys.platform) -> str:
    """A long path as Windows needs it. The host spends five characters of a folder's name on each Chinese one."""
    if platform != "win32" or len(path) <= LONGEST_FOLDER or path.startswith("\\\\?\\"):
        return path
    path = ntpath.abspath(path)
    return f"\\\\?\\UNC{path[1:]}" if path.startswith("\\\\") else f"\\\\?\\{path}"


def _inside(folder: str, name: str) -> str:
    return reachable(f"{folder}{os.sep}{name}")


def _folder_name(session_id: str) -> str:
    """An id as the host spells it on disk: `~XXXX` for each UTF-16 unit that is not plainly safe."""
    unsafe = r"\." if session_id in (".", "..") else r"[^A-Za-z0-9._-]"
    return re.sub(
        unsafe, lambda char: "~" + char[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper(), session_id
    )


def _id_of(folder: str) -> str:
    if "~" not in folder:
        return folder
    return re.sub(
        r"(?:~[0-9A-F]{4})+", lambda run: bytes.fromhex(run[0].replace("~", "")).decode("utf-16-be", "replace"), folder
    )


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208
    except OSError:
        return []


def _log_in(folder: str, session_id: str) -> _LogPath | None:
    """The log of the highest format version in a session's folder."""
    logs = [(int(found[1] or 0), name) for name in _names(folder) if (found := _LOG_NAME.fullmatch(name))]
    if not logs:
        return None
    version, name = max(logs)
    path = _inside(folder, name)
    try:
        return _LogPath(session_id, path, version, os.stat(path))  # noqa: PTH116
    except OSError:
        return None


def _workspaces(root: Path) -> list[str]:
    check_storage(root)
    return [_inside(str(root), name) for name in _names(str(root))]


def _folders(root: Path) -> Iterator[tuple[str, str]]:
    for workspace in _workspaces(root):
        for name in _names(workspace):
            yield _inside(workspace, name), _id_of(name)


def inventory(root: Path) -> dict[str, str]:
    """The folder of every session, by id. Unlike a listing, it fails rather than pass over what it cannot read."""
    check_storage(root)
    found: dict[str, str] = {}
    folder = str(root)
    try:
        for name in os.listdir(folder):  # noqa: PTH208
            folder = _inside(str(root), name)
            is_workspace = name.startswith("--")  # others, such as lost+found, may be closed to us
            found |= {_id_of(each): _inside(folder, each) for each in (os.listdir if is_workspace else _names)(folder)}
    except OSError as error:
        raise ShearsError("sessions-unreadable", path=folder, cause=error.strerror) from None
    return found


def _newest_first(folders: Iterator[tuple[str, str]]) -> list[_LogPath]:
    logs = [log for folder in folders if (log := _log_in(*folder))]
    return sorted(logs, key=lambda log: (-log.stat.st_mtime_ns, log.id))


class SessionFolders:
    def __init__(self, home: Path) -> None:
        self.home = home

    @cached_property
    def root(self) -> Path:
        return sessions_root(self.home)

    def possible_roots(self) -> set[Path]:
        """Every root that a profile of this home may be using."""
        written = (row(self.home, profile, STORAGE_ROW).get("root") for profile in profiles(self.home))
        return {sessions_root(self.home), *(self.home / root for root in (ROOT, *written) if isinstance(root, str))}

    def check_storage(self) -> None:
        check_storage(self.root)

    def logs_changed_since(self, time: int) -> list[Path]:
        """Newest first. `time` is in milliseconds since the epoch."""
        logs = _newest_first(_folders(self.root))
        return [Path(log.path) for log in logs if log.stat.st_mtime_ns >= time * 1_000_000]

    def list_sessions(self, limit: int | None = None) -> list[Listing]:
        """Sessions, newest first. One that cannot be opened is listed with its problem."""
        logs = _newest_first(_folders(self.root))[:limit]
        caches = str(self.home / "storages" / "session_projcache" / "sessions")
        budget = SEARCH_BYTES - len(logs) * PEEK_BYTES
        zstd = zstandard.ZstdDecompressor()
        listings = []
        for session_id, path, version, stat in logs:
            listing = Listing(session_id, "", path, stat.st_mtime_ns // 1_000_000, stat.st_size)
            listings.append(listing)
            try:
                check_version(version)
                with LogFile(path, zstd) as file:
                    header = skim.header(file)
                    listing.cwd, listing.parent = header.cwd, header.parent_session
                    listing.subagent = header.origin == "subagent"
                    folder = path.rsplit(os.sep, 2)[1]
                    title = skim.cached_title(file, header, _inside(caches, f"{folder}.json"))
                    if title is None:
                        whole = stat.st_size <= budget
                        budget -= stat.st_size * whole
                        title = skim.searched_title(file, whole=whole)
                    listing.title = title
            except ShearsError as error:
                listing.problem = str(error)
        return listings

    def archived(self) -> set[str]:
        try:
            stored = (self.home / "storages" / "workspace.json").read_bytes()
            return msgspec.json.decode(stored, type=_Workspaces).state.archived_session_ids
        except (OSError, ValueError):
            return set()

    def _latest(self) -> Path:
        """The newest conversation that the host's sidebar shows."""
        hidden = self.archived()
        logs = _newest_first(folder for folder in _folders(self.root) if folder[1] not in hidden)
        if not logs:
            raise ShearsError("session-not-found", "archived" if hidden else "none", root=str(self.root))
        return Path(next(filter(skim.is_conversation, (log.path for log in logs)), logs[0].path))

    def locate(self, session_id: str, beside: Path | None = None) -> Path:
        """The log of exactly this id, in our root or in that of another log. No id can lead out of the root."""
        if not 0 < len(session_id) <= MAX_ID_LENGTH or re.search(r"[/\\\0]|\A\.\.?\Z", session_id):
            raise ShearsError("invalid-session", "id")
        root, name = beside.absolute().parents[2] if beside else self.root, _folder_name(session_id)
        logs = _newest_first((_inside(workspace, name), session_id) for workspace in _workspaces(root))
        if not logs:
            raise ShearsError("session-not-found", "named", name=repr(session_id), root=str(root))
        return Path(logs[0].path)

    def resolve(self, name: str) -> Path:
        """The log that a person means by `latest`, an id, the start of one, or the path of a log or its folder."""
        if name == "latest":
            return self._latest()
        starts, path = (name, f"session-{name}"), reachable(name)
        folders = () if os.sep in name or not name else _folders(self.root)
        logs = _newest_first(folder for folder in folders if folder[1].startswith(starts))
        exact = [log for log in logs if log.id == name] or [log for log in logs if log.id in starts]
        if exact:
            return Path(exact[0].path)
        if os.path.isfile(path):  # noqa: PTH113
            return Path(path)
        if os.path.isdir(path) and (inside := _log_in(path, "")):  # noqa: PTH112
            return Path(inside.path)
        if len(logs) > 1:
            ids = [log.id for log in logs]
            raise ShearsError("ambiguous-session", name=repr(name), count=len(ids), examples=ids[:2], ids=ids)
        if not logs:
            raise ShearsError("session-not-found", "named", name=repr(name[:MAX_ID_LENGTH]), root=str(self.root))
        return Path(logs[0].path)

    def fork_start(self, folder: str) -> str | None:
        """If the session in this folder is a fork, the id of its first message. It raises if that cannot be told."""
        try:
            if not (os.path.isdir(folder) and os.listdir(folder)):  # noqa: PTH112, PTH208
                return None
        except OSError as error:
            raise unreadable(folder, error) from None
        log = _log_in(folder, "")  # one of an older format is too old for us to have edited its parent
        return skim.fork_start(log.path) if log and log.version >= VERSION else None
