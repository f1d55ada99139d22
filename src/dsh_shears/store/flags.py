"""A small file for each session with edits, and for each family of forks.

The bridge reads them, so it knows without the engine which requests must not go out unedited. A file holds `1` if
requests need the engine and `0` if it is only worth asking, then the session's revision. Its time tells the bridge
that the edits have changed, and its revision tells us when the store is older than it should be.
So a flag outlives the edits that `clean` removes, and stops the session if it comes back.
"""

from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from dsh_shears.locale.errors import ShearsError
from dsh_shears.store.files import private_folder, write_whole

SOME_REVISION = 1  # there have been edits, and it is not known how many


class Flag(Struct, frozen=True):
    required: bool
    revision: int


class Flags:
    def __init__(self, anchor: Path) -> None:
        self._folder = anchor / "flags"
        self.read_only = False  # writes go nowhere

    def any(self) -> bool:
        return any(self._folder.glob("*.flag"))

    def remove(self, name: str) -> None:
        try:
            self._path(name).unlink(missing_ok=True)
        except OSError as error:
            raise self._failure(error) from error

    def get(self, name: str) -> Flag | None:
        """Anything but `0` means required, to be on the safe side. An empty file is no sign of stored edits."""
        try:
            required, _, revision = self._path(name).read_bytes().partition(b" ")
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise self._failure(error) from error
        unknown = SOME_REVISION if required else 0
        return Flag(required != b"0", int(revision) if revision.isdigit() else unknown)

    def revision(self, name: str) -> int:
        flag = self.get(name)
        return flag.revision if flag else 0

    def set(self, name: str, flag: Flag) -> None:
        if self.read_only:
            return
        try:
            private_folder(self._folder)
            write_whole(self._path(name), b"%d %d" % (flag.required, flag.revision))
        except OSError as error:
            raise self._failure(error) from error

    def restore(self, names: list[str]) -> None:
        """Flags do not come back with a store from a backup or from another machine."""
        for name in names:
            if self.get(name) is None:
                self.set(name, Flag(required=True, revision=SOME_REVISION))

    def _path(self, name: str) -> Path:
        return self._folder / (quote(name, safe="!*'()") + ".flag")  # as JavaScript's encodeURIComponent

    def _failure(self, error: OSError) -> ShearsError:
        return ShearsError("store-unavailable", "disk", path=str(self._folder), cause=str(error))
