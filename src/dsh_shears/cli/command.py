"""Makes a click command of a function, by its signature.

A parameter named `session` or `workspace` gets that, opened. One named `params` gets the request type that it is
annotated with, whose fields become options. Any other is an option that only the CLI has. Help is in the catalogue:
`help.COMMAND`, and `help.COMMAND.OPTION` or else `help.option.OPTION`.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_args

import click
from click.shell_completion import CompletionItem

from dsh_shears.cli import texts
from dsh_shears.cli.terminal import one_line, print_json, tr
from dsh_shears.dsh.profiles import dsh_home, profiles
from dsh_shears.locale.errors import ShearsError
from dsh_shears.params.declare import Arg, Argument, Params, arguments, build

COMMANDS: dict[str, click.Command] = {}  # those of the modules that have been loaded
SessionName = Annotated[str, Arg("SESSION", unnamed="always")]
TEXT_FILE = Argument("file", str, required=False)


def command(function: Callable[..., None], request: type[Params] | None = None, name: str = "") -> None:
    """`request` is the type of `params`, for a function that serves several commands.

    If that parameter may be None, it is when none of the request's options is given.
    """
    name, wanted = name or function.__name__.rstrip("_"), inspect.signature(function).parameters
    if "params" in wanted:
        request = request or (*get_args(wanted["params"].annotation), wanted["params"].annotation)[0]
    own = [
        Argument(key, SessionName if key == "session" else each.annotation, required=each.default is each.empty)
        for key, each in wanted.items()
        if key not in ("params", "workspace")
    ]
    fields = arguments(request) if request else []
    optional = "params" in wanted and wanted["params"].default is None
    declared = {each.name: each for each in [*own, *fields]}
    if any(each.declared.prose for each in fields):
        declared[TEXT_FILE.name] = TEXT_FILE
    in_order = sorted(declared.values(), key=lambda each: (each.name == "dry", each in own and each.name != "session"))
    options = [_parameter(name, each, each.required and not (optional and each in fields)) for each in in_order]
    if name != "demo":  # it reports nothing
        options.append(click.Option(["--json"], is_flag=True, help=tr("help.option.json")))

    def run(**given: Any) -> None:
        typed = {key: value for key, value in given.items() if value not in (None, False, ())}
        names = {key: each.spelled for key, each in declared.items()}
        values: dict[str, Any] = {}
        try:
            values |= {each.name: each.value(typed[each.name], names[each.name]) for each in own if each.name in typed}
            asked = {each.name: typed[each.name] for each in fields if each.name in typed}
            if declared.get("file") is TEXT_FILE and "file" in typed:
                if "text" in typed:
                    raise ShearsError("invalid-body", "not-together", one="--text", other="--file")
                asked["text"], names["text"] = texts.read(typed["file"]), "--file"
            if request and not (optional and asked.keys() <= {"dry"}):
                values["params"] = build(request, asked, names)
        except ShearsError as error:
            raise click.UsageError(tr(error)) if error.code == "invalid-body" else error from None
        function(**values | _opened(wanted, values.get("session")))

    COMMANDS[name] = click.Command(name, callback=run, params=options, help=tr(f"help.{name}"))


def _opened(wanted: Mapping[str, object], session: str | None) -> dict[str, object]:
    if session is None and "workspace" not in wanted:
        return {}
    from dsh_shears.cli.workspace import open_workspace  # late: setting up needs none of the engine

    workspace = open_workspace()
    opened = {"workspace": workspace, "session": None if session is None else workspace.open(session)}
    return {key: value for key, value in opened.items() if key in wanted}


def finish_if_json(value: object, exit_code: int = 0) -> None:
    """With `--json`, print this and end the command."""
    if wants_json():
        print_json(value)
        raise click.exceptions.Exit(exit_code)


def wants_json() -> bool:
    return bool(click.get_current_context().params["json"])


def _parameter(name: str, argument: Argument, required: bool) -> click.Parameter:
    """click only splits the line. The words are read by `Argument`, as those of a slash command are."""
    is_path = argument.kind in (bytes, Path) or argument is TEXT_FILE
    settings: dict[str, Any] = {"required": required, "shell_complete": partial(_complete, argument, is_path)}
    settings["type"] = str if is_path or argument.metavar == "SESSION" else _in_encoding
    if argument.declared.unnamed == "always":
        metavar = (argument.metavar if required else f"[{argument.metavar}]") + "..." * (argument.repeats > required)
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


def _complete(argument: Argument, is_path: bool, _: object, __: object, start: str) -> list[CompletionItem]:
    names = dict.fromkeys(profiles(dsh_home()) if argument.name == "profile" else argument.choices, "")
    if is_path or start.startswith((".", "~")) or Path(start).name != start:
        return [CompletionItem(start, type="file")]
    if "SESSION" in argument.metavar:
        from dsh_shears.cli.workspace import session_titles

        names = session_titles(start)
    matching = (name for name in names if name.startswith(start) and name.isprintable())
    return [CompletionItem(name, help=one_line(names[name]) or None) for name in matching]
