"""Starting the host and loading its page are most of a test's cost, so one of each serves all the tests in a worker.

`show(session)` brings a session up in that page, and `visit(session)` opens its panel too. `open_page` is for another
language, size or browser. A module that overrides `shared_options` gets a host and a page of its own.
"""

import re
import sys

import pytest
from faults.rig import Rig, patch, status, until
from playwright.sync_api import expect
from support.browser import open_host
from support.hosts import chat
from support.panel import PROMPTS, Panel, answer

from dsh_shears.demo.loopback import Call, Reply

expect.set_options(timeout=20_000)

# Parts of the host's page that share no screen with ours. The tests of the demo and the packages load the whole page.
UNSEEN = (
    *("client-hmr", "ui-sidebar-documentpreview", "ui-sidebar-terminal", "ui-sidebar-files", "ui-settings-models"),
    *("ui-settings-shell", "ui-settings-agent-loop", "ui-settings-subagent", "ui-settings-web-search"),
)


@pytest.fixture(scope="module")
def shared_options():
    patches = [{"id": row, "disabled": True} for row in UNSEEN]
    return {"group": "browser", "patches": patches, "prepare": Rig if sys.platform == "linux" else None}


@pytest.fixture
def restored_settings(shared_host):
    before = status(shared_host).json
    yield
    patch(shared_host, config={})
    until(lambda: status(shared_host).json == before)


@pytest.fixture
def session(shared_host, model):
    (shared_host.workspace / "bananas.txt").write_text("ripe-banana-line\n" * 900)
    look = Reply("Looking.", "Think first.", calls=[Call("read", {"file_path": "bananas.txt"})])
    model.queue(answer(1), look, *map(answer, range(2, 7)))
    return chat(shared_host, *PROMPTS)


@pytest.fixture(scope="session")
def _group_pages(browser):
    """Each host's page and workspace. The pages end with the browser."""
    return {}


@pytest.fixture(scope="module")
def shared_page(browser, _shared, shared_options, _group_pages):
    host = _shared[0]
    if "group" not in shared_options:
        page = open_host(browser, host, chat(host, "Hello"))
        yield page
        page.context.close()
        return
    if host not in _group_pages:
        _group_pages[host] = open_host(browser, host, chat(host, "Hello")), host.workspace
    page, host.workspace = _group_pages[host]  # the one workspace that is unfolded in the sidebar
    yield page


@pytest.fixture
def show(shared_host, shared_page):
    """Show a session in the shared page, and return the page."""
    page = shared_page

    def show(session, title=None):
        title = title or session[-12:]
        shared_host.call("session/rename", request={"sessionId": session, "title": title})
        page.locator("[role=treeitem]").filter(has_text=title).last.click()
        expect(page).to_have_title(re.compile(re.escape(title)))
        return page

    yield show
    page.unroute_all()
    for tab in page.context.pages:
        if tab is not page:
            tab.close()
    for _ in page.get_by_role("dialog").all():
        page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    errors, page.errors[:] = page.errors[:], []
    assert errors == []


@pytest.fixture
def visit(show):
    """Show a session, and open its panel."""
    return lambda session, title=None: Panel(show(session, title)).open()


@pytest.fixture
def panel(session, visit):
    return visit(session)


@pytest.fixture
def ask(shared_host, session, model):
    """Send a prompt, and return the request that it caused."""

    def ask():
        assert shared_host.prompt(session, "Go on").kind == "completed"
        return model.last

    return ask
