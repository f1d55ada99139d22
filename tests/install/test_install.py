"""`shears install` and `shears uninstall`."""

import errno
import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.cli import COMMAND
from support.logs import LogBuilder, image
from support.offline import edit

from dsh_shears import __version__
from dsh_shears.dsh import bundle
from dsh_shears.edits.cut import LogEdit
from dsh_shears.edits.registry import kinds
from dsh_shears.edits.retry import RetryRequest
from dsh_shears.edits.shrink import ShrinkRequest
from dsh_shears.install import launcher
from dsh_shears.install.install import install, installed_in, uninstall
from dsh_shears.locale.errors import ShearsError
from dsh_shears.reports.in_force import COUNTED_AS
from dsh_shears.store.store import FILE


def test_install_copies_the_plugin_and_names_it_twice(home, make_profile):
    folder = make_profile()
    assert install(home, "web")
    manifest = json.loads((folder / "package.json").read_bytes())
    assert manifest["dsh"]["profile"]["bundles"] == ["@deepseek-ai/dsh-base", "other", "dsh-shears"]
    copy = folder / "node_modules" / "dsh-shears"
    linked = folder / manifest["dependencies"]["dsh-shears"].removeprefix("link:")
    assert linked != copy  # pnpm fails on a dependency that links to itself
    for each in (copy, linked):
        assert bundle.stamp_of(each) == bundle.stamp()
        engine = json.loads((each / "engine.json").read_bytes())
        assert (engine["python"], engine["version"], engine["stamp"]) == (sys.executable, __version__, bundle.stamp())
    assert json.loads((copy / "package.json").read_bytes())["version"] == __version__
    assert not any(path.is_symlink() for path in folder.rglob("*"))


def test_a_second_install_changes_nothing_and_a_stale_copy_is_replaced(home, make_profile, snapshot):
    copy = make_profile() / "node_modules" / "dsh-shears"
    install(home, "web")
    fresh = snapshot(home)
    assert not install(home, "web")
    (copy / "host" / "index.js").write_text("// older")
    (copy / "retired.js").write_text("")
    assert install(home, "web")
    assert snapshot(home) == fresh


STYLES = {
    "plain": lambda text: text,
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace("  ", "\t"),
    "four spaces, no last newline": lambda text: text.replace("  ", "    ").strip(),
    "one line": lambda text: json.dumps(json.loads(text), ensure_ascii=False),
    "minified": lambda text: "".join(text.split()),
}


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_the_manifest_keeps_its_style_and_uninstall_restores_every_byte(home, make_profile, snapshot, style):
    plain, styled = make_profile("plain") / "package.json", make_profile(patch="# mine\n[]\n") / "package.json"
    styled.write_bytes(style(plain.read_bytes().decode()).encode())
    install(home, "plain")
    before = snapshot(home)
    install(home, "web")
    assert styled.read_bytes().decode() == style(plain.read_bytes().decode())
    assert uninstall(home, "web")
    assert snapshot(home) == before
    assert not uninstall(home, "web")


@pytest.mark.parametrize("action", [install, uninstall])
def test_a_failure_at_any_rename_leaves_the_profile_as_it_was(home, make_profile, snapshot, monkeypatch, action):
    folder = make_profile()
    install(home, "web")
    for copy in (folder / "node_modules" / "dsh-shears", folder / ".dsh-shears"):
        (copy / "host" / "index.js").write_text("// older")
    manifest = folder / "package.json"
    manifest.write_bytes(manifest.read_bytes().replace(b"link:", b"file:"))
    before = snapshot(home)
    real = Path.replace

    def move(source, target):
        if next(moves) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(source, target)

    monkeypatch.setattr(Path, "rename", move)
    monkeypatch.setattr(Path, "replace", move)
    for failing in range(5 if action is install else 3):  # noqa: B007
        moves = itertools.count()
        with pytest.raises(ShearsError, match="No space left"):
            action(home, "web")
        assert snapshot(home) == before


@pytest.mark.parametrize(
    "content", [b"", b"{", b"[]", b"{}", b'{"dsh": {"profile": {"bundles": "x"}}}', b"\xff\xfe{\0"]
)
def test_a_broken_manifest_is_refused_and_left_alone(home, make_profile, snapshot, content):
    (make_profile() / "package.json").write_bytes(content)
    before = snapshot(home)
    with pytest.raises(ShearsError, match=r"package\.json.*Repair it"):
        install(home, "web")
    assert snapshot(home) == before


def test_with_no_host_and_no_profile_install_says_to_start_the_host(home, monkeypatch):
    monkeypatch.setattr(launcher, "on_path", lambda: None)
    monkeypatch.setattr(launcher, "bundled", lambda: None)
    with pytest.raises(ShearsError, match="Start DeepSeek Harness once"):
        install(home, "web")


@pytest.mark.parametrize("name", ["typo", "../web"])
def test_an_unknown_profile_is_refused_with_the_known_ones(shears, make_profile, name):
    make_profile()
    done = shears("install", "--profile", name, check=False)
    assert done.returncode == 1
    assert "Pass --profile with one of: web." in done.stderr


def test_several_profiles_are_listed_and_uninstall_finds_the_one_that_has_it(shears, home, make_profile):
    make_profile("工作")
    make_profile("web")
    done = shears("install", check=False)
    assert done.returncode == 1
    assert "web, 工作" in done.stderr
    shears("install", "--profile", "工作")
    assert installed_in(home) == ["工作"]
    assert "Removed from profile 工作" in shears("uninstall").stdout
    assert "Not in any profile" in shears("uninstall").stdout
    assert [path.name for path in home.iterdir()] == ["profiles"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_which_profile(home, make_profile):
    make_profile("web")
    make_profile("sdk")
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "wb", 0) as keys, os.fdopen(terminal) as stdin:
        keys.write(b"sdk\n")
        done = subprocess.run([COMMAND, "install"], stdin=stdin, capture_output=True, check=True, timeout=60)
    assert b"Which profile?" in done.stderr
    assert installed_in(home) == ["sdk"]


def test_uninstall_names_each_kind_of_edit_that_lapses(shears, home, make_profile):
    make_profile()
    (home / "shears").mkdir()
    with closing(sqlite3.connect(home / "shears" / FILE)) as db:
        db.executescript((Path(__file__).parents[1] / "faults/stored/store-2.sql").read_text(encoding="utf-8"))
    log = LogBuilder(home)
    log.turn([image()]), log.turn("Again"), log.write()
    edit(log, ShrinkRequest(images=True)), edit(log, RetryRequest())
    install(home, "web")
    assert {name for name, count in shears.json("uninstall")["edits"].items() if count} == {
        *("drops", "rewrites", "pins", "replacements", "hidden_tools", "shrunk_images", "retries", "handoffs")
    }
    install(home, "web")
    report = shears("uninstall").stdout
    for words in "replacements (1)", "hidden tools (1)", "trimmed images (1)", "recall of earlier sessions (1)":
        assert words in report


def test_every_kind_that_can_lapse_has_a_name_to_be_counted_under():
    lapsing = {kind.__struct_config__.tag for kind in kinds() if not issubclass(kind, LogEdit)}
    assert lapsing - {"undo", "undrop", "restore", "unpin", "draft"} == COUNTED_AS.keys()


def test_a_damaged_store_does_not_block_uninstall_and_is_kept(shears, home, make_profile):
    make_profile()
    install(home, "web")
    store = home / "shears" / FILE
    store.parent.mkdir()
    store.write_bytes(b"not a database" * 100)
    assert "could not be counted" in shears("uninstall").stderr
    assert installed_in(home) == []
    assert store.read_bytes() == b"not a database" * 100


def test_the_plugin_loads_and_uninstalls_after_pnpm_has_made_it_a_link(home, make_host):
    host = make_host(start=False, lean=True)
    copy = host.profile / "node_modules" / "dsh-shears"
    shutil.rmtree(copy)
    copy.symlink_to(Path("..", ".dsh-shears"), target_is_directory=True)
    assert not install(home, "web")
    assert host.start().get("/api/shears/edits/status").status == 200
    uninstall(home, "web")
    assert list(host.profile.rglob("*dsh-shears")) == []
