"""Rewriting an answer in the chat, judged by what then reaches the model."""

from playwright.sync_api import expect
from support.browser import another_tab
from support.chat_page import button, card, next_request, open_editor, story, tail

DOOR = ("Open the door", "The door is locked.")
KEY = ("Look around", "A key lies on the floor.")


def test_a_rewrite_reaches_the_model_and_every_version_can_come_back(shared_host, model, show):
    session = story(shared_host, model, DOOR, KEY)
    page = show(session)
    editor, box = open_editor(page, 1)
    expect(box).to_have_value("The door is locked.")
    expect(box).to_be_focused()

    box.fill("The door is **wide open**." + "\n\n门后是一条长廊。" * 12)
    expect(editor.get_by_role("status")).to_contain_text("tokens miss the cache once")
    expect(editor).to_contain_text("146 / 20,000")
    box.press("Control+Enter")
    expect(editor).to_be_hidden()
    expect(card(page, 1).locator("strong")).to_have_text("wide open")
    folded = card(page, 1).bounding_box()["height"]
    button(card(page, 1), "Expand").click()
    assert card(page, 1).bounding_box()["height"] > folded + 100
    button(card(page, 1), "Changes").click()
    expect(card(page, 1).locator("del").first).to_contain_text("locked")
    sent = next_request(shared_host, model, session)
    assert "The door is **wide open**." in sent
    assert "locked" not in sent

    button(card(page, 1), "Edit").click()
    box.fill("The door is gone.")
    button(editor, "Save").click()
    expect(card(page, 1)).to_contain_text("gone")

    button(card(page, 1), "Edit").click()
    editor.get_by_text("Original", exact=True).click()
    expect(editor.get_by_text("The door is locked.")).to_be_visible()
    button(editor, "Restore original").click()
    button(page.get_by_role("dialog", name="Restore original"), "Restore original").click()
    expect(card(page, 1)).to_be_hidden()
    assert "The door is locked." in next_request(shared_host, model, session)

    open_editor(page, 1)
    box.fill("Typed, and saved nowhere.")
    editor.get_by_text("Saved versions (2)").click()
    button(editor.get_by_role("listitem").filter(has_text="wide open"), "Bring back").click()
    button(editor, "Put it back").click()
    expect(box).to_have_value("Typed, and saved nowhere.")
    button(editor.get_by_role("listitem").filter(has_text="gone"), "Bring back").click()
    box.press("Meta+Enter")
    expect(editor).to_be_hidden()
    assert "The door is gone." in next_request(shared_host, model, session)

    open_editor(page, 1)
    expect(box).to_have_value("The door is gone.")
    box.fill("")
    box.press("Control+Enter")
    expect(card(page, 1)).to_be_hidden()
    assert "The door is locked." in next_request(shared_host, model, session)


def test_the_editor_shows_the_stand_in_and_an_undo_brings_the_old_text_back(shared_host, model, show):
    session = story(shared_host, model, DOOR, KEY)
    shared_host.post("/api/shears/replace", {"sessionId": session, "old": "locked", "new": "shut"})
    (replacement,) = shared_host.get("/api/shears/history", sessionId=session).json["entries"]
    editor, box = open_editor(page := show(session), 1)
    expect(box).to_have_value("The door is shut.")
    box.fill("The red door is shut.")
    editor.get_by_text("Original", exact=True).click()
    expect(editor).not_to_contain_text("locked")
    button(editor, "Save").click()
    expect(editor).to_be_hidden()
    shared_host.post("/api/shears/replace", {"sessionId": session, "old": "red", "new": "blue"})
    expect(card(page, 1)).to_contain_text("The blue door is shut.")
    shared_host.post("/api/shears/undo", {"sessionId": session, "id": replacement["id"]})
    assert "The blue door is locked." in next_request(shared_host, model, session)


def test_unsaved_text_survives_every_accident(shared_host, model, show):
    story(shared_host, model, ("Elsewhere", "Another story."), title="Second story")
    session = story(shared_host, model, DOOR)
    page = show(session, "First story")
    editor, box = open_editor(page, 1)
    box.fill("门开")

    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "le", "selectionStart": 2, "selectionEnd": 2})
    for key in ("Control+Enter", "Escape"):
        page.keyboard.press(key)
    keyboard.send("Input.insertText", {"text": "了"})
    page.mouse.click(5, 5)
    expect(box).to_have_value("门开了")

    page.keyboard.press("Escape")
    expect(editor).to_be_hidden()
    page.get_by_role("treeitem").get_by_text("Second story").click()
    expect(page.get_by_text("Another story.")).to_be_visible()
    page.get_by_role("treeitem").get_by_text("First story").click()
    expect(button(tail(page, 1), "Rewrite this answer (unsaved draft)")).to_be_attached()
    page.reload()
    open_editor(page, 1)
    expect(box).to_have_value("门开了")
    assert "门开" not in next_request(shared_host, model, session)

    box.fill("长" * 20_001)
    box.press("Control+Enter")
    expect(editor.get_by_role("alert")).to_contain_text("20,001 characters")
    expect(box).to_have_value("长" * 20_001)
    button(editor, "Discard draft").click()
    expect(box).to_have_value("The door is locked.")
    button(editor, "Put it back").click()
    expect(box).to_have_value("长" * 20_001)


def test_a_save_over_another_tabs_edit_is_refused_with_both_texts(shared_host, model, show, open_page):
    session = story(shared_host, model, DOOR)
    first, second = show(session), open_page(shared_host, session)
    editor, box = open_editor(second, 1)
    box.fill("The door is a mirror.")

    _, other = open_editor(first, 1)
    other.fill("The door is ajar.")
    other.press("Control+Enter")
    expect(tail(second, 1)).to_contain_text("The door is ajar.")

    with second.expect_response(lambda r: "edits/put" in r.url and "dry" not in r.request.post_data_json) as save:
        box.press("Control+Enter")
    assert save.value.status == 409
    expect(editor.get_by_role("alert")).to_contain_text("A newer version was saved elsewhere")
    expect(editor.locator(".shears-conflict .shears-passage")).to_have_text(
        ["The door is ajar.", "The door is a mirror."]
    )
    assert "ajar" in next_request(shared_host, model, session)

    button(editor, "Save mine over it").click()
    expect(card(first, 1)).to_contain_text("The door is a mirror.")
    assert "The door is a mirror." in next_request(shared_host, model, session)


def aside(editor, text):
    return editor.get_by_role("status").filter(has_text=text)


def test_no_text_is_lost_while_moving_between_versions(shared_host, model, show, shears):
    session = story(shared_host, model, DOOR)
    page = show(session)
    editor, box = open_editor(page, 1)
    box.fill("Mine.")
    shears("rewrite", session, "--turn", 1, "--text", "Theirs.")
    button(editor, "Edit that one").click()
    box.fill("Theirs, and more.")
    button(aside(editor, "Mine."), "Put it back").click()
    expect(box).to_have_value("Mine.")
    editor.get_by_text("Saved versions (1)").click()
    button(editor, "Bring back").click()
    box.fill("A third.")
    box.press("Control+Enter")
    expect(card(page, 1)).to_contain_text("A third.")

    page.reload()
    open_editor(page, 1)
    expect(box).to_have_value("A third.")
    button(aside(editor, "Theirs, and more."), "Discard").click()
    button(aside(editor, "Mine."), "Put it back").click()
    expect(editor.get_by_text("set aside")).to_have_count(0)
    button(editor, "Save mine over it").click()
    expect(button(tail(page, 1), "Rewrite this answer")).to_be_attached()
    assert "Mine." in next_request(shared_host, model, session)


def test_each_tab_keeps_its_own_draft_and_a_closed_tabs_comes_back(shared_host, model, show):
    first = show(story(shared_host, model, DOOR))
    second = another_tab(first)
    editor, box = open_editor(first, 1)
    box.fill("Left in the first tab")
    first.reload()
    expect(button(tail(first, 1), "Rewrite this answer (unsaved draft)")).to_be_attached()
    other_editor, other_box = open_editor(second, 1)
    second.keyboard.type(".")
    expect(other_box).to_have_value("Left in the first tab.")
    other_box.fill("Typed in the second tab")
    expect(aside(other_editor, "Another tab")).to_contain_text("Left in the first tab")

    second.close()
    first.reload()
    open_editor(first, 1)
    first.keyboard.type("!")
    expect(box).to_have_value("Left in the first tab!")
    button(aside(editor, "Typed in the second tab"), "Put it back").click()
    expect(box).to_have_value("Typed in the second tab")
    expect(aside(editor, "set aside")).to_contain_text("Left in the first tab!")


def test_a_draft_stored_by_the_first_release_opens_whole(shared_host, model, show):
    session = story(shared_host, model, DOOR)
    [answer] = shared_host.get("/api/shears/compare/answers", sessionId=session).json["answers"]
    page = show(session)
    stored = [f"dsh-shears.draft.{session}.{answer['message_id']}", '{"text":"Draft.","base":0,"aside":"Displaced."}']
    page.evaluate("([key, json]) => localStorage.setItem(key, json)", stored)
    page.reload()
    editor, box = open_editor(page, 1)
    expect(box).to_have_value("Draft.")
    expect(aside(editor, "set aside")).to_contain_text("Displaced.")


def test_a_refusal_goes_when_its_cause_does(shared_host, model, show, shears):
    session = story(shared_host, model, ("Open the door", "The door is locked. " * 40), KEY)
    page = show(session)
    editor, box = open_editor(page, 1)
    box.fill("The door is ajar.")
    page.route("**/api/shears/**", lambda route: route.abort())
    box.press("Control+Enter")
    expect(editor.get_by_role("alert")).to_have_text("The host is not answering.")
    page.unroute("**/api/shears/**")
    expect(editor.get_by_role("alert")).to_have_count(0)

    shears("omit", session, "--from", 1)
    box.press("Control+Enter")
    expect(button(editor, "Undo the checkpoint")).to_be_visible()
    shears("undo", session)
    expect(editor.get_by_role("alert")).to_have_count(0)

    shears("omit", session, "--from", 1)
    button(editor, "Undo the checkpoint").click()
    button(page.get_by_role("dialog", name="Undo the checkpoint"), "Undo").click()
    expect(editor.get_by_role("alert")).to_have_count(0)
    page.keyboard.press("Control+Enter")
    expect(editor).to_be_hidden()
    assert "The door is ajar." in next_request(shared_host, model, session)
