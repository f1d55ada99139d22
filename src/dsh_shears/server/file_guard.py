"""Keeps a stand-in from being saved over the text that it stands for.

The model reads `KEY=[KEY]`, and writes that back. Where a call changes a file with the host's own tools, the file's own
text is put back into the call. Where that cannot be done for certain, the call is refused.
"""

import ntpath
import os
import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct

from dsh_shears.dsh.file_calls import PATH_ARGUMENTS, FileArguments, Script, effect_on_files, names_in
from dsh_shears.locale.errors import ShearsError
from dsh_shears.replacing.replacements import Replacements, any_of
from dsh_shears.replacing.restoring import put_back
from dsh_shears.server.rpc import Caller
from dsh_shears.session.session import Session
from dsh_shears.view import stand_ins

CHANGED_BYTES = 64 << 20  # of a file that a tool is about to change
NAMED_BYTES = 2 << 20  # of a file that a command only names

Files = dict[str, str | None]  # those that exist. A folder is empty; None for a file that is too large, or no text


class Verdict(Struct):
    """Other arguments for the call."""

    paths: dict[str, str] = {}  # the host's permissions must judge these
    texts: dict[str, object] = {}  # only the tool may see these: a reviewer of calls is a model too
    refusal: str = ""


def check(session: Session, call: Caller, tool: str, arguments: dict[str, Any]) -> Verdict:
    guard = _Guard(session, call, stand_ins.read_through(session.view))
    given = {name: path for name in PATH_ARGUMENTS if isinstance(path := arguments.get(name), str)}
    paths = {name: real for name, path in given.items() if (real := guard.real_path(path)) != path}
    arguments = arguments | paths
    try:
        match effect_on_files(tool, arguments):
            case FileArguments() as change:
                guard.require_read_again([arguments[change.path]], str(arguments.get(change.new) or ""))
                return Verdict(paths, guard.restored(change, arguments))
            case Script() as script:
                guard.require_read_again(script.names, script.text)
                guard.require_harmless(script)
    except ShearsError as error:
        if error.code != "stand-in":
            raise
        return Verdict(refusal=error.text(session.view.language))
    return Verdict(paths)


class _Guard:
    def __init__(self, session: Session, call: Caller, replacements: Replacements) -> None:
        self._session, self._call, self._replacements = session, call, replacements

    def _read(self, paths: list[str], limit: int) -> Files:
        return self._call.ask("files", Files, sessionId=self._session.id, paths=paths, limit=limit)

    def _stand_ins(self, text: str) -> dict[str, str]:
        """How each old text that it holds is shown."""
        shown, marks = self._replacements.marked(text)
        return {mark.original: shown[mark.start : mark.end] for mark in marks}

    def real_path(self, path: str) -> str:
        """A file or folder whose name was replaced is meant, unless one has the name as written."""
        olds = {
            stand_in: old for stand_in, old in self._replacements.stand_ins.items() if stand_in and stand_in in path
        }
        if not olds:
            return path
        folder = ntpath.dirname(path)
        real, real_folder = (any_of(olds).sub(lambda found: olds[found[0]], each) for each in (path, folder))
        there = self._read([path, real, folder, real_folder], 0)
        if path in there or real in there:
            return path if path in there else real
        return real_folder + path[len(folder) :] if real_folder in there and folder not in there else path

    def require_read_again(self, paths: list[str], text: str) -> None:
        """After an undo, the model's own earlier calls still tell it that the file has the stand-in."""
        names = set(map(ntpath.basename, paths))
        for path, step in stand_ins.left_behind(self._session.view, self._replacements):
            named = ntpath.basename(path) in names and _holds(text, step.new)
            if named and step.matches(self._read([path], CHANGED_BYTES).get(path) or ""):
                raise ShearsError("stand-in", "undone", path=path)

    def restored(self, change: FileArguments, arguments: dict[str, Any]) -> dict[str, object]:
        """The arguments that make the change in the file as it really is."""
        path, new = arguments[change.path], str(arguments.get(change.new) or "")
        text = self._read([path], CHANGED_BYTES).get(path, "")
        if text is None:
            self._require_no_stand_in(path, [new])
            return {}
        if change.old or "\r\n" not in new:  # the host reads, and edits, with plain line ends
            text, new = text.replace("\r\n", "\n"), new.replace("\r\n", "\n")
        if not (held := self._stand_ins(text)):
            return {}
        if not change.old:
            return {change.new: self._put_back(path, text, new, held)}

        old, shown = arguments[change.old].replace("\r\n", "\n"), self._replacements.shown(text)
        if not old or old not in shown:  # a program, which reads files as they are, may name the old text itself
            self._require_kept(path, text.replace(old, new) if old else text, held)
            return {}
        if shown.count(old) > 1 and not arguments.get("replace_all"):
            raise ShearsError("stand-in", "ambiguous", path=path, n=shown.count(old))
        edited = self._put_back(path, text, shown.replace(old, new), held)
        as_asked = edited == text.replace(old, new) and text.count(old) == shown.count(old)
        return {} if as_asked else {change.old: text, change.new: edited}

    def _put_back(self, path: str, text: str, edited: str, held: dict[str, str]) -> str:
        restored = put_back(self._replacements, text, edited)
        if restored.doubtful:
            raise ShearsError(
                "stand-in", "moved" if restored.doubtful[0] else "blank", path=path, text=restored.doubtful[0]
            )
        self._require_kept(path, restored.text, held)
        return restored.text

    def _require_kept(self, path: str, text: str, held: dict[str, str]) -> None:
        """To the model a stand-in looks like something that it can drop, or move to another file."""
        for original, stand_in in held.items():
            if original not in text:
                raise ShearsError("stand-in", "removed" if stand_in else "blank", path=path, text=stand_in)

    def require_harmless(self, script: Script) -> None:
        """It must not bring a stand-in, by itself or from a file that it names, to a file that holds the old text."""
        files = self._named(script.text, script.names, script.folders)
        sources = [script.text]
        for text in filter(None, files.values()):
            if self._has_stand_in(text) and not self._stand_ins(text):
                sources.append(text)
                if script.runs:  # this file may be what it runs
                    self._refuse(self._named(text, names_in(text), script.folders), [text])
        self._refuse(files, [script.text])
        names = {ntpath.basename(name) for name in script.overwritten}
        overwritten = {path: text for path, text in files.items() if ntpath.basename(path) in names}
        self._refuse(overwritten, sources, blank=True)
        for path in (path for path, text in overwritten.items() if text is None):
            self._require_no_stand_in(path, sources)

    def _require_no_stand_in(self, unread: str, sources: list[str]) -> None:
        """A file in another encoding may hold the old text too."""
        if any(map(self._has_stand_in, sources)):
            raise ShearsError("stand-in", "unread", path=unread)

    def _has_stand_in(self, text: str) -> bool:
        return any(_holds(text, stand_in) for stand_in in self._replacements.stand_ins if stand_in)

    def _named(self, text: str, names: list[str], folders: Sequence[str]) -> Files:
        """The files that it may mean, those that the session has worked on among them."""
        paths = [posixpath.join(folder, os.path.expanduser(name)) for folder in ("", *folders) for name in names]  # noqa: PTH111
        if self._has_stand_in(text):
            ends = [ntpath.basename(name) for name in names]
            worked_on = {each.target for each in self._session.view.all_work if each.kind in ("read", "change")}
            paths += (path for path in worked_on if any(fnmatchcase(ntpath.basename(path), end) for end in ends))
        return self._read(paths, NAMED_BYTES)

    def _refuse(self, files: Files, sources: list[str], *, blank: bool = False) -> None:
        for path, text in files.items():
            for stand_in in self._stand_ins(text or "").values():
                if any(_holds(source, stand_in) for source in sources) if stand_in else blank:
                    raise ShearsError("stand-in", "command" if stand_in else "blank", path=path, text=stand_in)


def _holds(script: str, stand_in: str) -> bool:
    """A shell or a pattern may have it with backslashes."""
    return stand_in in script or stand_in in script.replace("\\", "")
