"""The files as the agent's tools see them, and the real names of those whose names were replaced."""

import re
from typing import Any

from dsh_shears.bridge.rpc import Caller
from dsh_shears.dsh.file_calls import EITHER, NAME, PATH_ARGUMENTS
from dsh_shears.replacing.replacements import Replacements, any_of, is_name

Files = dict[str, str | None]  # those that exist. A folder is empty; None for a file that is too large, or no text
_AFTER_SEPARATOR = re.compile(r"(?<=[/\\])")


class Disk:
    def __init__(self, call: Caller, session: str) -> None:
        self._call, self._session = call, session

    def read(self, paths: list[str], limit: int) -> Files:
        return self._call.ask("files", Files, sessionId=self._session, paths=paths, limit=limit) if paths else {}

    def with_real_names(self, replacements: Replacements, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Those of the arguments that name, or search for, something that is on disk under its old text."""
        olds = {stand_in: old for stand_in, old in replacements.stand_ins.items() if stand_in}
        plain = {stand_in: old for stand_in, old in olds.items() if re.fullmatch(r"[\w.-]+", old)}  # safe in a shell

        def real(value: object, name: str) -> object:
            if isinstance(value, dict):
                return {key: real(each, key) for key, each in value.items()}
            if isinstance(value, list):
                return [real(each, name) for each in value]
            if isinstance(value, str) and name in PATH_ARGUMENTS:
                return self._real_path(value, olds)
            if isinstance(value, str) and name == "command":
                return NAME.sub(lambda word: self._real_path(word[0], plain) if _is_path(word[0]) else word[0], value)
            if isinstance(value, str) and name == "pattern" and tool in EITHER:
                # Only names: a search for a part of a secret would tell the model what that is.
                either = {each: EITHER[tool].format(each, old) for each, old in olds.items() if is_name(each + old)}
                return _swapped(value, either)
            return value

        return {name: changed for name, value in arguments.items() if (changed := real(value, name)) != value}

    def _real_path(self, path: str, olds: dict[str, str]) -> str:
        """Folder by folder. A stand-in becomes the real name if only that exists on disk."""
        found = ""
        for part in _AFTER_SEPARATOR.split(path):
            written, real = found + part, found + _swapped(part, olds)
            only_real = real != written and list(self.read([written, real], 0)) == [real]
            found = real if only_real else written
        return found


def _is_path(word: str) -> bool:
    return bool(re.search(r"[/\\]|\.\w", word))


def _swapped(text: str, others: dict[str, str]) -> str:
    return any_of(others).sub(lambda found: others[found[0]], text) if others else text
