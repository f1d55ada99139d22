"""What a tool call is about to do to files, as far as its arguments show."""

import ntpath
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from dsh_shears.conversation.exchange import unfolded
from dsh_shears.dsh.calls import called

PATH_ARGUMENTS = ("file_path", "path", "workdir", "cwd", "cd")
EITHER = {"grep": "(?:{}|{})", "glob": "{{{},{}}}"}  # how each one's `pattern` matches one text or another
MOST_NAMES = 2_000  # of one command or script that are looked for on disk

NAME = re.compile(r"""[^\s'"`;|&<>()=,{}]{1,260}""")
_QUOTED_NAME = re.compile(r"""(?=(['"])([^'"\n]{1,260})\1)""")
_CD = re.compile(r"""\b(?:cd|pushd|Set-Location) +(?:"([^"]+)"|'([^']+)'|([^\s;&|]+))""")
_PIPELINE = re.compile(r"""(?:'[^']*'|"[^"]*"|>&|&>|\|(?!\|)|[^;&|\n])+""")
_HARMLESS_TEXT = re.compile(r"""'[^']*'|"[^"$`]*"|\d?>&\d|[\d&]?> ?(?:/dev/null|\$null|nul\b)""")
_READ_ONLY = re.compile(
    r"\s*(?:(?:e?grep|rg|cat|head|tail|wc|ls|cd|echo|diff|sort(?!.* -o)|sed -n(?!.* -i)|cut|tr|findstr|Select-String"
    r"|Get-Content|git (?:add|commit|diff|grep|log|show|status))(?: [^>$`]*)?)?"
)
_REDIRECTED = re.compile(r"""(?<!>)>\|?\s*("[^"]+"|'[^']+'|[^\s;&|>]+)""")
_OPERANDS = r"\b([^;|&\n]*)"
_COPIES = re.compile(
    r"\b(?:mv|cp|ln|install|rsync|dd|move|copy\w*|rename|os\.replace|(?:Move|Copy|Rename)-Item)" + _OPERANDS, re.I
)
_SAVES = re.compile(r"\b(?:tee|sponge|Set-Content|Out-File)" + _OPERANDS, re.I)
_REMOVES = re.compile(r"\b(?:rm|del|erase|unlink|shred|os\.remove|Remove-Item)" + _OPERANDS, re.I)
_WRITES = re.compile(
    r""">|['"][war]b?\+['"]|['"][wa][bt]?['"]|write|save|dump|\s-p?i\b|set_key|\b(?:tee|cp|mv)\b|copy|Set-Content|Out-File""",
    re.I,
)
_JS_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`(?:[^`\\$]|\\.|\$(?!\{))*`""")
_OWN_FILE_ACCESS = re.compile(r"\b(?:import|require|open|getBuiltinModule)\b")
_CHANGING_TOOL = re.compile(r"write|edit|patch|save|replace|create|update|insert|put|exec|run|shell|eval", re.I)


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
    removed: Sequence[str] = ()


_CHANGES = {
    "write": FileArguments("file_path", "content"),
    "edit": FileArguments("file_path", "new_string", "old_string"),
    "str_replace_editor": FileArguments("path", "new_str", "old_str"),
}


def effect_on_files(tool: str, arguments: dict[str, Any]) -> FileArguments | Script | None:
    """None if it cannot remove text from a file. The tools that a program calls are judged when it calls them."""
    if change := _CHANGES.get(tool):
        needed = filter(None, (change.path, change.old or change.new))
        return change if all(isinstance(arguments.get(name), str) for name in needed) else None
    call, values = called(tool, arguments, seq=0, turn=0), _strings(arguments)
    text = "\n".join(values)
    if call.kind == "command":
        return _command(call.target, _strings(arguments.get("workdir")))
    if call.kind == "program" and _OWN_FILE_ACCESS.search(_JS_STRING.sub("", str(arguments.get("code", text)))):
        return Script(text, names_in(text), runs=True)
    if call.kind == "change":
        return Script(text, [each.target for each in unfolded([call])])
    changes = call.kind == "other" and _CHANGING_TOOL.search(tool)
    return Script(text, [value for value in values if "\n" not in value]) if changes else None


def _command(command: str, folders: list[str]) -> Script | None:
    """A read-only part counts too if another part could catch its output, as `{ …; } > file` does."""
    bare = {part: _HARMLESS_TEXT.sub("", part) for part in _PIPELINE.findall(command)}
    if not (acting := [part for part in bare if not all(map(_READ_ONLY.fullmatch, bare[part].split("|")))]):
        return None
    text = command if any(re.search(r"[>|]|<<", bare[part]) for part in acting) else "\n".join(acting)
    overwritten = [name.strip("'\"") for name in _REDIRECTED.findall(text)]
    overwritten += (name for operands in _SAVES.findall(text) for name in names_in(operands.partition("<")[0]))
    for operands in _COPIES.findall(text):
        source, *others = [name for name in NAME.findall(operands) if not name.startswith("-")] or [""]
        overwritten += (name for name in names_in(operands) if name != source)
        overwritten += (
            f"{folder}/{ntpath.basename(name)}" for folder in others[-1:] for name in (source, *others[:-1])
        )
    return Script(
        text,
        names_in(text),
        runs=True,
        folders=["".join(groups) for groups in _CD.findall(command)] + folders,
        overwritten=overwritten[:MOST_NAMES],
        removed=[name for operands in _REMOVES.findall(text) for name in names_in(operands)][:MOST_NAMES],
    )


def may_write(program: str) -> bool:
    return bool(_WRITES.search(program))


def names_in(text: str) -> list[str]:
    found = [*NAME.findall(text), *(name for _, name in _QUOTED_NAME.findall(text))]
    return list(dict.fromkeys(found))[:MOST_NAMES]


def _strings(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [text for each in (value.values() if isinstance(value, dict) else value) for text in _strings(each)]
    return [value] if isinstance(value, str) else []
