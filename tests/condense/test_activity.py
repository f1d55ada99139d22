import pytest
from support.talk import Talk

from dsh_shears.condense.activity import error_line, unresolved
from dsh_shears.dsh.tools import exchanges

FAIL = "collected 3\nAssertionError: 1 != 2\ndone\n[exit code: 1]"


@pytest.mark.parametrize(
    ("tool", "arguments", "kind", "target"),
    [
        ("read", {"file_path": "a.py"}, "read", "a.py"),
        ("write", {"file_path": "a.py", "content": "x"}, "change", "a.py"),
        ("str_replace_editor", {"command": "view", "path": "a.py"}, "read", "a.py"),
        ("str_replace_editor", {"command": "insert", "path": "a.py"}, "change", "a.py"),
        ("pwsh", {"command": "dir", "description": "List"}, "command", "dir"),
        ("grep", {"pattern": "TODO", "path": "src"}, "search", "TODO"),
        ("web_search", {"queries": ["zstd frames"]}, "search", "zstd frames"),
        ("ask_user_question", {"questions": [{"question": "Which?"}]}, "question", "Which?"),
        ("bash", '{"command": "cut off', "command", ""),
        ("read", {"file_path": 7}, "read", ""),
        ("bash", "[1]", "command", ""),
    ],
)
def test_a_call_has_a_kind_and_a_target(tool, arguments, kind, target):
    (found,) = exchanges(Talk().user("go").call(tool, arguments, "ok"))
    assert (found.kind, found.target, found.seq, found.result.seq, found.turn) == (kind, target, 2, 3, 1)


def test_a_reused_id_pairs_with_the_latest_call():
    found = exchanges(Talk().bash("a", None).bash("b", "from b"))
    assert [each.result and each.result.message.text for each in found] == [None, "from b"]


@pytest.mark.parametrize(
    ("tool", "output", "failed"),
    [
        ("bash", "x\n[exit code: 2]", True),
        ("bash", "x\n[Command finished with exit code 1]", True),
        ("bash", "x\n[Command finished with exit code 0]", False),
        ("bash", "x\n[timed out after 100ms]\n[killed by signal: SIGTERM]", True),
        ("pwsh", "x\n[exit code: -1]", True),
        ("job_output", "x\n[status: completed, exit code: 3]", True),
        ("job_output", "x\n[status: completed, exit code: 0]", False),
        ("bash", "the docs mention [exit code: 1] and an error", False),
        ("read", "[exit code: 1]", False),
    ],
)
def test_a_failure_is_known_by_the_marker_that_the_host_appends(tool, output, failed):
    assert exchanges(Talk().call(tool, {}, output))[0].failed is failed


@pytest.mark.parametrize(
    ("later", "output", "stands"),
    [
        ("pytest tests/a.py", "ok", False),
        ("cd app && pytest -q tests/a.py 2>&1 | tail -3", "3 passed", False),
        ("pytest", "ok", False),
        ("pytest tests/a.py | tail", "FAILED tests/a.py", True),
        ("pytest tests/b.py", "ok", True),
        ("pytest --version", "9.0", True),
        ("pytest tests/a.py", None, True),
        ("pytest tests/a.py", FAIL, True),
    ],
)
def test_a_failure_stands_until_the_same_thing_succeeds(later, output, stands):
    history = Talk().bash("pytest tests/a.py").bash("pytest tests/a.py", FAIL).bash(later, output)
    assert [error_line(each) for each in unresolved(exchanges(history))] == ["AssertionError: 1 != 2"] * stands


def test_a_failed_edit_is_settled_by_a_change_but_not_by_a_read():
    history = Talk().call("edit", {"file_path": "a.py"}, "Error: no match", error=True).read("a.py", "x")
    assert [(each.target, error_line(each)) for each in unresolved(exchanges(history))] == [("a.py", "Error: no match")]
    assert unresolved(exchanges(history.edit("a.py", "x", "y"))) == []


def test_a_look_that_finds_nothing_is_no_error():
    history = Talk().bash("grep -r x .", "(no output)\n[exit code: 1]").bash("cat y", "No such file\n[exit code: 1]")
    assert [error_line(each) for each in unresolved(exchanges(history))] == []


def test_the_key_line_of_a_traceback_is_its_last_error():
    output = "Traceback (most recent call last):\n  raise KeyError(name)\nKeyError: '端口'\n[exit code: 1]"
    assert error_line(unresolved(exchanges(Talk().bash("python a.py", output)))[0]) == "KeyError: '端口'"


@pytest.mark.parametrize(
    ("failed", "output", "later", "stands"),
    [
        ("npm test", FAIL, "pnpm test", False),
        ("pytest a.py", FAIL, "uv run pytest a.py", False),
        ("python a.py", "python: command not found\n[exit code: 127]", "py -3 ./a.py", False),
        ("cp old/a.json etc/a.json", FAIL, "cp new/a.json etc/a.json", False),
        ('node -e "try(this)"', FAIL, "node probe.js", False),
        ('& "G:\\项目\\a.ps1"; if ($LASTEXITCODE -eq 0 -or $?) { "all done" }', FAIL, '& "G:\\项目\\a.ps1"', False),
        ('$to = @("a", "b"); foreach ($d in $to) { Copy-Item x $d }', FAIL, "Copy-Item x a", False),
        ("npm test", FAIL, "ls", True),
        ("npm test", FAIL, "npm run lint", True),
        ("python a.py", FAIL, "python - <<EOF\nprint(1)\nEOF", True),
        ("pytest a.py", FAIL, "pytest --collect-only", True),
        ("Get-ChildItem src; npm run build", FAIL, "Get-ChildItem src", True),
        ("git push", FAIL, "git status", True),
    ],
)
def test_a_failure_that_was_got_round_does_not_stand_and_no_listing_settles_one(failed, output, later, stands):
    assert len(unresolved(exchanges(Talk().bash(failed, output).bash(later)))) == stands


DETAILS = """
+ Remove-Item x
+ ~~~~~~~~~~~~~
    + CategoryInfo          : ObjectNotFound: (x:String) [Remove-Item], ItemNotFoundException
    + FullyQualifiedErrorId : PathNotFound,Microsoft.PowerShell.Commands.RemoveItemCommand
[exit code: 1]"""


@pytest.mark.parametrize(
    ("output", "line"),
    [
        (
            "[stderr]\nRemove-Item : Cannot find path 'x' because it do\nes not exist.\nAt line:1 char:1" + DETAILS,
            "Remove-Item : Cannot find path 'x' because it does not exist.",
        ),
        (
            "[stderr]\r\nRemove-Item : 找不到路径“x”，因为该路径不存在。\r\n所在位置 行:1 字符: 1\r" + DETAILS,
            "Remove-Item : 找不到路径“x”，因为该路径不存在。",
        ),
        (
            "[stderr]\nAt line:1 char:8\n+ npm i && npm test\n+       ~~\n"
            "The token '&&' is not a valid statement separator in this version.\n"
            "    + CategoryInfo          : ParserError: (:) [], ParentContainsErrorRecordException\n[exit code: 1]",
            "The token '&&' is not a valid statement separator in this version.",
        ),
        (
            "[stderr]\nRemove-Item: a.ps1:2\nLine |\n   2 |  Remove-Item x\n     |  ~~~~~~~~~~~~~\n"
            "     | The item is in\n     | use.\n[exit code: 1]",
            "The item is in use.",
        ),
        ("[stderr]\nRemove-Item : The item is in use." + DETAILS, "Remove-Item : The item is in use."),
    ],
)
def test_a_powershell_error_is_told_by_its_message(output, line):
    assert error_line(unresolved(exchanges(Talk().call("pwsh", {"command": "Remove-Item x"}, output)))[0]) == line
