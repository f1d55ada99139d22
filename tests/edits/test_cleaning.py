"""`clean` removes what deleted sessions left, and nothing else."""

import shutil

import pytest
from support.offline import edit, fork_at, opened, story, turns_read

from dsh_shears.dsh.host import DshHost
from dsh_shears.edits.drop import DropRequest
from dsh_shears.edits.omit import OmitRequest
from dsh_shears.edits.pin import PinRequest
from dsh_shears.edits.trim import TrimRequest
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session import export_import
from dsh_shears.session.cleaning import clean
from dsh_shears.session.recovery import recover
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings
from dsh_shears.store.store import now


def cleaned(home, **options):
    found = clean(Workspace(DshHost(home), Settings()), **options)
    return [each.session for each in found.removed], {each.session: each.reason for each in found.kept}


def dropped(home, name):
    log = story(home, id=name)
    edit(log, DropRequest(first=1))
    return log


def test_all_of_a_deleted_session_goes_and_others_keep_theirs(home, shears):
    gone = story(home, id="gone")
    edit(gone, PinRequest(text="a-private-pin"))
    edit(gone, TrimRequest(mode="deep"))
    session = opened(gone)
    session.store.save_preview("gone", "a-private-preview", gone.path, "a-private-title")
    kept = dropped(home, "kept")
    shutil.rmtree(gone.path.parent)

    def traces():
        files = [path for path in (home / "shears").rglob("*") if path.is_file()]
        return sorted(path.parent.name for path in files if "gone" in path.name or b"a-private" in path.read_bytes())

    assert cleaned(home, dry=True) == (["gone"], {}) and traces() == ["flags", "packs", "shears"]
    listed, summary = shears("clean").stdout.splitlines()
    assert listed.startswith("gone a-private-title  deleted") and summary.startswith(
        "Removed the data of 1 deleted session"
    )
    assert traces() == ["flags"] and cleaned(home) == ([], {}) and turns_read(kept) == [2, 3, 4, 5, 6]


def away_while_cleaning(home, *logs):
    for log in logs:
        log.path.parent.rename(home / log.id)
    removed, kept = cleaned(home)
    assert removed and not kept and cleaned(home) == ([], {})
    for log in logs:
        (home / log.id).rename(log.path.parent)


def stopped(log):
    with pytest.raises(ShearsError, match="shears clean") as refusal:
        opened(log)
    return refusal.value.details["session"] == log.id


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("way_on", ["recover", "import"])
def test_a_session_and_its_unopened_fork_stop_if_they_come_back(home, named, way_on):
    log = dropped(home, "mine")
    fork, data = fork_at(log, 3, "fork", parent=named), export_import.export(opened(log)).text.encode()
    away_while_cleaning(home, log, fork)
    assert stopped(log) and stopped(fork)
    workspace = Workspace(DshHost(home), Settings())
    if way_on == "import":
        export_import.import_edits(workspace, data)
    else:
        recover(workspace, fork.path), recover(workspace, log.path)
    assert turns_read(log)[:2] == turns_read(fork)[:2] == ([2, 3] if way_on == "import" else [1, 2])


def test_a_fork_that_had_only_what_it_inherited_stops_too(home):
    log = dropped(home, "mine")
    fork = fork_at(log, 3, "fork")
    opened(fork)
    away_while_cleaning(home, log, fork)
    assert stopped(fork)


def test_a_session_whose_edits_are_all_in_its_log_goes_on_but_not_a_fork_from_before_them(home):
    log = story(home, id="mine")
    omit = edit(log, OmitRequest(first=2)).id
    talk = [seq for seq, node in opened(log).log.nodes.items() if node.turn == 2]
    log.compact(talk[0], talk[-1], "Left out.", id=f"shears:omit:{omit}.0/1")
    log.write()
    opened(log).tidy()
    fork = fork_at(log, 3, "fork")
    away_while_cleaning(home, log, fork)
    opened(log).tidy()
    assert turns_read(log) == [1, 3, 4, 5, 6] and stopped(fork)


@pytest.mark.parametrize("named", [True, False])
def test_later_forks_of_its_relatives_do_not_stop(home, named):
    root = story(home, id="root")
    gone = fork_at(root, 3, "gone")
    edit(gone, DropRequest(first=1))
    shutil.rmtree(gone.path.parent)
    assert cleaned(home) == (["gone"], {})
    assert turns_read(fork_at(root, 3, "new", parent=named, createdAt=now() + 1000)) == [1, 2, 3]


@pytest.mark.parametrize("named", [True, False])
def test_a_fork_that_was_never_opened_keeps_what_it_inherits(home, named):
    log = dropped(home, "gone")
    fork = fork_at(log, 3, "fork", parent=named)
    shutil.rmtree(log.path.parent)
    assert cleaned(home) == (["gone"], {}) and turns_read(fork) == [2, 3]


def test_the_parent_of_a_fork_that_cannot_be_read_is_kept_even_if_named(home):
    log = dropped(home, "gone")
    fork = fork_at(log, 3, "fork")
    whole = fork.path.read_bytes()
    fork.path.write_bytes(b"not a log")
    shutil.rmtree(log.path.parent)
    assert cleaned(home) == cleaned(home, only=["gone"]) == ([], {"gone": "fork"})
    fork.path.write_bytes(whole)
    assert turns_read(fork) == [2, 3]


def test_sessions_that_are_out_of_sight_are_not_taken_for_deleted(home, tmp_path):
    log, root, away = dropped(home, "mine"), home / "sessions", tmp_path / "away"
    root.rename(away)
    with pytest.raises(ShearsError, match="nothing was removed"):
        cleaned(home)
    root.mkdir()  # as the place of a disk that is not mounted
    assert cleaned(home) == ([], {"mine": "unreachable"})
    dropped(home, "new")  # the host has started afresh
    assert cleaned(home) == ([], {"mine": "replaced"})
    (away / "--project--" / "mine").rename(log.path.parent)
    assert cleaned(home) == ([], {}) and turns_read(log) == [2, 3, 4, 5, 6]


def test_a_root_that_was_packed_away_and_made_again_is_not_the_same(home):
    """The new folder may well get the old one's inode."""
    dropped(home, "one"), dropped(home, "two")
    shutil.rmtree(home / "sessions")
    story(home, id="new")
    assert cleaned(home) == ([], {"one": "replaced", "two": "replaced"})


def test_a_former_root_still_counts(home, tmp_path):
    dropped(home, "mine")
    (home / "cordis.patch.yml").write_text(f"- id: session-persistence-jsonl\n  config: {{root: '{tmp_path}'}}\n")
    assert cleaned(home) == ([], {})


def test_a_home_that_was_copied_knows_its_folders_by_their_sessions(home, tmp_path):
    story(home, id="other"), dropped(home, "gone")
    shutil.copytree(home, tmp_path / "copy", ignore=shutil.ignore_patterns("gone"))
    assert cleaned(tmp_path / "copy") == (["gone"], {})


def test_an_archived_session_goes_only_when_it_is_named(home):
    log, _ = dropped(home, "old"), dropped(home, "live")
    (home / "storages").mkdir()
    (home / "storages" / "workspace.json").write_text('{"global": {"archivedSessionIds": ["old"]}}')
    shutil.rmtree(log.path.parent)
    assert cleaned(home) == ([], {"old": "archived"})
    with pytest.raises(ShearsError, match="live is not a missing session"):
        cleaned(home, only=["old", "live"])
    assert cleaned(home, only=["old"]) == (["old"], {})
