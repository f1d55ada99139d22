import re
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from dsh_shears.cli.outcome import quoted
from dsh_shears.cli.texts import edited

TEXT = "雨停了。\n\nShe left. 🍶"
REWRITE = "rewrite", "latest", "--turn", 6


def answer(cli):
    return cli.json("show", "latest", "--turn", 6)[-1]["text"]


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """`editor(code)` makes $EDITOR run that Python on `path`. Drafts go to the folder that it returns."""
    drafts = tmp_path / "drafts"
    drafts.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(drafts))

    def use(code):
        script = tmp_path / "editor.py"
        script.write_text(f"import sys, pathlib\npath = pathlib.Path(sys.argv[1])\n{code}")
        monkeypatch.setenv("EDITOR", quoted(sys.executable, script))
        return drafts

    return use


def kept(message):
    return Path(re.search(r"kept in (.+);", message)[1]).read_text()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("mark", "encoding"), [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le")])
def test_a_file_gives_the_same_text_however_it_was_saved(cli, log, tmp_path, mark, encoding, newline):
    path = tmp_path / "answer.txt"
    path.write_bytes(f"{mark}{TEXT}\n".replace("\n", newline).encode(encoding))
    cli(*REWRITE, "--file", path)
    assert answer(cli) == TEXT


@pytest.mark.parametrize(
    ("data", "cause"),
    [(TEXT.encode("gb18030"), "Save it as UTF-8"), (b"PK\3\4\0\0", "Save it as UTF-8"), (b"a" * 8_000_001, "over")],
    ids=["gbk", "binary", "huge"],
)
def test_a_file_that_cannot_be_read_is_refused(cli, log, tmp_path, data, cause):
    (tmp_path / "answer.txt").write_bytes(data)
    assert cause in cli.error(*REWRITE, "--file", tmp_path / "answer.txt")
    assert answer(cli) == "Welcome."


def test_only_a_bare_dash_reads_standard_input(cli, log, shears, tmp_path, monkeypatch):
    shears(*REWRITE, "--file", "-", input=TEXT)
    assert answer(cli) == TEXT
    monkeypatch.chdir(tmp_path)
    Path("-").write_text("From the file.")
    shears(*REWRITE, "--file", "./-", input=TEXT)
    assert answer(cli) == "From the file."


@pytest.mark.parametrize("args", [["--restore"], ["--text", ""]])
def test_restoring_brings_back_the_original(cli, log, args):
    cli(*REWRITE, "--text", TEXT)
    assert cli(*REWRITE, *args).startswith("Restored the answer of turn 6")
    assert answer(cli) == "Welcome."


def test_the_editor_opens_on_the_text_in_force(cli, log, editor):
    drafts = editor("path.write_text(path.read_text().strip() + '!')")
    cli(*REWRITE)
    cli(*REWRITE)
    assert answer(cli) == "Welcome.!!"
    assert list(drafts.iterdir()) == []


def test_closing_the_editor_changes_nothing(cli, log, editor):
    cli(*REWRITE, "--text", "Ends with blank lines\r\n\r\n")
    editor("")
    assert cli(*REWRITE).startswith("Nothing changed")


def test_a_save_over_a_newer_version_is_refused_and_the_text_kept(cli, log, editor):
    other = [str(arg) for arg in (*REWRITE, "--text", "Theirs")]
    editor(f"from dsh_shears.cli.main import run\nrun({other})\npath.write_text('Mine')")
    message = cli.error(*REWRITE)
    assert "changed elsewhere" in message and kept(message) == "Mine"
    assert answer(cli) == "Theirs"


@pytest.mark.parametrize(("text", "then"), [("x" * 20_001, ""), ("Mine", "sys.exit(1)")], ids=["too long", "crash"])
def test_typed_text_survives_a_failure(cli, log, editor, text, then):
    editor(f"path.write_text({text!r})\n{then}")
    assert kept(cli.error(*REWRITE)) == text
    assert answer(cli) == "Welcome."


def test_a_dry_run_keeps_the_typed_text(cli, log, editor):
    editor("path.write_text('Mine')")
    assert kept(cli.run(*REWRITE, "--dry").err) == "Mine"
    assert answer(cli) == "Welcome."


def test_a_covered_answer_is_refused_before_the_editor_opens(cli, log, editor):
    drafts = editor("path.write_text('Mine')")
    checkpoint = cli.json("omit", "latest", "--from", 2)["id"]
    assert checkpoint in cli.error("rewrite", "latest", "--turn", 2)
    assert list(drafts.iterdir()) == []


def test_an_editor_that_is_missing_is_named(cli, log, editor, monkeypatch):
    drafts = editor("")
    monkeypatch.setenv("EDITOR", str(drafts / "none"))
    assert "Check EDITOR" in cli.error(*REWRITE)
    assert list(drafts.iterdir()) == []


@pytest.mark.parametrize(
    ("setting", "program"),
    [
        (r"C:\Tools\edit.exe --wait", r"C:\Tools\edit.exe"),
        (r'"C:\Program Files\Edit\edit.exe" --wait', r"C:\Program Files\Edit\edit.exe"),
    ],
)
def test_an_editor_on_windows_keeps_its_backslashes(monkeypatch, setting, program):
    started = []
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", setting)
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr("subprocess.Popen", lambda args, env: started.append(args) or SimpleNamespace(wait=lambda: 0))
    with edited("text", keep=False) as (_, path):
        assert started == [[program, "--wait", str(path)]]
