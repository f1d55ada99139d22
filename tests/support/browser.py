"""The host's web UI in the system's Chromium, through the `open_page` fixture.

    page = open_page(host, session, lang="zh", dark=True)   # a Playwright page showing that session
    page.errors                                             # uncaught errors and missing words, which fail the test

Each call is a separate browser, with its own storage. `another_tab(page)` opens a tab that shares it.
"""

import json
import os
import shutil

import pytest

# The headless shell opens a page in half the CPU time of a whole Chromium.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")
FLAGS = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# For tests, and not for benchmarks: fewer processes to pass messages between, and no tuning of a short-lived page.
LESS_CPU = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    "--js-flags=--no-maglev --no-turbofan --min-semi-space-size=64 --initial-old-space-size=512 --no-flush-bytecode",
]


def chromium():
    found = os.environ.get("SHEARS_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not found:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("No Chromium: `apt install chromium-headless-shell`, or set SHEARS_CHROMIUM to Chrome's path.")
    return found


def open_host(browser, host, session=None, *, lang="en", dark=False, width=1280, height=900, **options):
    context = browser.new_context(
        locale={"en": "en-US", "zh": "zh-CN"}[lang],
        color_scheme="dark" if dark else "light",
        reduced_motion="reduce",  # a click waits for its target to stop moving
        viewport={"width": width, "height": height},
        **options,
    )
    if session:
        current = json.dumps(json.dumps({"sessionId": session}))
        context.add_init_script(f"if (location.host) localStorage['dsh.sessions.current'] ??= {current}")
    page = context.new_page()
    page.errors = []
    context.on("weberror", lambda failure: page.errors.append(failure.error))
    context.on("console", lambda line: line.text.startswith("dsh-shears:") and page.errors.append(line.text))
    page.goto(host.url)
    page.get_by_role("tab" if session else "textbox").first.wait_for()
    return page


def another_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    tab.get_by_role("tab").first.wait_for()
    return tab
