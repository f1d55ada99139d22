"""Markers, pins and slash commands in the chat, its narrow layout, and hostile text in all that we draw there."""

import re
from itertools import combinations

from playwright.sync_api import expect
from support.chat_page import button, card, next_request, open_editor, press_action, slash, story, tail
from support.tale import ASKS_KEY, HIDDEN, folded_tale
from support.wire import Chat


def test_markers_undo_their_edit_and_the_pin_toggles(shared_host, model, show, shears):
    turns = [(f"Question {n}", f"Fact-{n}. " + "Some detail. " * 40) for n in range(1, 6)]
    session = story(shared_host, model, *turns)
    page = show(session)
    shears("omit", session, "--from", 1)
    shears("drop", session, "--from", 2, "--to", 3)
    expect(tail(page, 1).get_by_role("note")).to_contain_text("Dropped with a note")
    expect(tail(page, 2).get_by_role("note")).to_contain_text("the model does not read this turn")
    expect(tail(page, 4).get_by_role("note")).to_have_count(0)

    shears("rewrite", session, "--turn", 5, "--text", "From the terminal.")
    expect(card(page, 5)).to_contain_text("From the terminal.")

    button(tail(page, 3), "Undo").click()
    preview = page.get_by_role("dialog", name="Bring back turn 3")
    expect(preview).to_contain_text("Adds")
    button(preview, "Undo").click()
    expect(tail(page, 3).get_by_role("note")).to_have_count(0)
    sent = next_request(shared_host, model, session)
    assert [f"Fact-{n}" in sent for n in (1, 2, 3)] == [False, False, True]

    editor, _ = open_editor(page, 1)
    expect(button(editor.get_by_role("alert"), "Undo the checkpoint")).to_be_visible()
    page.keyboard.press("Escape")
    button(tail(page, 1), "Undo").click()
    button(page.get_by_role("dialog", name="Undo this edit"), "Undo").click()
    expect(tail(page, 1).get_by_role("note")).to_have_count(0)
    assert "Fact-1" in next_request(shared_host, model, session)

    press_action(page, 4, "Pin")
    expect(button(tail(page, 4), "Unpin")).to_have_attribute("aria-pressed", "true")
    shears("omit", session, "--from", 4)
    assert "Fact-4" in next_request(shared_host, model, session)
    press_action(page, 4, "Unpin")
    expect(button(tail(page, 4), "Unpin")).to_have_count(0)
    assert "Fact-4" not in next_request(shared_host, model, session)


def test_hostile_text_stays_text(shared_host, model, show):
    markup = '<b id="ran">bold</b><script>window.ran = 1</script><svg onload="window.ran = 1"></svg> {n}'
    hostile = (
        f"{markup}\n\n[script](javascript:window.ran=1) [data](data:text/html,x) [fine]({model.url}/page)\n\n"
        f'![picture]({model.url}/beacon.png) <img src="{model.url}/beacon.gif" onerror="window.ran = 1">'
    )
    session = story(shared_host, model, (markup, markup), (markup, "Plain."))
    page = show(session)
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))

    def assert_text_only(scope):
        expect(scope).to_contain_text(markup)
        expect(scope.locator("img, script, iframe, #ran, [onload]")).to_have_count(0)

    editor, box = open_editor(page, 1)
    box.fill(hostile)
    box.press("Control+Enter")
    assert_text_only(card(page, 1))
    links = card(page, 1).get_by_role("link").evaluate_all("links => links.map(link => link.href)")
    assert links == [f"{model.url}/page", f"{model.url}/beacon.png"]
    button(card(page, 1), "Changes").click()
    expect(card(page, 1).locator(".shears-diff")).to_contain_text("<img src=")
    button(card(page, 1), "Edit").click()
    assert_text_only(editor)
    page.keyboard.press("Escape")
    press_action(page, 1, "Compare")
    expect(page.locator(".shears-pair").first).to_be_visible()
    assert_text_only(page.get_by_role("dialog", name="Compare answers"))

    assert page.evaluate("window.ran") is None
    assert [url for url in fetched if "beacon" in url] == []


def test_a_slash_commands_reply_is_shown_whole_wherever_it_was_sent(shared_host, model, open_page):
    session = story(shared_host, model, ("One", "Fact-1. " * 40), ("Two", "Fact-2."))
    page = open_page(shared_host, session, width=600)
    slash(page, "/drop 1")
    reply = page.get_by_role("region", name="/drop 1").locator(".shears-text")
    expect(reply).to_contain_text(re.compile(r"/undo \w+"))
    assert reply.evaluate("text => text.scrollWidth <= text.clientWidth && text.scrollHeight <= text.clientHeight")

    page.get_by_role("tab", name="Compare").click()
    slash(page, "/drop 99")
    expect(page.get_by_role("status", name="/drop")).to_contain_text("no turn 99")
    page.get_by_role("tab", name="Chat").click()
    expect(page.get_by_text("no turn 99")).to_have_count(1)

    page.get_by_role("button", name=re.compile("New session", re.IGNORECASE)).first.click()
    expect(page.get_by_role("tab")).to_have_count(0)
    slash(page, "/pin Be brief.")
    expect(page.get_by_role("status", name="/pin")).to_contain_text(re.compile(r"/undo \w+"))


def test_on_a_phone_nothing_is_hidden_or_overlaps(shared_host, model, open_page, shears):
    session = story(shared_host, model, ("One", "Fact-1."), ("Two", "Fact-2. " * 12_600))
    shears("rewrite", session, "--turn", 1, "--text", "A version long enough to need the whole of a narrow row.")
    page = open_page(shared_host, session, width=360, height=700, has_touch=True, is_mobile=True)
    row = tail(page, 1).locator("[data-clock=end]")
    expect(row.locator(".shears-action")).to_have_count(3)
    expect(row).to_have_css("opacity", "1")
    boxes = [part.bounding_box() for part in [*row.get_by_role("button").all(), row.get_by_text(re.compile(r"\d:\d"))]]
    assert max(box["x"] + box["width"] for box in boxes) <= 360
    for a, b in combinations(boxes, 2):
        sides = [("x", "width"), ("y", "height")]
        assert any(a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at] for at, size in sides), (a, b)

    press_action(page, 2, "Pin")
    expect(tail(page, 2).get_by_role("alert")).to_contain_text("100,000")
    expect(tail(page, 2).get_by_role("alert")).to_be_in_viewport(ratio=1)

    editor, _ = open_editor(page, 1)
    editor.get_by_text("Saved versions").click()
    assert editor.get_by_role("listitem").get_by_text("A version").bounding_box()["width"] > 180


def test_a_view_that_cannot_be_fetched_says_so_and_opens_later(shared_host, model, show):
    page = show(story(shared_host, model, ("One", "Fact-1.")))
    page.reload()  # forgets the views that it has fetched
    expect(tail(page, 1).locator(".shears-action")).to_have_count(4)
    page.route("**/*", lambda route: route.abort())
    press_action(page, 1, "Rewrite")
    expect(tail(page, 1).get_by_role("alert")).to_contain_text("The host is not answering.")
    page.unroute("**/*")
    _, box = open_editor(page, 1)
    expect(box).to_have_value("Fact-1.")
    expect(tail(page, 1).get_by_role("alert")).to_have_count(0)


def test_a_marker_opens_what_the_model_was_reminded_of(shared_host, model, show):
    chat = folded_tale(Chat(shared_host, model))
    chat.ask(ASKS_KEY)
    chat.ask("继续")
    page = show(chat.id)
    tail(page, 9).get_by_text("The model was reminded of earlier turns").click()
    expect(tail(page, 9)).to_contain_text(re.compile(f"Turn 2, the model.*{HIDDEN}.*until the next trim", re.DOTALL))
    expect(tail(page, 10).get_by_text("reminded")).to_have_count(0)
    chat.post("omit", first=1, last=7)
    expect(tail(page, 9)).not_to_contain_text(HIDDEN)
