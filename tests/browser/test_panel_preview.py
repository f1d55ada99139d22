"""Previews in Chromium on the real host. Nothing typed or paid for is lost without the person's say."""

import re

from faults.rig import linux
from playwright.sync_api import expect
from support.hosts import chat
from support.panel import RULE, answer, whole_turns

from dsh_shears.demo.loopback import Call, Gate, Reply


def test_a_summary_is_reviewed_corrected_applied_and_undone(panel, model, ask):
    original = ask().messages
    panel.press("Space", "Shift+ArrowDown", "n")
    panel.page.keyboard.type("We chose crates over sacks.")
    panel.press("Control+Enter")
    panel.root.get_by_label("Instruction for the summary").fill("Mention the weather.")
    expect(panel.root).to_contain_text("1 paid model call to")
    model.queue("The fruit was planned in `made_up_name`.", kind="summary")
    panel.button("Generate preview").click()

    expect(panel.root.get_by_label("I have reviewed")).to_be_focused()
    expect(panel.button("Apply")).to_be_disabled()
    expect(panel.root.get_by_role("list", name="Not in the source")).to_contain_text("made_up_name")
    panel.press("Space")
    expect(panel.button("Apply")).to_be_enabled()
    panel.button(f"Keep as a note: {RULE}").click()
    expect(panel.root.get_by_role("note")).to_contain_text(["crates", RULE])
    expect(panel.button("Apply")).to_be_disabled()
    panel.root.get_by_label("Replacement text").fill("The fruit was planned, in my own words.")
    expect(panel.root.get_by_role("list", name="Not in the source")).to_be_hidden()
    panel.button("Back to the list").click()
    expect(panel.root).to_contain_text("A preview is waiting")

    panel.press("Escape")
    panel.launcher.click()
    expect(panel.root.get_by_label("I have reviewed")).to_be_focused()
    panel.review_and_apply()
    expect(panel.report).to_contain_text("Summarized turn")
    (call,) = model.seen("summary")
    assert "Mention the weather." in str(call.body)
    assert "crates" not in str(call.body)
    request = ask()
    assert whole_turns(request) == [3, 4, 5, 6]
    assert all(text in request.text for text in ("in my own words", "We chose crates over sacks.", RULE))
    assert "made_up_name" not in request.text
    expect(panel.contents("Messages")).to_contain_text("Checkpoint")

    history = panel.tab("History")
    history.get_by_role("button", name="Summarize").click()
    expect(history).to_contain_text("in my own words")
    history.get_by_role("button", name="View originals").click()
    expect(panel.dialog("Originals")).to_contain_text("ripe-banana-line")
    expect(panel.dialog("Originals")).not_to_contain_text("Think first.")
    panel.press("Escape")
    history.get_by_role("button", name="Undo").click()
    assert "Adds " in panel.confirm("Undo")
    expect(history).to_contain_text("Undone")
    assert ask().messages[: len(original)] == original


def test_a_summary_that_is_cancelled_or_fails_changes_nothing(panel, model, ask):
    model.queue(Reply("Half a summ", gate=Gate()), Reply("Cut", stop="max_tokens"), kind="summary")
    panel.press("Space")
    panel.button("Generate preview").dblclick(delay=100, position={"x": 100, "y": 20})  # where Cancel appears
    expect(panel.root).to_contain_text("Half a summ")
    expect(panel.button("Cancel")).to_be_focused()
    panel.press("Enter")
    expect(panel.list).to_be_focused()

    panel.button("Generate preview").click()
    panel.button("Trim instead").click()
    expect(panel.root).to_contain_text("0 model calls")
    panel.button("Discard").click()
    expect(panel.button("Generate preview")).to_be_enabled()
    assert whole_turns(ask()) == [1, 2, 3, 4, 5, 6] and len(model.seen("summary")) == 2


def test_an_edited_preview_holds_through_all_that_leaves_its_range_alone(panel, shears, session, model, ask):
    panel.tick("apples", "bananas")
    panel.generate()
    panel.button(f"Keep as a note: {RULE}").click()
    expect(panel.root.get_by_role("note")).to_contain_text(RULE)
    panel.rewrite_preview("My own words.")

    panel.button("Pin the note").click()
    panel.confirm("Pin this text")
    shears("drop", session, "--from", 4)
    ask()
    panel.tab("Turns")
    panel.tick("figs")
    panel.button("Open it").click()
    expect(panel.replacement).to_have_value("My own words.")

    panel.replacement.fill("My own words, typed just before a reload.")
    panel.reload()
    expect(panel.root).to_contain_text("3 selected")
    panel.button("Open it").click()
    expect(panel.replacement).to_have_value("My own words, typed just before a reload.")
    panel.review_and_apply()
    expect(panel.root).to_contain_text("1 selected · turn 5")
    request = ask()
    assert "typed just before a reload" in request.text and request.text.count(RULE) == 2
    assert whole_turns(request) == [3, 5, 6] and len(model.seen("summary")) == 1


def test_tab_and_space_after_typing_tick_the_box_and_discard_asks_first(panel, ask):
    panel.tick("cherries")
    panel.press("o")
    panel.generate()
    panel.replacement.fill("We counted fruit here.")
    panel.press("Tab", "Space")
    expect(panel.reviewed).to_be_checked()
    panel.press("Tab", "Space")
    expect(panel.dialog("Discard this preview?").get_by_role("button", name="Keep it")).to_be_focused()
    panel.press("Space")
    panel.button("Apply").click()
    expect(panel.list).to_be_focused()
    assert "We counted fruit here." in ask().text


def test_a_new_preview_offers_the_old_edits_and_pays_only_for_what_changed(panel, shears, session, model, ask):
    model.queue("About apples.", "About durians.", "About fewer apples.", kind="summary")
    panel.tick("apples", "bananas", "榴莲")
    panel.generate()
    panel.button(f"Keep as a note: {RULE}").click()
    expect(panel.root.get_by_role("note")).to_contain_text(RULE)
    panel.rewrite_preview("My own words.")
    shears("drop", session, "--from", 2)
    expect(panel.root).to_contain_text("turns 1-2 has changed")
    expect(panel.button("Apply")).to_be_disabled()

    panel.button("Generate again").click()
    expect(panel.replacement.first).to_have_value(re.compile("About fewer apples"))
    expect(panel.replacement.last).to_have_value(re.compile("About durians"))
    expect(panel.root).to_contain_text("Your edits to an earlier preview")
    panel.button("Use this text").click()
    expect(panel.replacement.first).to_have_value("My own words.")
    panel.review_and_apply()
    request = ask()
    assert all(text in request.text for text in ("My own words.", RULE, "About durians."))
    assert len(model.seen("summary")) == 3


def test_after_a_trim_from_a_terminal_the_refusal_is_shown_and_the_selection_stays(panel, shears, session):
    panel.tick("apples", "bananas")
    panel.generate()
    panel.rewrite_preview("My own words.")
    shears("trim", session, "--keep", 0)
    panel.button("Generate again").click()
    expect(panel.root.get_by_role("alert")).to_contain_text("2 selected rows are no longer in the list")
    expect(panel.replacement).to_have_value("My own words.")
    panel.tab("Turns")
    expect(panel.button("Untick")).to_be_visible()

    shears("undo", session)
    expect(panel.root).to_contain_text("2 selected · turns 1-2")
    panel.button("Open it").click()
    expect(panel.root.get_by_role("alert")).to_have_count(0)
    panel.review_and_apply()


def test_what_cannot_shrink_is_not_paid_for_and_a_failed_range_spares_the_others(shared_host, model, visit):
    (shared_host.workspace / "long.txt").write_text("a line of output\n" * 900)
    model.queue(answer(1), "B.", "C.", "D.", Reply(calls=[Call("read", {"file_path": "long.txt"})]), "E.")
    panel = visit(chat(shared_host, "Large", "Between", "Tiny", "Apart", "Tools", "Last"))
    panel.tick("Large", "Tiny", "Tools")
    expect(panel.root).to_contain_text(re.compile("Left as it is: turn 3 .*2 paid model calls"))
    panel.root.get_by_label("Tool output", exact=True).select_option("keep")
    expect(panel.root).to_contain_text(re.compile("turn 5 .* kept verbatim.*1 paid model call "))
    panel.root.get_by_label("Tool output", exact=True).select_option("summarize")

    model.queue("The first.", Reply("No.", status=400), "The second.", kind="summary")
    panel.generate()
    expect(panel.root).to_contain_text("The call to summarize turn 5 failed")
    expect(panel.replacement).to_have_value(re.compile("The first"))
    panel.button("Try again").click()
    expect(panel.replacement.last).to_have_value(re.compile("The second"))
    expect(panel.replacement.first).to_have_value(re.compile("The first"))
    assert len(model.seen("summary")) == 3
    panel.review_and_apply()
    expect(panel.row("Tiny")).to_have_attribute("aria-selected", "true")


def test_two_tabs_share_a_preview_and_neither_loses_its_typing(panel):
    panel.tick("cherries")
    panel.generate()
    other = panel.in_another_tab()
    other.button("Open it").click()
    other.rewrite_preview("From the second tab.")
    expect(panel.replacement).to_have_value("From the second tab.")

    panel.page.route("**/preview/revise", lambda route: route.abort())
    panel.replacement.fill("From the first tab, held up.")
    other.rewrite_preview("From the second tab, again.")
    expect(panel.replacement).to_have_value("From the second tab, again.")
    panel.page.unroute("**/preview/revise")
    panel.root.get_by_role("status").filter(has_text="held up").get_by_role("button", name="Put it back").click()
    expect(other.replacement).to_have_value("From the first tab, held up.")
    expect(panel.root.get_by_role("status").filter(has_text="second tab, again")).to_be_visible()


@linux
def test_with_the_engine_down_the_panel_says_so_once_and_keeps_a_paid_summary(panel, shared_host, model, ask):
    panel.press("Space")
    panel.generate()
    with shared_host.rig.down():
        expect(panel.report.get_by_role("alert")).to_contain_text("shears doctor")
        panel.replacement.fill("Typed in the outage.")
        expect(panel.root.get_by_role("alert")).to_have_count(1)
    expect(panel.root.get_by_role("alert")).to_have_count(0, timeout=40_000)
    panel.review_and_apply()
    assert "Typed in the outage." in ask().text and len(model.seen("summary")) == 1
