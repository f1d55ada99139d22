import json
import os
import random

import pytest
from support.logs import LogBuilder

from dsh_shears.dsh.host import DshHost
from dsh_shears.dsh.log import find
from dsh_shears.locale.errors import ShearsError


def session(home, id, at=1, title=None, turns=1, **options):
    built = LogBuilder(home, id, **options)
    for _ in range(turns):
        built.turn("hello")
    if title:
        built.title(title)
    os.utime(built.write(), (at, at))
    return built


def grow(built):
    for seed in range(6):
        built.turn(random.Random(seed).randbytes(40_000).hex())
        built.write()


def cache(built, title, at, created=1_700_000_000_000):
    path = built.home / "storages" / "session_projcache" / "sessions" / f"{built.id}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"record": {"identity": {"createdAt": created}, "rows": {"title": {"val": title}}}}))
    os.utime(path, (at, at))
    return path


def titles(home):
    return [listing.title for listing in DshHost(home).list_sessions()]


def code(call, *args):
    with pytest.raises(ShearsError) as raised:
        call(*args)
    return raised.value.code


def test_sessions_are_listed_newest_first(home):
    assert DshHost(home).list_sessions() == []
    session(home, "b", 2, "第二", plain=True)
    newest = session(home, "c", 3, parentSession="a", origin="subagent")
    session(home, "a", 1, "First")
    assert titles(home) == ["", "第二", "First"]
    [top] = DshHost(home).list_sessions(1)
    assert (top.id, top.path, top.modified, top.bytes) == ("c", str(newest.path), 3000, newest.path.stat().st_size)
    assert (top.cwd, top.parent, top.subagent, top.problem) == ("/project", "a", True, None)


def test_bad_logs_are_named_and_hide_no_others(home):
    session(home, "old", 5, version=3)
    session(home, "new", 4)
    session(home, "new", 4, version=10)
    damaged = session(home, "damaged").path
    damaged.write_bytes(b"not a log")
    os.utime(damaged, (3, 3))
    session(home, "good", 2, "Good", version=3)
    good = session(home, "good", 2, "Good")
    (good.path.parent.parent / "stray.txt").touch()
    (good.path.parent.parent / "no-log").mkdir()
    old, new, damaged, good = DshHost(home).list_sessions()
    assert ("older format v3" in old.problem, "newer format v10" in new.problem) == (True, True)
    assert ("damaged" in damaged.problem, good.title, good.problem) == (True, "Good", None)


def test_a_log_that_is_damaged_further_on_keeps_its_title(home):
    built = session(home, "a", title="First")
    built.path.write_bytes(built.path.read_bytes() + b"not a frame")
    assert titles(home) == ["First"]


@pytest.mark.parametrize("plain", [False, True])
def test_a_title_is_found_anywhere_in_a_log_and_no_message_passes_for_one(home, plain):
    built = session(home, "a", title="First", plain=plain)
    grow(built)
    built.title("Renamed \ud83d")
    grow(built)
    built.turn('\n{"type":"session/title","seq":1,"time":1,"data":{"title":"Forged"}}\n')
    built.write()
    assert titles(home) == ["Renamed \ufffd"]


@pytest.mark.parametrize("plain", [False, True])
def test_past_the_budget_a_title_is_found_at_either_end(home, monkeypatch, plain):
    monkeypatch.setattr(find, "SEARCH_BYTES", 0)
    built = session(home, "a", title="First", plain=plain)
    grow(built)
    assert titles(home) == ["First"]
    built.title("Last")
    built.write()
    assert titles(home) == ["Last"]


def test_the_hosts_cache_gives_the_title_unless_the_log_has_a_newer_one(home):
    built = session(home, "a", title="First")
    grow(built)
    cache(built, "Cached", at=5)
    assert titles(home) == ["Cached"]
    built.title("Newer")
    built.write()
    assert titles(home) == ["Newer"]


def test_a_cache_of_another_log_or_a_broken_one_is_ignored(home):
    built = session(home, "a", title="True")
    path = cache(built, "Wrong", at=5, created=7)
    assert titles(home) == ["True"]
    path.write_text("{")
    assert titles(home) == ["True"]


def test_latest_is_the_persons_own_latest_conversation(home):
    assert code(DshHost(home).resolve, "latest") == "session-not-found"
    blank = session(home, "blank", 9, turns=0)
    assert DshHost(home).resolve("latest") == blank.path
    session(home, "helper", 8, origin="subagent")
    session(home, "older", 1)
    own = session(home, "fork", 2, parentSession="older")
    assert DshHost(home).resolve("latest") == own.path
    own.path.write_bytes(b"damaged")
    assert DshHost(home).resolve("latest") == own.path


def test_a_session_is_named_by_id_prefix_or_path(home):
    short, long = session(home, "session-ab").path, session(home, "session-abcd").path
    assert [DshHost(home).resolve(spec) for spec in ("session-ab", "ab", str(short), str(short.parent))] == [short] * 4
    assert [DshHost(home).resolve(spec) for spec in ("abc", "session-abc")] == [long] * 2
    assert code(DshHost(home).resolve, "a") == "ambiguous-session"
    assert {code(DshHost(home).resolve, spec) for spec in ("", "zz", "a\0", "x" * 9999, str(home))} == {
        "session-not-found"
    }


def test_ids_are_spelt_on_disk_as_the_host_spells_them(home):
    path = session(home, "~4F1A~8BDD~0020~007E~D83D~DE00").path
    assert DshHost(home).locate("会话 ~😀") == DshHost(home).resolve("会话") == path
    assert DshHost(home).list_sessions()[0].id == "会话 ~😀"


def test_a_route_needs_the_exact_id_and_cannot_name_a_path(home):
    path = session(home, "session-abcd").path
    assert DshHost(home).locate("session-abcd") == path
    assert {code(DshHost(home).locate, id) for id in ("abcd", "latest", "session-*", "C:", "\ud83d")} == {
        "session-not-found"
    }
    paths = ("", ".", "..", "../--project--/session-abcd", "..\\x", str(path), "a\0", "x" * 256)
    assert {code(DshHost(home).locate, id) for id in paths} == {"invalid-session"}


def test_a_long_path_gets_the_prefix_that_windows_needs():
    folder = "~4E2D" * 50
    assert find.reachable(rf"C:/Users/me/.dsh\{folder}", "win32") == rf"\\?\C:\Users\me\.dsh\{folder}"
    assert find.reachable(rf"\\server\share\{folder}", "win32") == rf"\\?\UNC\server\share\{folder}"
    for path, platform in [(rf"\\?\C:\{folder}", "win32"), (r"C:\short", "win32"), (f"/{folder}", "linux")]:
        assert find.reachable(path, platform) == path


def test_a_session_is_found_in_a_workspace_with_a_long_chinese_path(home):
    built = session(home, "session-deep")
    workspace = next((home / "sessions").iterdir())
    workspace.rename(find.reachable(str(workspace.with_name("--" + "~4E2D" * 48 + "--"))))
    [listing] = DshHost(home).list_sessions()
    assert listing.problem is None and len(listing.path) > 260
    assert (
        str(DshHost(home).locate(built.id))
        == str(DshHost(home).resolve("latest"))
        == str(DshHost(home).resolve(listing.path))
    )


def test_the_root_in_the_users_patch_counts_before_the_host_has_run(home, tmp_path):
    built = session(tmp_path, "session-elsewhere")
    row = {"id": "session-persistence-jsonl", "config": {"root": str(tmp_path / "sessions")}}
    (home / "cordis.patch.yml").write_text(json.dumps([row]))
    assert [listing.id for listing in DshHost(home).list_sessions()] == [built.id]
