"""Time the Context panel in Chromium on the real host: python benchmarks/panel.py HOME [--turns 2000] [--runs 5]

The host writes a session of about 1M tokens into HOME, which a later run reuses. Each run restarts the host, and so
the engine, and takes a new browser context. An opening is timed from the click to the frame after the first rows.
The header button has by then had the engine read the log, as it has for a user; that wait is reported too.
The timeline is timed from the click on its tab to the frame after its bars, and scrubbed by one move a frame.
"""

import argparse
import statistics
import sys
from pathlib import Path

from big_log import LAST_MESSAGE_ONLY, Script
from playwright.sync_api import expect, sync_playwright

from dsh_shears.demo.loopback import Call, Reply

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import browser as browsers
from support.hosts import launch
from support.model import Model
from support.panel import Panel

TOKENS = 1_000_000
OPEN = """async () => {
  const start = performance.now();
  document.querySelector(".shears-launcher").click();
  do await new Promise(requestAnimationFrame); while (!document.querySelector(".shears-line"));
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""
SCROLL = """async (list) => {
  const frames = [];
  let before = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 240; frame++) {
    list.scrollTop += 120;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - before);
    before = now;
  }
  return frames;
}"""
OPEN_TIMELINE = """async (tab) => {
  const start = performance.now();
  tab.click();
  do await new Promise(requestAnimationFrame); while (!document.querySelector(".shears-bars"));
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""
SCRUB = """async (slider) => {
  const frames = [], read = new Set(), bars = slider.firstChild, box = bars.getBoundingClientRect();
  let before = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 240; frame++) {
    const clientX = box.left + (box.width * frame) / 240;
    bars.dispatchEvent(new PointerEvent("pointermove", { bubbles: true, clientX }));
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - before);
    read.add(slider.ariaValueText);
    before = now;
  }
  if (read.size < 200) throw new Error(`only ${read.size} bars were read out`);
  return frames;
}"""
SELECT_ALL = """async (list) => {
  const start = performance.now();
  list.dispatchEvent(new KeyboardEvent("keydown", { key: "a", ctrlKey: true, bubbles: true }));
  do await new Promise(requestAnimationFrame); while (!list.querySelector("[aria-selected=true]"));
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""
STATE_WAIT = (
    """() => performance.getEntriesByType("resource").find((entry) => entry.name.includes("shears/state")).duration"""
)


def write_session(host, model, turns: int) -> str:
    """Every fourth turn reads a file, a third are in Chinese, and a fifth miss the cache."""
    script, session = Script(), host.create_session("A long session")
    chars = int(2.9 * TOKENS / turns)
    for turn in range(turns):
        prompt, sent = script.prompt(), TOKENS * (turn + 1) // turns
        cached = 0 if script.random.random() < 0.2 else TOKENS * turn // turns
        usage = {"input_tokens": sent - cached, "cache_read_input_tokens": cached, "output_tokens": chars // 4}
        if turn % 4 == 0:
            path = script.random.choice(script.files)
            model.queue(Reply(calls=[Call("read", {"file_path": str(path), "limit": chars // 50})], usage=usage))
        model.queue(Reply(script.prose(chars * 2 // 3), script.prose(chars // 3), usage=usage))
        host.prompt(session, prompt)
    return session


def frame_times(name: str, target, script: str) -> dict[str, float]:
    devtools = target.page.context.new_cdp_session(target.page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    frames = target.evaluate(script)
    work = next(m["value"] for m in devtools.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration")
    devtools.detach()
    return {
        f"{name}, page's CPU a frame": 1000 * work / len(frames),
        f"{name}, median frame": statistics.median(frames),
        f"{name}, p95 frame": statistics.quantiles(frames, n=20)[-1],
    }


def measure(browser, host, session: str) -> dict[str, float]:
    host.restart()
    panel = Panel(browsers.open_host(browser, host, session))
    page = panel.page
    expect(panel.launcher).to_contain_text("%", timeout=60_000)
    page.wait_for_timeout(2000)  # the host finishes drawing its own chat
    times = {"header percentage, cold engine": page.evaluate(STATE_WAIT), "first opening": page.evaluate(OPEN)}
    expect(panel.button("Deep trim")).to_be_enabled(timeout=60_000)
    panel.press("Escape")
    times["later opening"] = page.evaluate(OPEN)
    expect(panel.button("Deep trim")).to_be_enabled(timeout=60_000)
    times |= frame_times("scrolling", panel.list, SCROLL)
    tab = panel.root.get_by_role("tab", name="Cost")
    times["timeline, first opening"] = tab.evaluate(OPEN_TIMELINE)
    times |= frame_times("scrubbing", panel.root.get_by_role("slider"), SCRUB)
    panel.tab("Turns")
    times["timeline, later opening"] = tab.evaluate(OPEN_TIMELINE)
    panel.tab("Turns")
    times["selecting every turn"] = panel.list.evaluate(SELECT_ALL)
    page.context.close()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a folder of its own, to be the host's home")
    parser.add_argument("--turns", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    remembered = args.home / f"panel-session-{args.turns}"
    options = {"window": 2 * TOKENS, "probes": {"last-message-only": LAST_MESSAGE_ONLY}}
    quiet = [{"id": "session-log-deepseek", "disabled": True}]
    with (
        Model(record=False) as model,
        launch(args.home.resolve(), model, patches=quiet, **options) as host,
        sync_playwright() as playwright,
    ):
        if not remembered.exists():
            remembered.write_text(write_session(host, model, args.turns))
        session = remembered.read_text()
        browser = playwright.chromium.launch(executable_path=browsers.chromium(), args=browsers.FLAGS)
        runs = [measure(browser, host, session) for _ in range(args.runs)]
        overview = host.get("/api/shears/overview", sessionId=session).json
        requests = host.get("/api/shears/timeline", sessionId=session).json["requests"]
    print(f"{len(overview['groups']):,} turns, {len(requests):,} requests, {overview['context']['tokens']:,} tokens")
    print(f"{args.runs} runs")
    for name in runs[0]:
        values = [run[name] for run in runs]
        print(f"{name:32} median {statistics.median(values):6.0f} ms   worst {max(values):6.0f} ms")


if __name__ == "__main__":
    main()
