"""Pins, lore, notes and autopilot in Chromium on the real host: what is typed stays, and a refusal stands beside it."""

import json
import re

from faults.rig import patch, status, until
from playwright.sync_api import expect
from support.hosts import chat
from support.noting import drafts, noting, talk
from support.panel import RULE, whole_turns
from support.wire import Chat


def test_a_suggested_rule_is_pinned_changed_and_removed(panel, ask):
    pins = panel.tab("Memory")
    pins.get_by_role("listitem").filter(has_text=RULE).get_by_role("button", name="Pin").click()
    assert "Adds " in panel.confirm("Pin this text")
    expect(pins.get_by_role("list", name="Pinned", exact=True)).to_contain_text("tokens in every request")
    assert ask().text.count(RULE) == 2

    panel.button("Edit").click()
    pins.get_by_label("Pinned text").fill("只用中文回答 {{name}}")
    panel.press("Control+Enter")
    panel.confirm("Change this pin")
    assert "只用中文回答 {{name}}" in ask().text
    panel.button("Remove").click()
    panel.confirm("Remove this pin")
    assert "只用中文回答" not in ask().text


def test_typed_pins_and_notes_outlive_a_change_of_tab_esc_a_network_cut_and_a_reload(panel, shears, session):
    shears("pin", session, "--text", "An old pin.")
    new = panel.tab("Memory").get_by_label("A rule or a fact")
    new.fill("A new pin.")
    panel.button("Edit").click()
    panel.page.keyboard.type(" Changed.")
    panel.press("Escape")
    panel.open().press("n")
    panel.page.keyboard.type("Half a note")
    panel.press("Escape")

    panel.tab("Memory")
    panel.page.route("**/api/shears/**", lambda route: route.abort())
    expect(panel.root.get_by_role("alert")).to_contain_text("not answering")
    expect(new).to_have_value("A new pin.")
    panel.page.unroute("**/api/shears/**")
    expect(panel.root.get_by_role("alert")).to_have_count(0)

    panel.reload().press("n")
    expect(panel.dialog("Add a note").get_by_role("textbox")).to_have_value("Half a note")
    panel.press("Escape")
    expect(panel.tab("Memory").get_by_label("Pinned text")).to_have_value("An old pin. Changed.")
    expect(new).to_have_value("A new pin.")


def test_a_pin_is_not_saved_over_a_newer_version_unasked(panel, shared_host, session, ask):
    def put(**body):
        return shared_host.post("/api/shears/pins/put", {"sessionId": session, **body}).json

    name = put(text="The first version.")["id"]
    pins = panel.tab("Memory")
    panel.button("Edit").click()
    pins.get_by_label("Pinned text").fill("My version.")
    put(id=name, text="A newer version.")
    panel.press("Control+Enter")
    expect(panel.dialog("Change this pin").get_by_role("alert")).to_contain_text("changed elsewhere")
    panel.press("Escape")
    expect(pins.get_by_role("status")).to_contain_text("A newer version.")
    panel.button("Replace it with mine").click()
    panel.confirm("Change this pin")
    request = ask()
    assert "My version." in request.text and "A newer version." not in request.text


def test_the_reason_for_refusing_a_long_pin_is_in_sight_with_its_text(panel):
    field = panel.tab("Memory").get_by_label("A rule or a fact")
    field.fill("A line of a very long pin. " * 3800)
    field.press("Control+Enter")
    dialog = panel.dialog("Pin this text")
    expect(dialog.get_by_role("alert")).to_contain_text("100,000")
    expect(dialog.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(dialog.get_by_text("A line of a very long pin.")).to_be_in_viewport()


def test_a_note_that_is_too_long_is_edited_and_one_on_an_omitted_row_is_not_lost(panel, ask):
    panel.note("x" * 2001)
    expect(panel.root.get_by_role("alert")).to_contain_text("2,000")
    panel.button("Edit the note").click()
    panel.dialog("Edit the note").get_by_role("textbox").fill("Crates, not sacks.")
    panel.press("Control+Enter")
    expect(panel.button("Generate preview")).to_be_enabled()

    panel.button("Drop and leave a note").click()
    expect(panel.root.get_by_role("alert")).to_contain_text("keep no notes of yours")
    expect(panel.button("Generate preview")).to_be_disabled()
    panel.root.get_by_role("group", name="Action for the selection").get_by_role("button", name="Trim").click()
    panel.generate()
    panel.button("Edit the note").click()
    panel.page.keyboard.type(" Wooden ones.")
    panel.press("Control+Enter")
    expect(panel.root.get_by_role("note")).to_contain_text("Wooden ones.")
    panel.review_and_apply()
    assert "Crates, not sacks. Wooden ones." in ask().text


def test_pin_among_the_originals_pins_the_text_that_it_shows(panel, shears, session, ask):
    shears("rewrite", session, "--turn", 3, "--text", "My rewrite.")
    history = panel.tab("History")
    history.get_by_role("button", name="Rewrite").click()
    history.get_by_role("button", name="View originals").click()
    originals = panel.dialog("Originals")
    expect(originals).to_contain_text("Opening 3.")
    expect(originals).not_to_contain_text("Rewritten")
    originals.get_by_role("button", name="Pin").click()
    assert "Opening 3." in panel.confirm("Pin this text")
    request = ask()
    assert request.text.count("My rewrite.") == 1 and 3 in whole_turns(request)


def test_a_pin_gets_words_and_a_depth_and_a_book_is_imported(panel, ask, tmp_path):
    pins = panel.tab("Memory")
    pins.get_by_label("A rule or a fact").fill("Quinces are sour.")
    pins.get_by_label("Only when these words").fill("quince，榅桲")
    pins.get_by_role("button", name="Pin", exact=True).first.click()
    assert "uncached tokens" in panel.confirm("Pin this text")
    row = pins.get_by_role("listitem").filter(has_text="Quinces are sour.")
    expect(row).to_contain_text("not sent now")
    assert "Quinces" not in ask().text

    panel.button("Edit").click()
    row.get_by_label("Only when these words").fill("go on")
    row.get_by_label("Messages from the end").fill("0")
    panel.button("Save").click()
    panel.confirm("Change this pin")
    expect(row).to_contain_text("being sent")
    assert ask().messages[-1]["content"][-1]["text"].endswith("Quinces are sour.")

    entries = [{"key": [f"place{n}"], "content": f"Lore of {n}.", "comment": f"地点 {n}"} for n in range(120)]
    entries += [{"key": ["/go/"], "content": "By pattern.", "comment": "The maze"}]
    (file := tmp_path / "valley.json").write_text(json.dumps({"entries": entries}))
    panel.choose("Import a lorebook…", file)
    expect(panel.dialog("Import this lorebook")).to_contain_text("plain keyword (1 entry): The maze")
    panel.confirm("Import this lorebook")
    expect(pins).to_contain_text("1 of 121 pins being sent")
    pins.get_by_label("Find a pin").fill("place119")
    expect(pins.get_by_role("list", name="Pinned", exact=True).get_by_role("listitem")).to_have_count(1)


def test_with_rewrites_off_the_original_is_not_tagged_and_autopilot_follows_the_profile(
    shared_host, visit, shears, restored_settings
):
    settings = {"rewriteInContext": False, "autopilotThreshold": "90k", "autopilotTarget": "30k"}
    before = status(shared_host).json
    patch(shared_host, config=settings)
    until(lambda: status(shared_host).json != before)
    session = chat(shared_host, "One", "Two")
    shears("rewrite", session, "--turn", 1, "--text", "My rewrite.")
    panel = visit(session)
    request = panel.contents("Messages")
    expect(request).to_contain_text("One")
    expect(request).not_to_contain_text(re.compile("Rewritten|My rewrite"))

    autopilot = panel.tab("Memory")
    autopilot.get_by_role("switch").click()
    expect(autopilot.get_by_label("Threshold")).to_have_value("90k")
    autopilot.get_by_label("Target").fill("50k")
    panel.press("Enter")
    expect(panel.button("Save")).to_be_disabled()
    patch(shared_host, config=settings | {"autopilotThreshold": "40k"})
    expect(autopilot.get_by_label("Threshold")).to_have_value("40k")
    autopilot.get_by_role("switch").click()  # although the target is now above the threshold
    expect(autopilot.get_by_role("switch")).not_to_be_checked()


def test_the_models_notes_are_corrected_swapped_in_and_undone(shared_host, model, visit):
    story = noting(Chat(shared_host, model), threshold="30k")
    drafts(talk(story, 8), 1)
    panel = visit(story.id)
    memory = panel.tab("Memory")
    expect(memory).to_contain_text(re.compile("noted-1.*Waiting", re.DOTALL))
    panel.button("Correct").click()
    memory.get_by_label("Correct").fill("钥匙在第三级台阶下。")
    expect(panel.reload().tab("Memory").get_by_label("Correct")).to_have_value("钥匙在第三级台阶下。")
    memory.get_by_role("listitem").get_by_role("button", name="Save").click()
    panel.confirm("Correct")
    panel.button("Swap in now").click()
    panel.confirm("Swap in now")
    assert "钥匙在第三级台阶下。" in story.ask().text and "answer-2." not in story.last.text
    panel.button("Undo the last swap").click()
    panel.confirm("Undo")
    assert "answer-2." in story.ask().text and "钥匙" not in story.last.text
