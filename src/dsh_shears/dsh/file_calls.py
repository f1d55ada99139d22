"""What a tool call is about to do to files, as far as its arguments show."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from dsh_shears.conversation.exchange import unfolded
from dsh_shears.dsh.calls import called

PATH_ARGUMENTS = ("file_path", "path", "workdir", "cwd")
MOST_NAMES = 2_000  # of one command or script that are looked for on disk

_NAME = re.compile(r"""[^\s'"`;|&<>()=,{}]{1,260}""")
_QUOTED_NAME = re.compile(r"""(?=(['"])([^'"\n]{1,260})\1)""")
_ENTERED = re.compile(r"""\b(?:cd|pushd|Set-Location) +(?:"([^"]+)"|'([^']+)'|([^\s;&|]+))""")
_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*"|\d?>&\d|\d?> ?/dev/null""")
_LOOKS = re.compile(
    r"\s*(?:(?:e?grep|rg|cat|head|tail|wc|ls|cd|echo|diff|findstr|Select-String|Get-Content"
    r"|git (?:add|commit|diff|grep|log|show|status))(?: [^>$`]*)?)?"
)
_ONTO = re.compile(
    r"(?:(?<!>)>(?!>)|\b(?:mv|cp|tee|move|copy|(?:Move|Copy)-Item|Set-Content|Out-File)\b)([^;|&\n]*)", re.IGNORECASE
)
_OWN_FILE_ACCESS = re.compile(r"\b(?:import|require|open|getBuiltinModule)\b")


class FileArguments(NamedTuple):
    """The names of the arguments with which one of the host's own tools changes a file."""

    path: str
    new: str
    old: str = ""  # none if `new` is the whole file


class Script(NamedTuple):
    """Any other call that may write files, of which we see only the text."""

    text: str
    names: list[str]  # that may be files
    runs: bool = False  # it is a command or a program, and so may run one of them
    folders: Sequence[str] = ()  # in which it may look for them
    overwritten: Sequence[str] = ()  # the names that it redirects, copies or moves to


_CHANGES = {
    "write": FileArguments("file_path", "content"),
    "edit": FileArguments("file_path", "new_string", "old_string"),
    "str_replace_editor": FileArguments("path", "new_str", "old_str"),
}


def effect_on_files(tool: str, arguments: dict[str, Any]) -> FileArguments | Script | None:
    """None if it can cost no file any of its text. The tools that a program calls are judged when it calls them."""
    if change := _CHANGES.get(tool):
        needed = filter(None, (change.path, change.old or change.new))
        return change if all(isinstance(arguments.get(name), str) for name in needed) else None
    call, values = called(tool, arguments, seq=0, turn=0), _strings(arguments)
    text = "\n".join(values)
    if call.kind == "command" and not all(map(_LOOKS.fullmatch, re.split(r"[;|&\n]", _QUOTED.sub("", call.target)))):
        folders = ["".join(groups) for groups in _ENTERED.findall(call.target)]
        onto = [name for rest in _ONTO.findall(call.target) for name in names_in(rest)[-1:]]
        folders += _strings(arguments.get("workdir"))
        return Script(call.target, names_in(call.target), runs=True, folders=folders, overwritten=onto)
    if call.kind == "program" and _OWN_FILE_ACCESS.search(text):
        return Script(text, names_in(text), runs=True)
    if call.kind == "change":
        return Script(text, [each.target for each in unfolded([call])])
    return Script(text, [value for value in values if "\n" not in value]) if call.kind == "other" else None


def names_in(text: str) -> list[str]:
    found = [*_NAME.findall(text), *(name for _, name in _QUOTED_NAME.findall(text))]
    return list(dict.fromkeys(found))[:MOST_NAMES]


def _strings(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [text for each in (value.values() if isinstance(value, dict) else value) for text in _strings(each)]
    return [value] if isinstance(value, str) else []
