"""Keeps a stand-in from being saved over the text that it stands for.

The model reads `KEY=[KEY]`, and writes that back. Where a call changes a file with the host's own tools, the file's own
text is put back into the call. Where that cannot be done for certain, the call is refused.
"""

import ntpath
import os
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from dsh_shears.dsh.file_calls import FileArguments, Script, may_write, names_in
from dsh_shears.locale.errors import ShearsError
from dsh_shears.replacing.replacements import Replacements, is_name
from dsh_shears.replacing.restoring import put_back, word_around, words
from dsh_shears.server.guard.disk import Disk, Files
from dsh_shears.view.view import View

CHANGED_BYTES = 64 << 20  # of a file that a tool is about to change
NAMED_BYTES = 2 << 20  # of a file that a command only names


class FileGuard:
    def __init__(self, view: View, disk: Disk, replacements: Replacements) -> None:
        self._view, self._disk, self.replacements = view, disk, replacements

    def judge(self, effect: FileArguments | Script, arguments: dict[str, Any]) -> dict[str, object]:
        """The arguments that make the change in the file as it really is. It raises if there are none."""
        if isinstance(effect, FileArguments):
            return self._restored(effect, arguments)
        self._require_harmless(effect)
        return {}

    def _stand_ins(self, text: str) -> dict[str, str]:
        """How each old text that it holds is shown."""
        shown, marks = self.replacements.marked(text)
        return {mark.original: shown[mark.start : mark.end] for mark in marks}

    def _restored(self, change: FileArguments, arguments: dict[str, Any]) -> dict[str, object]:
        path, new = arguments[change.path], str(arguments.get(change.new) or "")
        if (text := self._disk.read([path], CHANGED_BYTES).get(path, "")) is None:
            self._refuse_stand_ins({path: None}, [new], overwritten=True)
            return {}
        if change.old or "\r\n" not in new:  # the host reads, and edits, with plain line ends
            text, new = text.replace("\r\n", "\n"), new.replace("\r\n", "\n")
        if not (held := self._stand_ins(text)):
            return self._with_real_names(change, new)
        if not change.old:
            return {change.new: self._put_back(path, text, new, held)}

        old, shown = arguments[change.old].replace("\r\n", "\n"), self.replacements.shown(text)
        if not old or old not in shown:  # a program, which reads files as they are, may name the old text itself
            self._require_kept(path, text.replace(old, new) if old else text, held)
            return {}
        if shown.count(old) > 1 and not arguments.get("replace_all"):
            raise ShearsError("stand-in", "ambiguous", path=path, n=shown.count(old))
        edited = self._put_back(path, text, shown.replace(old, new), held)
        as_asked = edited == text.replace(old, new) and text.count(old) == shown.count(old)
        return {} if as_asked else {change.old: text, change.new: edited}

    def _with_real_names(self, change: FileArguments, new: str) -> dict[str, object]:
        """A name that would be replaced again when the file is read is saved as its old one. A secret never is."""
        saved = self.replacements.as_original(new)
        return {change.new: saved} if saved != new and all(map(is_name, self.replacements.ambiguous.values())) else {}

    def _put_back(self, path: str, text: str, edited: str, held: dict[str, str]) -> str:
        restored = put_back(self.replacements, text, edited)
        if restored.doubtful:
            stand_in = restored.doubtful[0]
            raise ShearsError("stand-in", "moved" if stand_in else "blank", path=path, text=stand_in)
        self._require_kept(path, restored.text, held)
        return restored.text

    def _require_kept(self, path: str, text: str, held: dict[str, str]) -> None:
        """To the model a stand-in looks like something that it can drop, or move to another file."""
        for original, stand_in in held.items():
            if original not in text:
                raise ShearsError("stand-in", "removed" if stand_in else "blank", path=path, text=stand_in)

    def _require_harmless(self, script: Script) -> None:
        """It must not bring a stand-in, by itself or from a file that it names, to a file that holds the old text."""
        files = self._files_named(script.names, script.folders, known_too=self._has_stand_in(script.text))
        copies = [text for text in files.values() if text and self._has_stand_in(text) and not self._stand_ins(text)]
        for program in filter(may_write, copies) if script.runs else ():  # this file may be what it runs
            self._refuse_stand_ins(self._files_named(names_in(program), script.folders, known_too=True), [program])
        self._refuse_stand_ins(files, [script.text])
        sources = [script.text, *copies]
        onto = self._files_named(script.overwritten, script.folders, known_too=any(map(self._has_stand_in, sources)))
        self._refuse_stand_ins(onto, sources, overwritten=True)
        for path, text in self._files_named(script.removed, script.folders, known_too=False).items():
            secrets = {old: each for old, each in self._stand_ins(text or "").items() if not is_name(old)}
            self._require_kept(path, "", secrets)

    def _has_stand_in(self, text: str) -> bool:
        text += text.replace("\\", "")
        return any(stand_in in text for stand_in in self.replacements.stand_ins if stand_in)

    @cached_property
    def _worked_on(self) -> set[str]:
        return {each.target for each in self._view.all_work if each.kind in ("read", "change")}

    def _files_named(self, names: Sequence[str], folders: Sequence[str], *, known_too: bool) -> Files:
        """The files that they may mean. `known_too` adds those that the session worked on, for a `*` or a variable."""
        paths = [posixpath.join(folder, os.path.expanduser(name)) for folder in ("", *folders) for name in names]  # noqa: PTH111
        if ends := [ntpath.basename(name) for name in names if known_too]:
            paths += (path for path in self._worked_on if any(fnmatchcase(ntpath.basename(path), end) for end in ends))
        return self._disk.read(paths, NAMED_BYTES)

    def _refuse_stand_ins(self, files: Files, sources: list[str], *, overwritten: bool = False) -> None:
        """Raises if a source mentions the stand-in for a text in one of the files.

        An `overwritten` file also loses a text whose stand-in is blank, and one that we cannot read may hold any.
        """
        for path, text in files.items():
            if text is None:
                if overwritten and _mention(sources, *filter(None, self.replacements.stand_ins)):
                    raise ShearsError("stand-in", "unread", path=path)
                continue
            shown, marks = self.replacements.marked(text)
            for stand_in, word in {(shown[each.start : each.end], word_around(shown, each)) for each in marks}:
                if _mention(sources, stand_in, word) if stand_in else overwritten:
                    raise ShearsError("stand-in", "command" if stand_in else "blank", path=path, text=stand_in)


def _mention(scripts: list[str], *wanted: str) -> bool:
    """As a word. A shell or a pattern may have it with backslashes, or after a `\\n`."""
    forms = (form for each in scripts for form in (each, each.replace("\\", ""), re.sub(r"\\[nrt]", " ", each)))
    return any(any(words(word, form)) for form in forms for word in wanted)
