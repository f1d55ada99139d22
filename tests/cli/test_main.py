import errno
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from dsh_shears import __version__
from dsh_shears.cli.main import MODULES

MODULE = [sys.executable, "-m", "dsh_shears.cli"]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_help_is_one_screen_with_examples_and_a_dozen_commands(shears, language):
    lines = shears("--help", env={"SHEARS_LANG": language, "COLUMNS": "80"}).stdout.splitlines()
    assert len(lines) <= 35 and any("--help-all" in line for line in lines)
    assert sum(line.startswith("  shears ") for line in lines) == 3
    assert sum(line.startswith(f"  {name} ") for line in lines for name in MODULES) == 12


def test_help_all_lists_every_command_and_version_is_the_packages(cli):
    assert all(f"\n  {name} " in cli("--help-all") for name in MODULES)
    assert cli("--version") == f"shears {__version__}\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("turs", "'turns'"),
        ("turns", "SESSION"),
        ("sessions --limit 0", "--limit"),
        ("show latest", "one of --turn, --seq"),
        ("show latest --turn 1 --seq 0", "do not go together"),
        ("drop latest", "one of --turns, --from, --topic"),
        ("drop latest --to 3", "--to needs --from"),
        ("undrop latest --to 3", "--to needs --from"),
        ("undrop latest --from 1 --all", "do not go together"),
        ("trim latest --mode deep --fit 5k", "do not go together"),
        ("rewrite latest --turn 1", "--text or --file"),
        ("rewrite latest --turn 1 --text \udcff", "encoding"),
        ("pin latest --text a --answer", "--answer needs --turn"),
        ("search word", "--all"),
        ("history latest --originals", "--originals needs ID"),
        ("autopilot latest default --target 5k", "Use `on`"),
        ("undo latest ", "ID is empty"),
    ],
)
def test_wrong_usage_is_one_line_and_exit_2(cli, log, line, cause):
    assert cause in cli.error(*line.split(" "), code=2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("turns nope", "shears sessions"),
        ("turns \udcff", "shears sessions"),
        ("drop latest --from 0", "has turns 1-6"),
        ("drop latest --from 1 --to 99999999999999999999", "has turns 1-6"),
        ("omit latest --from 3 --to 1", "backwards"),
        ("trim latest --fit banana", "50k"),
        ("search latest ( --regex", "regular expression"),
        ("rewrite latest --turn 1 --file missing.txt", "Check the path"),
        ("undo latest", "no edit to undo"),
    ],
)
def test_a_refusal_is_one_line_and_exit_1(cli, log, line, cause):
    assert cause in cli.error(*line.split())


@pytest.mark.parametrize(
    ("error", "code", "cause"),
    [(KeyboardInterrupt(), 130, "Interrupted"), (OSError(28, "Disk full"), 1, "Disk full"), (KeyError(), 1, "DEBUG")],
)
def test_no_failure_is_a_traceback(cli, monkeypatch, error, code, cause):
    def fail(*_):
        raise error

    monkeypatch.setattr("dsh_shears.cli.sessions.listings", fail)
    assert cause in cli.error("sessions", code=code)


def test_a_closed_pipe_ends_quietly(log):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*MODULE, "turns", "latest"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_closed_pipe_on_windows_ends_quietly(cli, log, monkeypatch):
    def closed(*_, **__):
        raise OSError(errno.EINVAL, "Invalid argument")

    cli("sessions")
    monkeypatch.setattr("click.echo", closed)
    monkeypatch.setattr(sys, "platform", "win32")
    assert cli.run("sessions") == (141, "", "")


def test_a_console_without_unicode_gets_plain_bars_and_exact_json(log, shears):
    env = {"PYTHONIOENCODING": "ascii"}
    assert "########" in shears("turns", "latest", env=env).stdout
    assert json.loads(shears("sessions", "--json", env=env).stdout)[0]["title"] == "Billing 计费"


def test_a_pipe_gets_utf8_in_any_locale(log, shears):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": ""}
    assert "写一段雨夜的开场" in shears("digest", "latest", env=env).stdout


@pytest.mark.parametrize(
    ("args", "loaded", "spared"),
    [
        (["--help"], "click", ["dsh_shears.session", "dsh_shears.dsh.log", "rich", "sqlite3"]),
        (["turns", "latest"], "zstandard", ["dsh_shears.install", "markdown_it", "rapidfuzz", "rich.console", "yaml"]),
    ],
)
def test_a_command_imports_only_what_it_needs(log, shears, args, loaded, spared):
    report = shears(*args, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    modules = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert loaded in modules and modules.isdisjoint(spared)


@pytest.mark.parametrize(
    ("shell", "words", "word", "expected"),
    [
        ("bash", "shears tu", "1", "plain,turns"),
        ("bash", "shears drop 0a", "2", "plain,0a1b2c3d-0000-4000-8000-000000000000"),
        ("zsh", "shears search session-0", "2", "session-0a1b2c3d-0000-4000-8000-000000000000\nBilling 计费"),
        ("fish", "shears turns la", "la", "latest"),
    ],
)
def test_the_shell_completes_commands_and_sessions(log, shears, shell, words, word, expected):
    env = {"_SHEARS_COMPLETE": f"{shell}_complete", "COMP_WORDS": words, "COMP_CWORD": word}
    assert expected in shears(env=env).stdout


def test_the_reference_is_current():
    generator = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "generate_cli.py"))
    assert generator["TARGET"].read_text(encoding="utf-8") == generator["page"](), "Run python docs/generate_cli.py"
