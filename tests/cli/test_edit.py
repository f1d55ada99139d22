import json
import shlex
import shutil

import pytest

EDITS = [
    ["drop", "--from", 1, "--to", 2],
    ["omit", "--from", 2],
    ["shrink"],
    ["trim"],
    ["trim", "--mode", "deep"],
    ["trim", "--keep", "5%"],
    ["trim", "--fit", "5k"],
    ["rewrite", "--turn", 3, "--text", "Short."],
    ["rewrite", "--turn", 3, "--user", "--text", "Explain it in a sentence, please"],
    ["pin", "--text", "始终用中文回答"],
    ["pin", "--turn", 2, "--answer"],
]


def follow_undo(cli, out):
    commands = [shlex.split(line)[2:] for line in out.splitlines() if line.startswith("  Undo ")]
    assert commands
    for command in commands:
        cli(*command)


def tokens(cli):
    return cli.json("context", "latest")["tokens"]


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: " ".join(map(str, edit)))
def test_a_dry_run_foretells_the_edit_and_the_printed_command_undoes_it(cli, log, edit):
    args, before, logged = (edit[0], "latest", *edit[1:]), tokens(cli), log.path.read_bytes()
    dry = cli.json(*args, "--dry")
    assert (dry["id"], dry["tokens_before"]) == (None, before)
    assert cli(*args, "--dry").startswith("Would ")
    assert cli.json("history", "latest") == []

    out = cli(*args)
    after = tokens(cli)
    assert before != after == pytest.approx(dry["tokens_after"], abs=10)  # a stub names its edit, whose id is random
    assert f"{before:,} → {after:,} tokens" in out
    assert ("Pending" in out) == (edit[0] in ("omit", "shrink", "trim"))
    follow_undo(cli, out)
    assert tokens(cli) == before
    assert log.path.read_bytes() == logged


def test_an_edit_quotes_its_saving_and_its_cache_cost(cli, log):
    dry = cli.json("drop", "latest", "--from", 1, "--dry")
    saving, cache = dry["tokens_before"] - dry["tokens_after"], dry["cache"]
    out = " ".join(cli("drop", "latest", "--from", 1).split())
    before, after = dry["tokens_before"] / 1e6, dry["tokens_after"] / 1e6
    assert f"Saves {saving:,} tokens (from {before:.1%} of the window to {after:.1%})" in out
    assert f"{cache['cold_tokens']:,} tokens miss the cache" in out
    assert f"after about {cache['payback_requests']} requests" in out
    assert "On deepseek-flash a cached token costs 2% of an uncached one." in out


def test_an_edit_says_when_no_host_would_apply_it(cli, log, home, tmp_path):
    assert "shears install" in cli("drop", "latest", "--from", 1)
    profile = home / "profiles" / "web"
    profile.mkdir(parents=True)
    (profile / "package.json").write_text('{"dsh": {"profile": {"bundles": []}}}')
    cli("install")
    out = cli("drop", "latest", "--from", 2)
    assert "shears install" not in out and "DSH_HOME" not in out
    out = cli("drop", shutil.copy(log.path, tmp_path / "a copy.zstd"), "--from", 3)
    assert "Set DSH_HOME" in out
    follow_undo(cli, out)
    assert cli.states()[:3] == ["dropped", "dropped", "kept"]


def test_dropping_twice_changes_nothing(cli, log):
    cli("drop", "latest", "--from", 1)
    assert cli("drop", "latest", "--from", 1) == "Nothing changed: already dropped: turn 1.\n"


@pytest.mark.parametrize(("args", "left"), [([], 0), (["--all"], 0), (["--from", 2], 2), (["--from", 2, "--to", 5], 1)])
def test_undrop_prints_the_drops_that_reverse_it(cli, log, args, left):
    cli("drop", "latest", "--from", 1, "--to", 2)
    cli("drop", "latest", "--from", 4)
    states = cli.states()
    out = cli("undrop", "latest", *args)
    assert cli.states().count("dropped") == left
    follow_undo(cli, out)
    assert cli.states() == states


@pytest.mark.parametrize("edit", [["drop", "--from", 2], ["omit", "--from", 2], ["trim", "--mode", "deep"]])
def test_export_holds_what_is_removed(cli, log, tmp_path, edit):
    path = tmp_path / "removed.json"
    assert str(path) in cli(edit[0], "latest", *edit[1:], "--export", path)
    assert "Read ledger.py" in json.dumps(json.loads(path.read_bytes())["events"])


def test_nothing_is_edited_when_the_export_fails(cli, log, tmp_path):
    assert "Nothing was edited" in cli.error("drop", "latest", "--from", 1, "--export", tmp_path / "no" / "x.json")
    assert cli.json("rules") == []


def test_a_pin_is_listed_replaced_and_removed(cli, log):
    assert "Never change the public API" in cli("pins", "latest")
    name = cli.json("pin", "latest", "--turn", 1)["id"]
    cli("pin", "latest", "--replace", name, "--text", "Keep the API")
    out = cli("pins", "latest")
    assert out.splitlines()[1].startswith(name) and "Keep the API" in out and "12 of 2,000,000 characters" in out
    assert "shears undo" in cli("unpin", "latest", name)
    assert cli.json("pins", "latest")["pins"] == []


def test_autopilot_is_set_for_one_session_and_handed_back(cli, log):
    assert cli("autopilot", "latest", "on", "--dry").startswith("Autopilot would be on")
    assert cli("autopilot", "latest").startswith("Autopilot is off, as set for the profile")
    first = cli("autopilot", "latest", "on", "--threshold", "64k")
    second = cli("autopilot", "latest", "--target", "20k")
    own = {"enabled": True, "threshold": "64k", "target": "20k", "mode": "digest", "own": True}
    assert cli.json("autopilot", "latest") == own
    follow_undo(cli, cli("autopilot", "latest", "--mode", "notes"))
    assert cli.json("autopilot", "latest") == own
    follow_undo(cli, second)
    assert cli.json("autopilot", "latest")["target"] == "25%"
    follow_undo(cli, first)
    assert not cli.json("autopilot", "latest")["own"]
    assert "the size at which a cut pays" in cli("autopilot", "latest", "on", "--threshold", "auto")


def test_history_shows_the_hosts_compaction_with_its_originals(cli, log):
    log.compact(log.surface[1], log.surface[4], "They read the billing code.")
    log.write()
    drop = cli.json("drop", "latest", "--from", 3)["id"]
    newest, compaction = cli.json("history", "latest")
    assert (newest["id"], compaction["kind"], compaction["state"]) == (drop, "compaction", "active")
    assert compaction["id"] in cli("history", "latest")
    detail = cli("history", "latest", compaction["id"])
    assert "deepseek-flash" in detail and "unavailable" in detail and detail.endswith("They read the billing code.\n")
    originals = cli("history", "latest", compaction["id"], "--originals")
    assert "Never change the public API" in originals and "charge_899" in originals
    assert compaction["id"] in cli.error("drop", "latest", "--from", 1)
    cli("undo", "latest", compaction["id"])
    assert cli.states()[0] == "kept"


def test_rules_and_audit_cover_all_sessions_or_one(cli, log):
    log.fork("session-other").write()
    cli("drop", "other", "--from", 1)
    cli("drop", log.id, "--from", 2, "--to", 3)
    cli("omit", log.id, "--from", 1, "--dry")
    assert len(cli.json("rules")) == 2
    assert cli("rules", log.id).splitlines()[1].split()[2:4] == ["drop", "2-3"]
    assert "dry-run  omit turn 1" in cli("audit", "--limit", 1)
    assert cli.json("audit", "other") == []


def test_import_reports_what_it_placed_and_what_it_could_not(cli, log, home):
    assert "Nothing to import" in cli("import")
    rules = {log.id: {"dropTurns": [[2, 3]]}, "gone": {"dropTurns": [[1, 1]]}}
    (home / "scalpel-drop.json").write_text(json.dumps({"version": 1, "sessions": rules}))
    assert "1 would be placed, 1 skipped" in cli("import", "--dry")
    assert "dropped" not in cli.states()
    out = cli("import")
    assert "Skipped  gone, turns 1-1" in out and cli.states().count("dropped") == 2
    follow_undo(cli, out)
    assert "dropped" not in cli.states()
