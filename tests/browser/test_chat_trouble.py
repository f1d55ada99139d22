"""What the chat and the settings form show while the engine is down, and when an undo would not fit the window."""

from faults.rig import linux
from playwright.sync_api import expect
from support.chat_page import button, card, next_request, open_editor, open_form, press_action, story, tail


@linux
def test_with_the_engine_down_the_chat_says_so_and_loses_nothing(shared_host, model, show, shears):
    session = story(shared_host, model, ("One", "Fact-1."), ("Two", "Fact-2."))
    shears("drop", session, "--from", 1)
    page = show(session)
    editor, box = open_editor(page, 2)
    box.fill("Typed before the outage.")
    with shared_host.rig.down():
        box.press("Control+Enter")
        expect(editor.get_by_role("alert")).to_contain_text("shears doctor")
        page.reload()
        expect(page.get_by_text("edits may not be shown here")).to_be_visible()
        press_action(page, 2, "Pin")
        expect(tail(page, 2).get_by_role("alert")).to_contain_text("shears doctor")
        press_action(page, 1, "Pin")
        page.locator("[contenteditable=true]").last.click()  # the host then hides an older answer's buttons
        expect(tail(page, 1).locator("[data-clock=end]:has([role=alert])")).to_have_css("opacity", "1")
        button(tail(page, 1).get_by_role("alert"), "Close").click()
        expect(tail(page, 1).get_by_role("alert")).to_have_count(0)
        open_editor(page, 2)
        expect(editor).to_contain_text("Typed before the outage.")
    expect(box).to_have_value("Typed before the outage.", timeout=30_000)
    box.press("Control+Enter")
    expect(card(page, 2)).to_contain_text("Typed before the outage.")
    expect(tail(page, 1).get_by_role("note")).to_contain_text("Dropped")
    expect(page.get_by_text("shears doctor")).to_have_count(0)


@linux
def test_with_the_engine_down_the_plugin_can_be_switched_off(shared_host, model, show, shears, restored_settings):
    session = story(shared_host, model, ("One", "Fact-1."), ("Two", "Fact-2."))
    shears("drop", session, "--from", 1)
    page = show(session)
    with shared_host.rig.down():
        page.reload()
        form = open_form(page)
        expect(form.get_by_role("alert").first).to_contain_text("shears doctor")
        form.get_by_label("Enabled").click()
        button(form, "Save").click()
        expect(form.get_by_text("Saved.", exact=True)).to_be_visible()
        assert "Fact-1" in next_request(shared_host, model, session)


def test_an_undo_over_the_window_waits_until_there_is_room(make_host, model, open_page, shears):
    host = make_host(window=64_000)
    session = story(host, model, ("One", "alpha beta " * 13_000), ("Two", "Short."))
    shears("omit", session, "--from", 1)
    model.queue("gamma delta " * 13_000)
    host.prompt(session, "Three")
    page = open_page(host, session)
    button(tail(page, 1), "Undo").click()
    preview = page.get_by_role("dialog")
    expect(preview.get_by_role("alert")).to_contain_text("64,000")
    expect(button(preview, "Undo")).to_be_disabled()

    shears("drop", session, "--from", 3)
    expect(preview.get_by_role("alert")).to_have_count(0)
    button(preview, "Undo").click()
    expect(preview).to_be_hidden()
    assert "alpha beta" in next_request(host, model, session)
