import ctypes
import plistlib
import sys
from types import SimpleNamespace

import pytest
from rich.cells import cell_len

from dsh_shears.cli.language import MACOS_PREFERENCES, VARIABLES, language

CHINESE = {"SHEARS_LANG": "zh", "COLUMNS": "60"}
choose = language.__wrapped__


@pytest.fixture
def unset(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "zh_TW.UTF-8", "LC_ALL": ""}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "SHEARS_LANG": "en"}, "en"),
        ({"LC_ALL": "en_US.UTF-8", "SHEARS_LANG": "ZH-cn"}, "zh"),
        ({"LANG": "fr_FR.UTF-8"}, "en"),
    ],
)
def test_the_locale_chooses_and_shears_lang_overrides(unset, monkeypatch, env, expected):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert choose() == expected


@pytest.mark.parametrize(("number", "expected"), [(0x0804, "zh"), (0x0404, "zh"), (0x0409, "en")])
def test_windows_gives_its_display_language(unset, monkeypatch, number, expected):
    kernel = SimpleNamespace(GetUserDefaultUILanguage=lambda: number)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    assert choose() == expected


def test_macos_gives_its_first_language(unset, monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    assert choose() == "en"
    (path := tmp_path / MACOS_PREFERENCES).parent.mkdir(parents=True)
    path.write_bytes(plistlib.dumps({"AppleLanguages": ["zh-Hans-CN", "en"]}, fmt=plistlib.FMT_BINARY))
    assert choose() == "zh"


@pytest.mark.parametrize("args", [[], ["search"]])
def test_help_is_chinese_and_fits_the_terminal(shears, args):
    out = shears(*args, "--help", env=CHINESE).stdout
    assert out.startswith("用法") and ("显示此帮助" if args else "全部命令") in out and "\b" not in out
    assert max(map(cell_len, out.splitlines())) <= 60


@pytest.mark.parametrize(
    ("line", "cause"), [("turns", "缺少参数"), ("turs", "是想输入"), ("drop latest --topic 9", "没有话题 9")]
)
def test_errors_are_chinese(shears, log, line, cause):
    assert cause in shears(*line.split(), env=CHINESE, check=False).stderr


def test_a_table_lines_up_in_chinese(cli, shears, log):
    cli("drop", "latest", "--from", 3)
    lines = shears("turns", "latest", env=CHINESE).stdout.splitlines()
    prompts = ["提问", "Never", "Read", "Explain", "写一段", "写一段", "Thanks"]
    assert len({cell_len(line[: line.index(text)]) for line, text in zip(lines[1:-1], prompts, strict=True)}) == 1
    assert "已屏蔽" in lines[4]


@pytest.mark.parametrize("line", ["turns latest", "suggest latest", "history latest", "trim latest --dry", "doctor"])
def test_json_is_the_same_in_every_language(cli, shears, log, line):
    cli("drop", "latest", "--from", 3)
    english, chinese = (shears.json(*line.split(), env=env, check=False) for env in ({}, CHINESE))
    assert english == chinese
