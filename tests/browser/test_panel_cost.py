"""The Cost tab in Chromium on the real host."""

import re

from playwright.sync_api import expect
from support.hosts import chat

from dsh_shears.demo.loopback import Reply

MARKUP = "<img src=x onerror=alert(1)> <b>bold</b>"


def billed(text, uncached, cached):
    return Reply(text, usage={"input_tokens": uncached, "cache_read_input_tokens": cached, "output_tokens": 100})


def test_the_timeline_totals_the_usage_and_reads_out_each_bar(shared_host, model, visit):
    model.queue(
        billed(MARKUP, 8000, 0), billed("Two", 1000, 8000), billed("Three", 10_000, 0), billed("Four", 1000, 10_000)
    )
    panel = visit(chat(shared_host, "First", "Second", "Third", "Fourth"))
    timeline = panel.tab("Cost")
    totals = re.compile(r"Cost\$0\.\d+Hit47%Uncached20kCached18kOutput400")
    expect(timeline.get_by_role("region", name="Totals")).to_contain_text(totals)
    expect(timeline.get_by_role("group", name="Nothing changed here")).to_contain_text(re.compile("1 time9k.*Turn 3"))

    bars = timeline.get_by_role("slider")
    expect(bars).to_have_attribute("aria-valuetext", re.compile("^Turn 4.*1k uncached · 10k cached", re.S))
    bars.press("Shift+ArrowLeft")
    expect(bars).to_have_attribute("aria-valuetext", re.compile("^Turn 3.*break of 9k tokens.*provider", re.S))
    panel.press("ArrowLeft", "Enter")
    sent = panel.dialog("Turn 2")
    expect(sent.get_by_role("listitem")).to_contain_text([MARKUP, "Second"])
    expect(sent.locator("img, b")).to_have_count(0)
    sent.get_by_role("button", name="Go to turn").click()
    expect(panel.list).to_be_focused()

    panel.tab("Cost").get_by_role("button", name="All sessions").click()
    expect(panel.dialog("Usage of all sessions").get_by_role("table", name="Model")).to_contain_text("deepseek-flash")


def test_a_past_request_keeps_what_a_later_edit_took_out(shared_host, session, model, visit, ask):
    assert shared_host.post("/api/shears/drop", {"sessionId": session, "turns": [3]}).status == 200
    wire = ask()
    panel = visit(session)
    timeline = panel.tab("Cost")
    timeline.get_by_role("group", name="An edit").get_by_role("button", name="View request").click()
    sent = panel.dialog(re.compile(r"^Turn \d"))
    expect(sent).to_contain_text("2 gone")
    sent.get_by_role("button", name="Tools", exact=True).click()
    expect(sent.locator("summary .shears-heading")).to_have_text([tool["name"] for tool in wire.body["tools"]])
    sent.get_by_role("button", name="All messages").click()
    expect(sent).to_contain_text("Sort the figs")
    expect(sent).not_to_contain_text("Count the cherries")
    sent.get_by_role("button", name="Previous request").click()
    expect(sent).to_contain_text("Count the cherries")
