"""A host profile on disk, and how a bundle goes into it with no package manager and no symlink.

The host loads a bundle that is in the profile's `node_modules` and named twice in its `package.json`: among the
dependencies and among the bundles. The dependency is a `link:` to a second copy, because the host's own plugin
manager runs pnpm, which turns the first copy into a link to that target and fails if the target is the copy itself.

A change is staged beside the profile and made by renames, and a failure puts back what was there.
"""

import itertools
import json
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from dsh_shears.locale.errors import ShearsError

BOM = "\ufeff"


class Manifest:
    """A profile's `package.json`, written back with the key order, indentation and line endings that it had."""

    def __init__(self, profile: Path) -> None:
        self.path = profile / "package.json"
        try:
            self.text = self.path.read_bytes().decode()
            self._data = json.loads(self.text.removeprefix(BOM))
            self.bundles: list[str] = self._data["dsh"]["profile"]["bundles"]
            self.dependencies: dict[str, str] = self._data.get("dependencies", {})
            if not (isinstance(self.bundles, list) and isinstance(self.dependencies, dict)):
                raise TypeError
        except (OSError, ValueError, RecursionError) as error:
            raise ShearsError("bad-profile", "not-json", file=str(self.path), cause=str(error)) from None
        except (KeyError, TypeError):
            raise ShearsError("bad-profile", "shape", file=str(self.path)) from None

    def encode(self) -> bytes:
        data: dict[str, Any] = self._data | ({"dependencies": self.dependencies} if self.dependencies else {})
        start, end = self.text.index("{"), self.text.rindex("}") + 1
        layout = re.match(r"\{[ \t]*(\r\n|\n|\r)\s*?([ \t]{0,16})\"", self.text[start:])
        if layout:
            body = json.dumps(data, ensure_ascii=False, indent=layout[2]).replace("\n", layout[1])
        else:
            body = json.dumps(data, ensure_ascii=False, separators=None if '": ' in self.text else (",", ":"))
        return (self.text[:start] + body + self.text[end:]).encode(errors="backslashreplace")


def _copies(profile: Path, name: str) -> tuple[Path, Path]:
    """The folder that the host loads, and the one that the dependency points at."""
    return profile / "node_modules" / name, profile / f".{name}"


def add_bundle(
    profile: Path,
    source: Path,
    extra: Mapping[str, str] | None = None,
    *,
    name_it: bool = True,
    displaces: Iterable[Path] = (),
) -> bool:
    """Copy in the bundle at `source`, with `extra` files, and name it in the manifest. False if all was so already."""
    name = json.loads((source / "package.json").read_bytes())["name"]
    files = _contents(source) | {Path(file): text.encode() for file, text in (extra or {}).items()}
    loaded, linked = _copies(profile, name)
    manifest = Manifest(profile)
    link = f"link:{linked.name}"
    named = not name_it or (name in manifest.bundles and manifest.dependencies.get(name) == link)
    with _transaction(profile) as change:
        stale = [folder for folder in (linked, loaded) if _contents(folder) != files]
        for folder in stale:
            change.put(folder, files)
        for path in displaces:
            change.remove(path)
        if not named:
            manifest.dependencies[name] = link
            if name not in manifest.bundles:
                manifest.bundles.append(name)
            change.write(manifest)
    return bool(stale) or not named


def remove_bundle(profile: Path, name: str) -> None:
    """The manifest goes first, so that the host is never told to load a folder that is gone."""
    manifest = Manifest(profile)
    with _transaction(profile) as change:
        if name in manifest.bundles or name in manifest.dependencies:
            manifest.bundles[:] = [bundle for bundle in manifest.bundles if bundle != name]
            manifest.dependencies.pop(name, None)
            change.write(manifest)
        for folder in _copies(profile, name):
            change.remove(folder)
    with suppress(OSError):  # it stays if it holds anything else
        (profile / "node_modules").rmdir()


def _contents(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class _Transaction:
    """Steps that each leave in `undo` the way to take them back."""

    def __init__(self, scratch: Path, undo: ExitStack) -> None:
        self._names = (scratch / str(number) for number in itertools.count())
        self._undo = undo

    def put(self, folder: Path, files: Mapping[Path, bytes]) -> None:
        staged = next(self._names)
        for file, content in files.items():
            (staged / file).parent.mkdir(parents=True, exist_ok=True)
            (staged / file).write_bytes(content)
        folder.parent.mkdir(exist_ok=True)
        self.remove(folder)
        self._move(staged, folder)

    def remove(self, folder: Path) -> None:
        with suppress(FileNotFoundError):
            self._move(folder, next(self._names))

    def write(self, manifest: Manifest) -> None:
        target, old, new = manifest.path.resolve(), next(self._names), next(self._names)
        shutil.copy2(target, old)
        new.write_bytes(manifest.encode())
        shutil.copymode(target, new)
        new.replace(target)
        self._undo.callback(old.replace, target)

    def _move(self, source: Path, target: Path) -> None:
        source.rename(target)
        self._undo.callback(target.rename, source)


@contextmanager
def _transaction(profile: Path) -> Iterator[_Transaction]:
    # Not tempfile's folder: made in an elevated Windows shell, that is closed to the same user unelevated, and what is
    # renamed out of it keeps those rights.
    scratch = profile / f".staging-{uuid4().hex[:8]}"
    try:
        scratch.mkdir()
        with ExitStack() as undo:
            yield _Transaction(scratch, undo)
            undo.pop_all()
    except OSError as error:
        raise ShearsError("profile-not-writable", folder=str(profile), cause=str(error)) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
