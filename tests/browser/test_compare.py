"""The Compare tab, and the dialog that the action row opens."""

from playwright.sync_api import expect
from support.chat_page import button, next_request, press_action, story

from dsh_shears.demo.loopback import Reply

FIRST = "先备份数据库。\n\n然后在周五晚上执行迁移脚本。\n\nAsk the on-call engineer first."
SECOND = "先备份数据库。\n\n然后在周一早上执行迁移脚本。\n\n```sh\nmake migrate\n\nmake check\n```"


def test_a_question_asked_twice_is_suggested_and_one_answer_kept(shared_host, model, show):
    session = story(
        shared_host,
        model,
        ("怎么迁移？", Reply(FIRST, usage={"input_tokens": 100, "cache_read_input_tokens": 0, "output_tokens": 40})),
        (
            "怎么迁移？",
            Reply(SECOND, usage={"input_tokens": 100, "cache_read_input_tokens": 1280, "output_tokens": 40}),
        ),
        ("Thanks", "You are welcome."),
    )
    page = show(session)
    page.get_by_role("tab", name="Compare").click()
    rows, left, right = (
        page.locator(".shears-pair"),
        page.get_by_label("Left answer"),
        page.get_by_label("Right answer"),
    )
    expect(button(page, "Turns 1 and 2")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_text("4 paragraphs: 1 same, 1 changed, 2 on one side only")).to_be_visible()
    changed = page.locator(".shears-pair[data-kind=changed] mark")
    expect(changed).to_have_text(["五晚", "一早"])
    expect(page.get_by_role("group", name="Turn 2")).to_contain_text("Cache reads1,280 +1,280")

    page.get_by_role("switch", name="Differences only").click()
    expect(rows).to_have_count(3)
    button(page, "Swap sides").click()
    expect(changed).to_have_text(["一早", "五晚"])
    right.select_option("3")
    expect(rows.filter(has_text="You are welcome.")).to_have_count(1)
    expect(button(page, "Keep this one")).to_have_count(0)

    page.get_by_role("tab", name="Chat").click()
    press_action(page, 2, "Compare")
    expect(left).to_have_value("1")
    expect(right).to_have_value("2")
    button(page.get_by_role("group", name="Turn 2"), "Keep this one").click()
    button(page.get_by_role("dialog", name="Keep turn 2, drop turn 1"), "Apply").click()
    expect(page.get_by_role("group", name="Turn 1")).to_contain_text("Dropped")
    sent = next_request(shared_host, model, session)
    assert "周一早上" in sent
    assert "周五晚上" not in sent


def test_an_answer_can_be_kept_only_while_the_model_reads_both(shared_host, model, show, shears):
    session = story(shared_host, model, ("继续", "First way. " * 40), ("继续", "Second way."), ("Thanks", "Welcome."))
    page = show(session)
    press_action(page, 2, "Compare")
    expect(button(page, "Keep this one")).to_have_count(2)
    shears("omit", session, "--from", 1)
    expect(page.get_by_role("group", name="Turn 1")).to_contain_text("Dropped with a note")
    expect(button(page, "Keep this one")).to_have_count(0)


def test_long_answers_are_drawn_as_the_reader_scrolls(shared_host, model, show):
    answers = ["\n\n".join(f"Paragraph {n} of the plan is {word}." for n in range(240)) for word in ("old", "new")]
    page = show(story(shared_host, model, ("Plan", answers[0]), ("Plan", answers[1])))
    page.get_by_role("tab", name="Compare").click()
    expect(page.get_by_text("240 paragraphs: 0 same, 240 changed")).to_be_visible()
    rows = page.locator(".shears-pair")
    assert rows.count() < 200
    while (drawn := rows.count()) < 240:
        rows.last.scroll_into_view_if_needed()
        expect(rows).not_to_have_count(drawn)
    expect(rows.last).to_contain_text("Paragraph 239 of the plan is new.")
