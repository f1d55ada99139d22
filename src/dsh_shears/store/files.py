"""Our files hold session text, so only their owner may read them."""

import os
import sys
from contextlib import suppress
from pathlib import Path

# On Windows a folder takes its parent's rights. There 0o700 would give one that was made in an elevated shell to the
# administrators, and close it to the same user unelevated.
FOLDER_MODE = 0o777 if sys.platform == "win32" else 0o700


def private_folder(path: Path) -> None:
    for folder in (path.parent, path):
        folder.mkdir(FOLDER_MODE, parents=True, exist_ok=True)


def private_file(path: Path) -> Path:
    """Create the file and its folders."""
    private_folder(path.parent)
    if not path.exists():
        path.touch(0o600)
    return path


def write_whole(path: Path, data: bytes) -> None:
    """A write that fails leaves the file as it was."""
    draft = path.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
