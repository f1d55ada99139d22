import json
import sys

import pytest
from rich.cells import cell_len
from support.logs import LogBuilder


def test_sessions_lists_a_log_of_another_format_beside_the_good_one(cli, log, home):
    LogBuilder(home, "session-future", version=9).write()
    found = {each["id"]: each for each in cli.json("sessions")}
    assert (found[log.id]["title"], found[log.id]["path"]) == ("Billing 计费", str(log.path))
    assert found["session-future"]["problem"] in cli("sessions")
    assert len(cli.json("sessions", "--limit", 1)) == 1


def test_an_empty_home_says_where_it_looked(cli, home):
    assert str(home) in cli("sessions")
    assert cli.json("sessions") == []


def test_the_short_id_on_a_terminal_names_the_session(cli, log):
    cli.on_terminal(colour=False)
    short = cli("sessions").splitlines()[1].split()[0]
    assert short == "0a1b2c3d"
    assert len(cli.json("turns", short)) == 6


def test_turns_shows_what_a_dropped_turn_would_bring_back(cli, log):
    tokens = cli.json("turns", "latest")[2]["tokens"]
    edit = cli.json("drop", "latest", "--from", 3)["id"]
    assert cli("turns", "latest").splitlines()[4].split() == ["3", f"({tokens})", "dropped", edit, "Explain", "it"]


def test_context_draws_bars_and_missing_usage_is_unavailable(cli, log):
    report, lines = cli.json("context", "latest"), cli("context", "latest").splitlines()
    assert f"our estimate: {report['tokens']:,} tokens" in lines[2]
    assert next(line for line in lines if "tool output" in line).endswith("█" * 36)
    assert "Last request, as the provider reported it: unavailable" in lines
    assert any(line.endswith("read billing.py") for line in lines)


def test_reported_input_adds_both_kinds_of_cache(cli, log):
    log.turn("More", usage={"inputTokens": 1, "cacheReadTokens": 20, "cacheWriteTokens": 300, "outputTokens": 7})
    log.write()
    assert "input   321  1 uncached + 20 cache read + 300 cache write" in cli("context", "latest")


def test_a_torn_log_is_read_and_says_so(cli, log):
    log.turn("Lost")
    log.path.write_bytes(log.path.read_bytes() + log.batch()[:20])
    done = cli.run("turns", "latest")
    assert "6 turns" in done.out and "incomplete" in done.err


def test_show_prints_a_turn_or_one_message(cli, log):
    prompt, answer = cli.json("show", "latest", "--turn", 6)
    assert (prompt["text"], answer["text"]) == ("Thanks", "Welcome.")
    assert cli("show", "latest", "--seq", answer["seq"]).splitlines()[1:] == ["Welcome."]


def test_a_topic_is_dropped_by_its_number(cli, log):
    topic = cli.json("topics", "latest")[0]
    assert topic["label"] in cli("topics", "latest")
    cli("drop", "latest", "--topic", topic["topic"])
    assert cli.states().count("dropped") == topic["last_turn"] - topic["first_turn"] + 1
    assert "no topic 99" in cli.error("omit", "latest", "--topic", 99)


def test_each_suggested_command_saves_what_it_promised(cli, log):
    commands = [line.split()[1:] for line in cli("suggest", "latest").splitlines() if line.startswith("   shears ")]
    promised = [each["outcome"]["tokens_after"] for each in cli.json("suggest", "latest")]
    assert len(promised) >= 2
    assert [cli.json(*command, "--dry")["tokens_after"] for command in commands] == pytest.approx(promised, abs=10)


@pytest.mark.parametrize(
    ("args", "turns"), [(["rounding BUG"], [2]), (["灯笼"], [4, 5]), (["^雪.了"], []), (["^雪.了", "--regex"], [5])]
)
def test_search_is_literal_unless_asked(cli, log, args, turns):
    assert [hit["turn"] for hit in cli.json("search", "latest", *args)] == turns


def test_search_of_all_sessions_goes_past_a_bad_log(cli, log, home):
    LogBuilder(home, "session-bad").write().write_bytes(b"not a log")
    done = cli.run("search", "--all", "灯笼", "--json")
    assert [(hit["session"], hit["turn"]) for hit in json.loads(done.out)] == [(log.id, 4), (log.id, 5)]
    assert "Skipped session-bad" in done.err and "Searching session 2 of 2" in done.err
    assert cli("search", "--all", "灯笼", "--limit", 1).splitlines()[0] == f"{log.id}  Billing 计费"


def test_a_hit_is_printed_before_the_next_session_is_read(cli, log, home, monkeypatch):
    log.fork("session-other").write()
    monkeypatch.setattr("sys.stderr", sys.stdout)
    out = cli("search", "--all", "Welcome")
    assert out.index("Welcome.") < out.index("session 2 of 2")


@pytest.mark.parametrize("width", [40, 61, 80, 200])
def test_compare_aligns_wide_characters_at_any_width(cli, log, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    out = cli("compare", "latest", "--a", 4, "--b", 5)
    changed = [line.split(" | ") for line in out.splitlines() if " | " in line]
    assert {cell_len(left) for left, _ in changed} == {(width - 3) // 2}
    assert max(cell_len(right) for _, right in changed) <= (width - 3) // 2
    assert (
        "".join(right for _, right in changed) == "雪下了一整夜。林晚推开酒馆的门，灯笼在风里摇晃，掌柜什么也没有说。"
    )
    assert not any(right.startswith(("，", "。")) for _, right in changed)
    assert "3 paragraphs: 1 same, 1 changed, 1 one-sided" in out


def test_compare_breaks_a_word_longer_than_its_column(cli, log):
    log.turn("Long", "x" * 200)
    log.write()
    lines = cli("compare", "latest", "--a", 7, "--b", 6).splitlines()
    assert "".join(line[:38].strip() for line in lines if line.startswith("x")) == "x" * 200


def test_diff_only_hides_equal_paragraphs_and_still_counts_them(cli, log):
    args = "compare", "latest", "--a", 4, "--b", 5, "--diff-only"
    assert "夜深了" not in cli(*args)
    found = cli.json(*args)
    assert [row["kind"] for row in found["rows"]] == ["changed", "left"]
    assert found["stats"] == {"total": 3, "same": 1, "changed": 1, "one_sided": 1}


def test_compare_writes_two_files_and_never_over_other_text(cli, log, tmp_path):
    args = "compare", "latest", "--a", 2, "--b", 6, "--files", tmp_path / "两份 答案"
    assert "code --diff" in cli(*args)
    second = tmp_path / "两份 答案" / "turn-6.md"
    assert cli.json(*args)["files"][1] == str(second) and second.read_text() == "Welcome.\n"
    second.write_text("my merge")
    assert "already holds" in cli.error(*args)
    assert second.read_text() == "my merge"


def test_digest_adds_nothing_to_the_text(cli, log):
    text = cli("digest", "latest", "--max-chars", 600)
    assert text == cli.json("digest", "latest", "--max-chars", 600)["text"]
    assert "Never change the public API" in text and len(text) <= 600
