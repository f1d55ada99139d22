"""What the panel shows when something fails, in Chromium on the real host."""

import re

import pytest
from playwright.sync_api import expect
from support.hosts import chat

ACP_TOOL = """
export const inject = ["tools"];
export function apply(ctx) {
  let runs = 0;
  ctx.effect(() => ctx.tools.register({
    name: "acp_status",
    description: "Reports on the context.",
    parameters: { type: "object", properties: {} },
    output: { schema: { type: "string" }, render: (_, text) => [{ type: "text", text }] },
    async execute() {
      if (++runs === 2) throw new Error("its index is broken");
      if (runs === 3) await new Promise((resolve) => setTimeout(resolve, 3000));
      return `<b>run ${runs}</b>`;
    },
  }));
}
"""
FAILING_SAVE = """
export function apply(ctx) {
  const doomed = new Set();
  ctx.on("session/event", (session, event) => {
    if (event.type === "user/message" && JSON.stringify(event.data).includes("cannot-be-saved")) doomed.add(session);
  }, { global: true });
  ctx.on("session/flush", (session) => {
    if (doomed.delete(session)) throw new Error("the disk is full");
  }, { global: true });
}
"""
FAILING_APPEND = """
export function apply(ctx) {
  ctx.on("session/event", (session, event) => {
    if (event.type !== "user/message" || !JSON.stringify(event.data).includes("last-to-land")) return;
    session.append = (type, ...rest) => {
      if (type === "compaction/start") {
        delete session.append;
        throw new Error("the log is closed");
      }
      return Object.getPrototypeOf(session).append.call(session, type, ...rest);
    };
  }, { global: true });
}
"""


@pytest.fixture(scope="module")
def shared_options():
    return {
        "window": 64_000,
        "probes": {"acp-tool": ACP_TOOL, "failing-save": FAILING_SAVE, "failing-append": FAILING_APPEND},
    }


def test_an_edit_that_was_not_saved_is_not_called_a_success(panel, model):
    model.queue("cannot-be-saved", kind="summary")
    panel.press("Space")
    panel.button("Generate preview").click()
    panel.review_and_apply()
    expect(panel.report.get_by_role("alert")).to_contain_text(re.compile("saving failed.*1 of 1 ranges landed"))
    expect(panel.report).not_to_contain_text("Summarized")


def test_an_edit_that_was_partly_applied_says_how_much_landed(panel, model):
    model.queue("last-to-land", "last-to-land", kind="summary")
    panel.tick("apples", "cherries")
    panel.generate()
    panel.review_and_apply()
    expect(panel.report.get_by_role("alert")).to_contain_text("1 of 2 ranges landed")
    expect(panel.report).not_to_contain_text("Summarized")
    expect(panel.tab("History")).to_contain_text("Partly applied")


def test_acp_status_runs_only_on_a_click_and_its_failures_are_shown(panel):
    panel.button("Run acp_status").click()
    expect(panel.root).to_contain_text("<b>run 1</b>")
    panel.button("Run acp_status").click()
    expect(panel.root.get_by_role("alert")).to_contain_text("its index is broken")
    expect(panel.root).not_to_contain_text("run 1")
    panel.button("Run acp_status").click()
    panel.button("Cancel").click()
    expect(panel.root.get_by_role("alert")).to_contain_text("cancelled", ignore_case=True)
    panel.button("Refresh").click()
    expect(panel.root.get_by_role("alert")).to_have_count(0)


def test_a_range_too_large_for_one_call_says_that_it_will_be_split(panel, shears, session, model):
    for turn in (3, 4, 5):
        shears("rewrite", session, "--turn", turn, "--text", "1,2;" * 4_200)
    panel.press("Control+a")
    expect(panel.root).to_contain_text(re.compile("2 paid model calls.*too large for one call and will be split"))
    panel.generate()
    expect(panel.root).to_contain_text("2 model calls")
    assert len(model.seen("summary")) == 2


def test_an_undo_over_the_window_is_refused_until_there_is_room(shared_host, model, shears, visit):
    model.queue("alpha beta " * 13_000, "Short.", "gamma delta " * 13_000)
    session = chat(shared_host, "One", "Two")
    shears("omit", session, "--from", 1)
    shared_host.prompt(session, "Three")
    panel = visit(session)
    panel.press("u")
    dialog = panel.dialog("Undo")
    expect(dialog.get_by_role("alert")).to_contain_text("64,000")
    expect(dialog.get_by_role("button", name="Undo")).to_be_disabled()
    shears("drop", session, "--from", 3)
    panel.confirm("Undo")
    expect(panel.rows.first).not_to_contain_text("Dropped with a note")
