"""The panel's list of turns in Chromium on the real host. An action must do what it shows."""

import re

from playwright.sync_api import expect
from support.hosts import chat, png
from support.panel import Panel, answer, whole_turns

HOSTILE = (
    '<img src="http://127.0.0.1:9/x.png" onerror="window.hit=1"><script>window.hit=1</script>'
    "[link](javascript:window.hit=1) ![picture](http://127.0.0.1:9/y.png) {n} {tokens}"
)


def test_a_drop_is_previewed_lowers_the_percentage_and_can_be_taken_back(panel, ask):
    before = panel.page.locator(".shears-launcher").inner_text()
    expect(panel.root.get_by_role("listitem").filter(has_text="Tool output")).to_contain_text("%")
    expect(panel.root.locator(".shears-reported")).to_contain_text("Reported by the provider, turn 6")
    expect(panel.row("Wrap up")).to_contain_text("Latest turn")
    expect(panel.row("bananas").get_by_role("img", name="Has reasoning")).to_be_visible()

    panel.press("Space", "ArrowDown", "ArrowDown", "Space")
    panel.button("Drop").click()
    said = panel.confirm("Drop turns 1, 3")
    assert re.search(r"Saves [\d.]+k tokens, [\d.]+% of the window", said)
    assert "tokens miss the cache" in said
    expect(panel.row("cherries")).to_contain_text("Dropped")
    expect(panel.page.locator(".shears-launcher")).not_to_have_text(before, use_inner_text=True)
    assert whole_turns(ask()) == [2, 4, 5, 6]

    panel.press("x")
    panel.confirm("Undrop turn 3")
    assert whole_turns(ask()) == [2, 3, 4, 5, 6]


def test_the_table_of_ways_leaves_the_buttons_in_a_small_window(panel):
    size = panel.page.viewport_size
    panel.page.set_viewport_size({"width": 900, "height": 600})
    try:
        panel.press("Space")
        panel.button("Which one?").click()
        expect(panel.root.get_by_role("rowheader")).to_have_text(["Drop", "Trim", "Summarize"])
        expect(panel.root.get_by_role("table")).to_be_in_viewport(ratio=1)
        expect(panel.button("Generate preview")).to_be_in_viewport(ratio=1)
        panel.page.keyboard.press("Escape")
        expect(panel.root.get_by_role("table")).to_have_count(0)
        expect(panel.button("Generate preview")).to_be_visible()
    finally:
        panel.page.set_viewport_size(size)


def test_the_footers_drop_names_its_turns_and_leaves_other_ticks_and_notes(panel, ask):
    panel.tick("apples")
    panel.press("ArrowDown", "ArrowRight")
    panel.tick("Step 1")
    panel.note("Bananas bruise.")
    panel.button("Drop").click()
    assert "1 other ticked row stays as it is" in panel.confirm("Drop turn 1")
    expect(panel.row("Step 1")).to_have_attribute("aria-selected", "true")
    expect(panel.root.get_by_role("note")).to_contain_text("Bananas bruise.")
    expect(panel.button("Drop")).to_be_hidden()
    panel.tick("Step 2")
    panel.button("Drop").click()
    panel.confirm("Drop turn 2")
    assert whole_turns(ask()) == [3, 4, 5, 6]
    expect(panel.root.get_by_role("note")).to_contain_text("not selected")

    panel.tick("apples")
    expect(panel.root).to_contain_text("already reads nothing of turn 1")
    expect(panel.root.get_by_role("alert")).to_have_count(0)
    panel.button("Undrop").click()
    panel.confirm("Undrop turn 1")
    assert whole_turns(ask()) == [1, 3, 4, 5, 6]


def test_steps_and_turns_take_different_actions_and_search_finds_what_was_folded(panel, model, ask):
    panel.press("ArrowDown", "ArrowRight")
    panel.row("Step 1").click()
    panel.press("o")
    panel.row("榴莲").click()
    panel.row("榴莲").get_by_role("combobox").select_option("Trim")
    expect(panel.root).to_contain_text("2 ranges")
    panel.button("Generate preview").click()
    panel.review_and_apply()
    expect(panel.report).to_contain_text("turns 2, 4")
    request = ask()
    assert whole_turns(request) == [1, 2, 3, 5, 6]
    assert "ripe-banana-line" not in request.text
    assert "聊聊榴莲" in request.text
    assert not model.seen("summary")

    panel.press("/")
    panel.page.keyboard.type("DEEP-4")
    expect(panel.rows).to_contain_text(["Trimmed", "deep-4"])
    panel.press("Escape")
    expect(panel.row("apples")).to_be_visible()


def test_an_omitted_step_is_labelled_with_what_it_held(panel, ask):
    panel.press("ArrowDown", "ArrowRight")
    panel.tick("Step 2")
    panel.press("o")
    panel.generate()
    expect(panel.root).to_contain_text("Some steps")
    panel.review_and_apply()
    expect(panel.row("Dropped with a note")).to_contain_text(re.compile("Step 2.*Opening 2"))
    expect(panel.tab("History")).not_to_contain_text("Read about bananas")
    request = ask()
    assert "Read about bananas" in request.text and 2 not in whole_turns(request)


def test_a_topic_takes_only_its_own_turns(shared_host, model, shears, visit):
    orchard = "The orchard apples need pruning before the harvest. " * 30
    engine = "The diesel engine piston leaks oil through its gasket. " * 30
    model.queue(*[orchard] * 6, *[engine] * 4)
    prompts = [*(f"Prune the orchard apples, row {n}." for n in range(1, 7)), *["Fix the diesel engine piston."] * 4]
    session = chat(shared_host, *prompts)
    shears("trim", session, "--from", 7, "--to", 9)
    panel = visit(session)
    panel.button("Topics").click()
    topic = panel.list.locator("[data-kind=topic]").first
    expect(topic).to_contain_text("1–6")
    topic.click()
    panel.press("o")
    expect(panel.row("Trimmed")).to_have_attribute("aria-selected", "false")
    panel.generate()
    panel.review_and_apply()
    assert [row["state"] for row in shears.json("turns", session)] == ["omitted"] * 6 + ["trimmed"] * 3 + ["kept"]


def test_keys_wait_for_the_search_that_was_typed(panel):
    held = []
    panel.page.route("**/shears/search?*", lambda route: held.append(route), times=1)
    panel.press("/")
    panel.page.keyboard.type("figs")
    with panel.page.expect_request("**/shears/search?*"):
        panel.press("Enter", "o", "Space", "Control+a")
    expect(panel.list).to_have_attribute("aria-busy", "true")
    expect(panel.root).not_to_contain_text("selected")
    held[0].continue_()
    expect(panel.rows).to_have_count(1)
    panel.press("o")
    expect(panel.root).to_contain_text("1 selected · turn 5")


def test_the_users_own_message_is_rewritten_from_the_list(panel, ask):
    panel.button("Largest first").click()
    expect(panel.rows.first).to_contain_text("bananas")
    panel.list.press("Enter")
    panel.dialog("Turn 2").get_by_role("button", name="Rewrite").first.click()
    editor = panel.page.get_by_role("dialog").last.get_by_role("textbox")
    expect(editor).to_have_value("Read about bananas")
    editor.fill("Read about plantains")
    panel.press("Control+Enter")
    expect(panel.dialog("Turn 2")).to_contain_text("Rewritten")
    request = ask()
    assert "Read about plantains" in request.text
    assert "Read about bananas" not in request.text


def test_session_text_stays_text(shared_host, model, visit):
    model.queue(HOSTILE + answer(1), answer(2))
    session = chat(shared_host, HOSTILE)
    shared_host.prompt(session, "A picture", images=[png()])
    panel = visit(session, HOSTILE[:60])

    def assert_inert(place):
        expect(place).to_contain_text("<img src=")
        expect(panel.page.locator(".shears-dialog :is(img, script, a, iframe)")).to_have_count(0)

    expect(panel.row("A picture").get_by_role("img", name="Has an image")).to_be_visible()
    assert_inert(panel.list)
    panel.press("Enter")
    assert_inert(panel.dialog("Turn 1"))
    panel.dialog("Turn 1").get_by_role("button", name="Pin").first.click()
    assert_inert(panel.dialog("Pin this text"))
    panel.confirm("Pin this text")
    panel.press("Escape", "Space")
    model.queue(HOSTILE, kind="summary")
    panel.button("Generate preview").click()
    expect(panel.root.get_by_label("Replacement text")).to_have_value(re.compile(re.escape(HOSTILE)))
    panel.review_and_apply()
    for tab in ("Memory", "History"):
        assert_inert(panel.tab(tab))
    assert_inert(panel.contents("Messages"))
    assert panel.page.evaluate("window.hit") is None


def test_on_a_phone_the_command_opens_it_in_chinese_and_a_tap_on_a_row_only_ticks_it(
    shared_host, session, open_page, ask
):
    page = open_page(shared_host, session, lang="zh", width=360, height=800, has_touch=True, is_mobile=True)
    panel = Panel(page, name="上下文")
    panel.page.get_by_role("textbox").last.press_sequentially("/context-manager")
    expect(panel.page.get_by_text("查看并编辑模型读到的内容")).to_be_visible()
    panel.press("Enter")
    expect(panel.list).to_be_focused()
    expect(panel.root).to_contain_text("这里显示模型在这个会话里读到了什么")
    tabs = ["轮次", "内容", "费用", "记忆", "历史"]
    expect(panel.root.get_by_role("tab")).to_have_text(tabs)
    expect(panel.tab("内容").get_by_role("button", name="深度裁剪")).to_be_visible()
    panel.tab("轮次").get_by_role("button", name="怎么选？").click()
    expect(panel.root.get_by_role("table")).to_be_in_viewport(ratio=1)
    expect(panel.root.get_by_role("rowheader")).to_have_text(["屏蔽", "裁剪", "总结"])
    for tab in reversed(tabs):
        pane = panel.tab(tab)
        expect(pane).not_to_contain_text("加载中")
        assert pane.evaluate("pane => [pane, ...pane.children].every(e => e.scrollWidth <= e.clientWidth)"), tab

    panel.button("怎么选？").click()
    row = panel.row("cherries")
    for tap in range(1, 13):
        box = row.locator(".shears-excerpt").bounding_box()
        page.touchscreen.tap(box["x"] + box["width"] * tap / 13, box["y"] + box["height"] / 2)
        expect(row).to_have_attribute("aria-selected", "true" if tap % 2 else "false")
    expect(page.get_by_role("dialog")).to_have_count(1)

    panel.row("Wrap up").get_by_role("button").tap()
    panel.dialog("第 6 轮").get_by_role("button", name="屏蔽").tap()
    panel.confirm("屏蔽第 6 轮")
    assert whole_turns(ask()) == [1, 2, 3, 4, 5]

    panel.button("话题").click()
    panel.list.locator("[data-kind=topic]").first.click()
    panel.button("屏蔽").click()
    assert "节省" in panel.confirm("屏蔽")
    assert 1 not in whole_turns(ask())

    panel.press("Escape")
    expect(panel.page.get_by_role("textbox").last).to_be_focused()
    expect(panel.open().root).not_to_contain_text("这里显示模型")


def test_a_search_in_other_words_lists_the_best_turn_first(panel):
    panel.press("/")
    panel.page.keyboard.type("sorting figs or a cherry")
    expect(panel.rows).to_have_count(2)
    expect(panel.rows).to_contain_text(["Sort the figs", "Count the cherries"])
    panel.press("Escape")
    expect(panel.row("Count the cherries")).to_be_visible()
    expect(panel.rows).not_to_have_count(2)
