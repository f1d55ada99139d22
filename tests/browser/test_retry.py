"""Retry, edit and resend, and the switch between attempts."""

from playwright.sync_api import expect
from support.chat_page import button, next_request, press_action, story, tail

from dsh_shears.demo.loopback import Call, Gate, Reply


def shown(page, turn):
    return page.locator(f'[data-chat-turn="{turn}"]').first


def test_retry_switch_compare_and_resend(shared_host, model, show):
    session = story(shared_host, model, ("Hello", "Hi."), ("Name a colour", "Crimson."))
    page = show(session)
    expect(button(tail(page, 2), "Retry")).to_have_count(1)
    expect(button(tail(page, 1), "Retry")).to_have_count(0)

    model.queue("Teal.")
    press_action(page, 2, "Retry")
    dialog = page.get_by_role("dialog", name="Retry")
    dialog.get_by_role("textbox").fill("A cold one")
    button(dialog, "Ask again").click()
    switch = page.get_by_role("group", name="Attempts")
    expect(switch).to_contain_text("2/2")
    expect(shown(page, 2)).to_be_hidden()
    assert "Name a colour\n\nA cold one" in model.last.text and "Crimson" not in model.last.text

    button(switch, "Previous attempt").click()
    expect(switch).to_contain_text("1/2")
    expect(button(switch, "Previous attempt")).to_be_focused()
    expect(shown(page, 2)).to_be_visible()
    expect(shown(page, 3)).to_be_hidden()
    button(switch, "Compare").click()
    expect(page.get_by_role("group", name="Turn 3")).to_contain_text("Use this attempt")
    page.keyboard.press("Escape")

    model.queue("Seven.")
    press_action(page, 2, "Retry")
    button(dialog, "Edit the prompt").click()
    page.get_by_role("dialog", name="Rewrite your message").get_by_role("textbox").fill("Name a number")
    button(page, "Save and resend").click()
    button(page.get_by_role("dialog", name="Save and resend"), "Save and resend").click()
    expect(switch).to_contain_text("3/3")
    expect(page.get_by_role("dialog")).to_have_count(0)
    request = next_request(shared_host, model, session)
    assert "Name a number" in request and "Seven." in request and "colour" not in request


def test_changed_files_are_named_first_and_a_failed_attempt_can_be_retried(shared_host, model, show):
    model.queue(Reply(calls=[Call("write", {"file_path": "notes.md", "content": "x"})]))
    page = show(story(shared_host, model, ("Take notes", "Written.")))
    dialog = page.get_by_role("dialog", name="Retry")
    button(tail(page, 1), "Retry").click()
    expect(dialog).to_contain_text("notes.md")
    model.queue(Reply("Refused.", status=400))
    button(dialog, "Ask again").click()
    expect(tail(page, 2)).to_contain_text("No answer came")
    expect(page.get_by_role("group", name="Attempts")).to_contain_text("1/2")

    model.queue("Done.")
    button(tail(page, 2), "Retry").click()
    button(dialog, "Ask again").click()
    expect(page.get_by_role("group", name="Attempts")).to_contain_text("3/3")
    expect(shown(page, 2)).to_be_hidden()


def test_running_work_is_named_first_and_stop_brings_the_earlier_answer_back(shared_host, model, show):
    child, thinking = Reply("Auditing.", gate=Gate()), Reply(reasoning="Let me think.", gate=Gate())
    calls = [
        Call("subagent", {"description": "Audit the totals", "prompt": "Audit."}),
        Call("schedule_create", {"title": "Backups", "prompt": "Check.", "after_seconds": 9999}),
    ]
    session, own = shared_host.create_session("A test"), [Reply(calls=calls), "Started.", thinking]
    model.script = lambda request: own.pop(0) if request.session == session else child
    shared_host.prompt(session, "Check the books")
    child.gate.wait()
    page = show(session)
    dialog = page.get_by_role("dialog", name="Retry")
    button(tail(page, 1), "Retry").click()
    expect(dialog).to_contain_text("stops the work that is still running: subagent “Audit the totals”")
    expect(dialog).to_contain_text("schedule “Backups”")
    button(dialog, "Ask again").click()
    expect(page.get_by_text("Let me think.").first).to_be_attached()
    shared_host.cancel(session)
    expect(tail(page, 2)).to_contain_text("No answer came")
    expect(page.get_by_role("group", name="Attempts")).to_contain_text("1/2")
    expect(page.get_by_text("Started.", exact=True)).to_be_visible()
