"""The entry point. It loads only the command that was asked for, and turns every failure into one line."""

import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

import click

from dsh_shears import __version__
from dsh_shears.cli.help import translate_click
from dsh_shears.cli.terminal import colourful, complain, one_line, tr
from dsh_shears.locale.errors import ShearsError

MODULES = {  # of each command
    name: module
    for module, names in {
        "sessions": "sessions turns show",
        "context": "context",
        "request": "request",
        "search": "search recall",
        "compare": "compare",
        "spending": "timeline usage",
        "savings": "suggest topics digest",
        "edits": "drop undrop omit trim shrink rewrite replace pin unpin lore undo redo",
        "lists": "pins tools attempts",
        "autopilot": "autopilot",
        "history": "history rules audit",
        "stored_edits": "export import clean recover",
        "setup": "install uninstall doctor demo",
    }.items()
    for name in names.split()
}
COMMON = {  # by section of `--help`
    "setup": "install demo doctor",
    "look": "sessions turns context timeline",
    "edit": "trim drop pin history undo",
}
INTERRUPTED, PIPE_CLOSED = 130, 141  # as shells report SIGINT and SIGPIPE


class LazyGroup(click.Group):
    """Its own `commands` have only their names and help, which is enough to list, complete and suggest them."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, found, rest = super().resolve_command(ctx, args)
        return name, load(name) if name else found, rest

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {"all": " ".join(MODULES)} if ctx.meta.get("all") else COMMON
        for section, names in sections.items():
            with formatter.section(tr(f"cli.section.{section}")):
                formatter.write_dl([(f"{name:9}", str(self.commands[name].short_help)) for name in names.split()])


def load(name: str) -> click.Command:
    import_module(f"dsh_shears.cli.{MODULES[name]}")
    from dsh_shears.cli.command import COMMANDS

    return COMMANDS[name]


def _help_all(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        ctx.meta["all"] = True
        click.echo(ctx.get_help())
        ctx.exit()


translate_click()
shears = LazyGroup(
    "shears",
    [click.Command(name, short_help=tr(f"help.{name}").partition("\n")[0]) for name in MODULES],
    params=[click.Option(["--help-all"], is_flag=True, is_eager=True, expose_value=False, callback=_help_all)],
    help=tr("help.shears"),
    epilog=tr("help.shears.more"),
    context_settings={"help_option_names": ["-h", "--help"]},
)
click.version_option(__version__, prog_name="shears", message="%(prog)s %(version)s")(shears)


def run(args: Sequence[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        try:
            with shears.make_context("shears", list(args) or ["--help"]) as ctx:
                ctx.color = colourful(sys.stdout)
                shears.invoke(ctx)
        finally:
            sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except SystemExit as done:
        return int(done.code or 0)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "shears"
        complain(tr("usage.see-help", cause=one_line(error.format_message()), command=path))
        return 2
    except (KeyboardInterrupt, click.Abort):
        complain(tr("cli.interrupted"))
        return INTERRUPTED
    except ShearsError as error:
        complain(tr(error))
        return 1
    except click.ClickException as error:
        complain(str(error))
        return 1
    except OSError as error:
        if _pipe_closed(error):
            return PIPE_CLOSED
        complain(tr("cli.file-failed", file=error.filename or tr("cli.a-file"), cause=error.strerror or str(error)))
        return 1
    except Exception as error:
        if os.environ.get("SHEARS_DEBUG"):
            raise
        complain(tr("cli.unexpected", kind=type(error).__name__, cause=str(error)))
        return 1
    return 0


def _pipe_closed(error: OSError) -> bool:
    """Windows reports a write to a closed pipe as an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


def main() -> None:
    """A command is short-lived, so it neither collects cycles nor frees its memory at the end."""
    if sys.argv[1:2] != ["demo"]:
        gc.disable()
    if isinstance(sys.stdout, io.TextIOWrapper):
        chosen = sys.stdout.isatty() or os.environ.get("PYTHONIOENCODING")  # else a file or pipe, which loses nothing
        sys.stdout.reconfigure(encoding=None if chosen else "utf-8", errors="replace")
    if instruction := os.environ.get("_SHEARS_COMPLETE"):
        from click.shell_completion import shell_complete

        sys.exit(shell_complete(shears, {}, "shears", "_SHEARS_COMPLETE", instruction))
    code = run(sys.argv[1:])
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(code)
