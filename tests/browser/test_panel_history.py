"""Trims, savings, autopilot, History, export and import in Chromium on the real host."""

import re
import shutil

import pytest
from playwright.sync_api import expect
from support.hosts import chat
from support.offline import edit, story
from support.panel import RULE, answer, whole_turns

from dsh_shears.demo.loopback import Gate, Reply
from dsh_shears.edits.drop import DropRequest


@pytest.fixture(scope="module")
def shared_options():
    return {"window": 200_000, "compact_at": 100_000}


def test_trim_takes_one_click_but_waits_for_a_running_turn(panel, shared_host, session, model, ask):
    held = Reply("Still writ", gate=Gate())
    model.queue(held)
    shared_host.send(session, "Take your time")
    expect(panel.root).to_contain_text("A turn is running")
    expect(panel.button("Deep trim")).to_be_hidden()
    held.gate.release()

    expect(panel.root.get_by_role("group", name="Deep trim")).to_contain_text(re.compile(r"k → [\d.]+k tokens.*cache"))
    panel.button("Deep trim").click()
    expect(panel.report).to_contain_text("Originals saved to")
    request = ask()
    assert 1 not in whole_turns(request)
    assert RULE in request.text
    panel.button("Undo trim").click()
    panel.confirm("Undo")
    assert whole_turns(ask()) == [1, 2, 3, 4, 5, 6]
    assert not model.seen("summary")


def test_undo_trim_is_not_offered_for_a_reviewed_summary_with_a_digest_in_it(panel):
    panel.tick("apples", "cherries")
    panel.press("d")
    panel.generate()
    with panel.page.expect_response("**/trim/status?*"):
        panel.review_and_apply()
    expect(panel.row("Trimmed")).to_be_visible()
    expect(panel.root.get_by_role("group", name="Deep trim")).to_contain_text("→")
    expect(panel.button("Undo trim")).to_be_hidden()


def test_a_trim_of_a_story_says_how_much_it_keeps_and_offers_notes(shared_host, model, visit):
    model.queue(*(f"Lin walked on to village {turn}. {answer(turn)}" for turn in range(1, 9)))
    panel = visit(chat(shared_host, *(f"Go on with scene {turn}." for turn in range(1, 9))))
    expect(panel.root.get_by_role("group", name="Deep trim")).to_contain_text(re.compile(r"keeps \d+% of the prompts"))
    expect(panel.root).to_contain_text(re.compile(r"write notes instead.*at about \$0\.\d+ each"))
    panel.button("Switch notes on").click()
    expect(panel.root.get_by_label("In place of old turns")).to_have_value("notes")


def test_the_report_of_an_edit_goes_when_it_is_undone_elsewhere(panel, shears, session):
    panel.press("x")
    panel.confirm("Drop turn 1")
    expect(panel.report).to_contain_text("Dropped")
    shears("undo", session)
    expect(panel.report).to_be_empty()


def test_history_lists_undrop_unpin_and_restore_and_names_what_undo_and_redo_do(panel, shears, session, ask):
    shears("drop", session, "--from", 3)
    shears("undrop", session, "--from", 3)
    shears("unpin", session, shears.json("pin", session, "--text", "A pin.")["id"])
    shears("rewrite", session, "--turn", 2, "--text", "My rewrite.")
    shears("rewrite", session, "--turn", 2, "--restore")
    entries = panel.tab("History").get_by_role("listitem")
    expect(entries.locator(".shears-heading")).to_have_text(["Restore", "Rewrite", "Unpin", "Pin", "Undrop", "Drop"])

    entries.filter(has_text="Undrop").get_by_role("button", name="Undo").click()
    assert re.search(r"undrop \w+ \(turn 3\)", panel.confirm("Undo"))
    expect(panel.report).to_contain_text(re.compile(r"Undid undrop \w+ \(turn 3\)"))
    assert 3 not in whole_turns(ask())
    entries.get_by_role("button", name="Redo").click()
    assert "turn 3" in panel.confirm("Redo")
    assert 3 in whole_turns(ask())


def test_redo_brings_a_paid_summary_back_with_no_call(panel, model, ask):
    model.queue("Paid for once.", kind="summary")
    panel.press("Space")
    panel.generate()
    panel.review_and_apply()
    panel.report.get_by_role("button", name="Undo").click()
    panel.confirm("Undo")
    panel.report.get_by_role("button", name="Redo").click()
    panel.confirm("Redo")
    assert "Paid for once." in ask().text and len(model.seen("summary")) == 1


def test_the_hosts_compactions_are_its_own_show_their_sizes_and_are_undone(panel, shared_host, session, model, ask):
    assert shared_host.command(session, "/compact")["kind"] == "success"
    expect(panel.rows.first).to_contain_text("Summarized")
    entries = panel.tab("History").get_by_role("listitem")
    latest = entries.first
    sized_and_credited = re.compile(r"Compaction.*Active[\d.]+k → [\d.]+k tokens.*by the host")
    expect(latest).to_contain_text(sized_and_credited)
    panel.button("Undo").click()
    panel.confirm("Undo")
    assert whole_turns(ask()) == [1, 2, 3, 4, 5, 6]

    model.queue(answer(7) * 45)
    ask(), ask()
    # The long answer keeps the session over the threshold, so the host tries once more, and gains nothing.
    expect(entries).to_contain_text(["Never applied", sized_and_credited, "Undone"])
    expect(entries).to_have_count(3)


def test_a_suggestion_is_previewed_and_the_autopilot_is_set(panel, shared_host, session, ask):
    savings = panel.tab("Cost")
    suggestion = savings.get_by_role("listitem").filter(has_text="bananas.txt").first
    expect(suggestion).to_contain_text(re.compile(r"cache once, for about \$0\.0+\d\d?\. .* buys room, not money"))
    expect(savings).to_contain_text("On deepseek-flash a cached token costs 2% of an uncached one.")
    suggestion.get_by_role("button").click()
    panel.confirm("Trim")
    assert ask().text.count("ripe-banana-line") < 10

    autopilot = panel.tab("Memory")
    autopilot.get_by_role("switch").click()
    autopilot.get_by_label("Threshold").fill("plenty")
    panel.press("Enter")
    expect(autopilot.get_by_role("alert")).to_contain_text("plenty")
    autopilot.get_by_label("Threshold").fill("auto")
    panel.press("Enter")
    expect(panel.button("Save")).to_be_disabled()
    status = shared_host.get("/api/shears/autopilot/status", sessionId=session).json
    assert (status["enabled"], status["threshold"]) == (True, "auto")


def test_a_long_session_is_drawn_in_part_and_undo_warns_of_a_new_compaction(shared_host, model, shears, visit):
    model.queue(*[answer(1)] * 30)
    session = chat(shared_host, *(f"Question {turn}." for turn in range(1, 31)))
    shears("omit", session, "--from", 1, "--to", 29)
    model.queue(*[answer(2)[:7000]] * 40)
    for turn in range(31, 71):
        shared_host.prompt(session, f"Question {turn}.")
    panel = visit(session)
    expect(panel.list).to_have_attribute("aria-rowcount", "42")
    expect(panel.row("Question 70.")).to_have_count(0)
    panel.press("Shift+End")
    expect(panel.row("Question 70.")).to_be_in_viewport()
    expect(panel.root).to_contain_text("41 selected")

    panel.press("Home", "u")
    expect(panel.dialog("Undo").get_by_role("status")).to_contain_text("compact")
    panel.press("Escape")
    request = panel.contents("Messages")
    expect(request).not_to_contain_text("Question 70.")
    panel.button("Last").click()
    expect(request).to_contain_text("Question 70.")

    shears("trim", session, "--keep", 0)
    expect(request).to_contain_text("Checkpoint")
    expect(request).not_to_contain_text(re.compile(r"No messages|51–"))


def test_the_import_dialog_names_what_cannot_be_kept_and_goes_ahead(
    panel, shears, shared_host, session, home, tmp_path
):
    there, file = {"DSH_HOME": str(tmp_path / "there")}, tmp_path / "edits.json"
    shutil.copytree(home / "sessions", tmp_path / "there" / "sessions")
    lost = shears.json("drop", session, "--from", 2, env=there)["id"]
    shears("export", session, file, env=there)
    assert shared_host.command(session, "/compact")["kind"] == "success"
    panel.tab("History")
    panel.choose("Import edits…", file)
    dialog = panel.dialog("Import edits")
    expect(dialog).to_contain_text(f"drop {lost} (turn 2) clashes with compaction")
    dialog.get_by_role("button", name="Import anyway").click()
    expect(dialog).to_contain_text("Imported 1 history entry")
    dialog.get_by_role("button", name="Done").click()


def test_edits_are_exported_and_imported_and_a_deleted_session_is_cleaned_up(panel, shears, session, home, tmp_path):
    gone, store = story(home, id="gone"), home / "shears" / "store.db"
    edit(gone, DropRequest(first=1))
    shutil.copy(store, tmp_path / "backup.db")
    shears("pin", session, "--text", "Use tabs.")
    history = panel.tab("History")
    with panel.page.expect_download() as download:
        panel.button("Export edits").click()
    expect(history).to_contain_text("Keep the file private")

    (tmp_path / "backup.db").replace(store)
    expect(panel.root.get_by_role("alert").first).to_contain_text("no longer in")
    panel.choose("Import edits…", download.value.path())
    dialog = panel.dialog("Import edits")
    expect(dialog).to_contain_text("Would import 1 history entry")
    dialog.get_by_role("button", name="Import", exact=True).click()
    dialog.get_by_role("button", name="Done").click()
    expect(history.get_by_role("listitem")).to_contain_text("Use tabs.")

    shutil.rmtree(gone.path.parent)
    panel.button("Clean up…").click()
    dialog = panel.dialog("Clean up after deleted sessions")
    expect(dialog.get_by_role("checkbox", name="gone")).to_be_checked()
    dialog.get_by_role("button", name="Remove 1").click()
    expect(dialog).to_contain_text("Removed the data of 1 deleted session")
    assert "gone" not in {row["session"] for row in shears.json("rules")}
