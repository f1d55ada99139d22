"""The form on the host's Plugins page: what it saves reaches the CLI, the chat and the model."""

from playwright.sync_api import expect
from support.browser import another_tab
from support.chat_page import button, card, next_request, open_editor, open_form, press_action, story, tail

from dsh_shears.dsh.configured import load
from dsh_shears.settings import Settings


def save(form):
    button(form, "Save").click()
    expect(form.get_by_text("Saved.")).to_be_visible()


def test_saved_settings_reach_the_cli_the_chat_and_the_model(shared_host, model, home, show, restored_settings):
    host = shared_host
    session = story(host, model, ("Open the door", "The door is locked."), ("Knock", "Nobody comes."))
    chat = show(session)
    form = open_form(another_tab(chat))
    editor, box = open_editor(chat, 1)
    box.fill("The door is ajar.")
    box.press("Control+Enter")
    expect(card(chat, 1)).to_contain_text("The model reads this version.")
    expect(form.locator(".shears-setting").locator("input, select, [role=switch]")).to_have_count(
        len(Settings.__struct_fields__)
    )

    form.get_by_label("The model reads rewrites").click()
    form.get_by_label("Longest rewrite").fill("500")
    save(form)
    assert load(home).settings == Settings(rewrite_in_context=False, max_chars=500)
    expect(card(chat, 1)).to_contain_text("the model still reads the original")
    assert "The door is locked." in next_request(host, model, session)
    open_editor(chat, 1)
    expect(editor).to_contain_text("17 / 500")
    box.press("Escape")
    press_action(chat, 1, "Compare")
    expect(chat.locator(".shears-compare-dialog .shears-pair").first).to_contain_text("The door is locked.")
    expect(chat.get_by_role("group", name="Turn 1")).not_to_contain_text("Rewritten")
    chat.keyboard.press("Escape")

    form.get_by_label("The model reads rewrites").click()
    form.get_by_label("Show rewrites in the chat").click()
    form.get_by_label("Longest rewrite").fill("")
    save(form)
    assert load(home).settings == Settings(transcript_card=False)
    expect(card(chat, 1)).to_be_hidden()
    assert "The door is ajar." in next_request(host, model, session)

    form.get_by_label("Autopilot starts at").fill("64k")
    form.get_by_label("Enabled").click()
    save(form)
    expect(tail(chat, 1).locator(".shears-action")).to_have_count(1)
    expect(button(tail(chat, 1), "Compare with another answer")).to_be_attached()
    assert "The door is locked." in next_request(host, model, session)

    form.get_by_label("Recall tool").select_option("never")
    form.get_by_label("Autopilot", exact=True).click()
    form.get_by_label("Autopilot cuts down to").fill("20k")
    form.get_by_label("Cache price ratio").fill("0.25")
    form.get_by_label("Data folder").fill("编辑")
    save(form)
    assert load(home).settings == Settings(
        enabled=False,
        transcript_card=False,
        recall="never",
        autopilot=True,
        autopilot_threshold="64k",
        autopilot_target="20k",
        cache_price_ratio=0.25,
        data_dir="编辑",
    )
    expect(form).to_contain_text(str(home / "编辑"))


def test_a_bad_value_is_refused_beside_its_field_and_nothing_is_written(shared_host, model, home, show):
    (home / "a-file").touch()
    page = show(story(shared_host, model, ("Knock", "Nobody comes.")))
    form = open_form(page)

    def reason(label):
        return form.locator(".shears-setting").filter(has=page.get_by_label(label)).get_by_role("alert")

    for label, value, why in [
        ("Data folder", "~edits", "not in your home folder"),
        ("Data folder", "a-file", "is a file"),
        ("Autopilot starts at", "150%", "not an amount"),
        ("Autopilot starts at", "abc", "not an amount"),
        ("Autopilot starts at", "0", "0"),
        ("Autopilot cuts down to", "900k", "under the threshold"),
        ("Longest rewrite", "1e", "whole number"),
    ]:
        form.get_by_label(label).fill(value)
        form.get_by_label(label).press("Enter")
        expect(reason(label)).to_contain_text(why)
        expect(form.get_by_role("alert")).to_have_count(1)
        button(form, "Revert").click()
        expect(form.get_by_role("alert")).to_have_count(0)
    assert (load(home).settings, load(home).problems) == (Settings(), {})

    form.get_by_label("Autopilot starts at").fill("70k")
    page.reload()
    expect(open_form(page).get_by_label("Autopilot starts at")).to_have_value("70k")
    expect(form.get_by_text("Not saved")).to_have_count(1)
    button(form, "Revert").click()
