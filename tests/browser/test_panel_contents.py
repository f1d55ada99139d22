"""The Contents tab and a hand-off in Chromium on the real host."""

import re

from playwright.sync_api import expect
from support.hosts import png
from support.secrets import PEM, leaks

from dsh_shears.demo.loopback import Call, Reply


def test_a_replacement_is_kept_while_typed_never_stored_and_reaches_the_model(panel, ask):
    panel.tab("Contents").get_by_label("Old text").fill("cherries")
    panel.tab("History")
    panel.tab("Contents").get_by_label("New text").fill("<b>plums</b>")
    assert "cherries" not in panel.page.evaluate("JSON.stringify(localStorage)")
    panel.press("Enter")
    assert "in 1 place" in panel.confirm("Replace a text everywhere")
    assert "Count the <b>plums</b>" in ask().text
    expect(panel.tab("History")).to_contain_text("“ch…” (8 characters) with “<b>plums</b>”")


def test_a_key_of_several_lines_is_pasted_whole(panel, shared_host, session, model, ask):
    (shared_host.workspace / "id.pem").write_text(PEM)
    model.queue(Reply(calls=[Call("read", {"file_path": "id.pem"})]))
    ask()
    panel.tab("Contents").get_by_label("Old text").focus()
    panel.page.keyboard.insert_text(PEM)
    panel.tab("Contents").get_by_label("New text").fill("[PEM]")
    panel.press("Enter")
    said = panel.confirm("Replace a text everywhere")
    assert "in 1 place" in said and "id.pem" in said
    assert "1: [PEM]" in ask().text and not leaks(model.last.text, PEM)


def test_a_waiting_preview_and_a_saved_draft_show_the_stand_in(panel, shared_host, session, model):
    dialog = panel.dialog("Hand off to a new session")
    text = dialog.get_by_label("What the new session reads")
    panel.button("Hand off").click()
    expect(text).to_have_value(re.compile("Count the cherries"))
    text.fill("My notes on the cherries.")
    panel.press("Escape")
    panel.tick("Count the cherries")
    model.queue("The cherries were counted.", kind="summary")
    panel.generate()
    panel.rewrite_preview("The cherries were all counted.")

    shared_host.post("/api/shears/replace", {"sessionId": session, "old": "cherries", "new": "plums"})
    expect(panel.replacement).to_have_value("The plums were all counted.")
    panel.tab("Turns")
    panel.button("Hand off").click()
    expect(text).to_have_value("My notes on the plums.")
    assert "cherries" not in panel.root.inner_text() + panel.page.evaluate("JSON.stringify(localStorage)")


def test_a_tool_is_switched_off_and_old_images_are_trimmed(panel, shared_host, session, ask):
    tab = panel.contents("Tool definitions")
    panel.button(re.compile(r"^Show \d+ more")).click()
    tab.get_by_role("switch", name="grep", exact=True).click()
    assert "Saves " in panel.confirm("Tool definitions")
    expect(tab.get_by_role("switch", name="grep", exact=True)).not_to_be_checked()
    assert "grep" not in [tool["name"] for tool in ask().body["tools"]]

    shared_host.prompt(session, "A picture", images=[png()])
    assert "removed an image" not in ask().text
    panel.contents("Images").get_by_role("button", name="Trim old images").click()
    panel.confirm("Trim old images")
    assert "removed an image" in ask().text


def test_a_hand_off_keeps_what_was_typed_and_opens_the_new_session(panel, model):
    dialog = panel.dialog("Hand off to a new session")
    text = dialog.get_by_label("What the new session reads")
    panel.button("Hand off").click()
    expect(text).to_have_value(re.compile("Count the cherries"))
    text.fill("My own notes.")
    panel.press("Escape")
    panel.button("Hand off").click()
    dialog.get_by_role("button", name="Write a summary instead (1 paid call)").click()
    expect(text).to_have_value(re.compile(r"^# Where things stand[^$]*\n- A summary of the earlier turns\.$"))
    expect(dialog).to_contain_text("My own notes.")
    dialog.get_by_label("What should it do first?").fill("Finish the figs.")
    dialog.get_by_role("button", name="Start the new session").click()
    expect(panel.page).to_have_title(re.compile(r"\(continued\)"))
    expect(panel.page.get_by_text(re.compile(r"^Answer \d"))).to_be_visible()
    assert "A summary of the earlier turns." in model.last.text and "Finish the figs." in model.last.text


def test_a_row_of_the_breakdown_offers_the_edit_that_removes_it(panel, ask):
    panel.button("Item by item").click()
    files = panel.root.get_by_role("group", name="Files")
    files.get_by_role("listitem").filter(has_text="bananas.txt").get_by_role("button").click()
    panel.confirm("Trim 1 result")
    assert ask().text.count("ripe-banana-line") < 10
