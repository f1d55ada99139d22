"""Makes a click command of a function, by its signature.

A parameter named `session` or `workspace` gets that, opened. One named `params` gets the request type that it is
annotated with, whose fields become options; if it defaults to None, it is None when none of them is given. Any other
parameter is an option that only the CLI has. Help is in the catalogue: `help.COMMAND`, and `help.COMMAND.OPTION` or
else `help.option.OPTION`.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_args

import click
from click.shell_completion import CompletionItem

from dsh_shears.cli import texts
from dsh_shears.cli.terminal import Part, one_line, print_json, say, table, tr
from dsh_shears.dsh.profiles import dsh_home, profiles
from dsh_shears.locale.errors import ShearsError
from dsh_shears.params.declare import Arg, Argument, Params, arguments, build

COMMANDS: dict[str, click.Command] = {}  # those of the modules that have been loaded
FILES = (bytes, Path)
SessionName = Annotated[str, Arg("SESSION", unnamed="always")]
TEXT_FILE = Argument("text_file", Annotated[Path, Arg("FILE", flag="file")], required=False)


class Command(click.Command):
    def __init__(self, name: str, function: Callable[..., None], request: type[Params] | None) -> None:
        self.function, self.request = function, request
        self.wanted = inspect.signature(function).parameters
        self.own = [
            Argument(key, SessionName if key == "session" else each.annotation, required=each.default is each.empty)
            for key, each in self.wanted.items()
            if key not in ("params", "workspace")
        ]
        self.fields = arguments(request) if request else []
        self.optional = "params" in self.wanted and self.wanted["params"].default is None
        file = [TEXT_FILE] if any(each.declared.prose for each in self.fields) else []
        declared = {each.name: each for each in [*self.own, *self.fields, *file]}.values()
        options = [
            _parameter(name, each, each.required and not (self.optional and each in self.fields))
            for each in sorted(declared, key=lambda each: (each.name == "dry", each in self.own and not each.required))
        ]
        if name != "demo":  # it reports nothing
            options.append(click.Option(["--json"], is_flag=True, help=tr("help.option.json")))
        super().__init__(name, params=options, help=tr(f"help.{name}"))

    def invoke(self, ctx: click.Context) -> None:
        typed = {key: value for key, value in ctx.params.items() if value not in (None, False, ())}
        try:
            values = {each.name: each.value(typed[each.name], each.spelled) for each in self.own if each.name in typed}
            values["params"] = self._params(typed)
        except ShearsError as error:
            if error.code == "invalid-body":
                ctx.fail(tr(error))
            raise
        if "session" in typed or "workspace" in self.wanted:
            from dsh_shears.cli.workspace import open_workspace  # late: setting up needs none of the engine

            values["workspace"] = workspace = open_workspace()
            values["session"] = workspace.open(typed["session"]) if "session" in typed else None
        self.function(**{key: value for key, value in values.items() if key in self.wanted})

    def _params(self, typed: Mapping[str, Any]) -> Params | None:
        names = {each.name: each.spelled for each in self.fields}
        asked = {name: typed[name] for name in names if name in typed}
        if TEXT_FILE.name in typed:
            if "text" in asked:
                raise ShearsError("invalid-body", "not-together", one="--text", other="--file")
            asked["text"], names["text"] = texts.read(typed[TEXT_FILE.name]), "--file"
        if self.request is None or (self.optional and asked.keys() <= {"dry"}):
            return None
        return build(self.request, asked, names)


def command(function: Callable[..., None]) -> None:
    params = inspect.get_annotations(function).get("params")
    name = function.__name__.removesuffix("_")
    COMMANDS[name] = Command(name, function, get_args(params)[0] if get_args(params) else params)


def finish_if_json(value: object, exit_code: int = 0) -> None:
    """With `--json`, print this and end the command."""
    if wants_json():
        print_json(value)
        raise click.exceptions.Exit(exit_code)


def print_list(value: object, titles: list[str], rows: Iterable[Sequence[Part]], if_none: str) -> None:
    """`value` with `--json`, and else its rows."""
    finish_if_json(value)
    if value:
        table(titles, rows)
    else:
        say(if_none)


def wants_json() -> bool:
    return bool(click.get_current_context().params["json"])


def _parameter(name: str, argument: Argument, required: bool) -> click.Parameter:
    """click only splits the line. The words are read by `Argument`, as those of a slash command are."""
    settings: dict[str, Any] = {"required": required, "shell_complete": partial(_complete, argument)}
    settings["type"] = str if argument.kind in FILES or argument.metavar == "SESSION" else _in_encoding
    if argument.declared.unnamed == "always":
        metavar = argument.metavar if required else f"[{argument.metavar}]" + "..." * argument.repeats
        return click.Argument([argument.name], metavar=metavar, nargs=-1 if argument.repeats else 1, **settings)
    own = f"help.{name}.{argument.flag}"
    words = tr(own) if tr(own) != own else tr(f"help.option.{argument.flag}")
    settings = {"is_flag": True} if argument.kind is bool else settings | {"metavar": argument.metavar}
    return click.Option([f"--{argument.flag}", argument.name], multiple=argument.repeats, help=words, **settings)


def _in_encoding(word: str) -> str:
    try:
        return word.encode().decode()
    except UnicodeEncodeError:
        raise click.BadParameter(tr("usage.encoding")) from None


def _complete(argument: Argument, _: object, __: object, start: str) -> list[CompletionItem]:
    names = dict.fromkeys(profiles(dsh_home()) if argument.name == "profile" else argument.choices, "")
    if argument.kind in FILES or start.startswith((".", "~")) or Path(start).name != start:
        return [CompletionItem(start, type="file")]
    if "SESSION" in argument.metavar:
        from dsh_shears.cli.workspace import session_titles

        names = session_titles(start)
    matching = (name for name in names if name.startswith(start) and name.isprintable())
    return [CompletionItem(name, help=one_line(names[name]) or None) for name in matching]
