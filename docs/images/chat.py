"""Take the chat's screenshots on the real host, with the demo's samples: python docs/images/chat.py"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from dsh_shears.demo.samples import WINDOW, seed

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))
from support import browser as browsers  # noqa: E402
from support.chat_page import tail  # noqa: E402
from support.hosts import launch  # noqa: E402
from support.model import Model  # noqa: E402

REWRITES = {
    "": 'Orla laughs, for the first time, and hands you a bucket.\n\n"Half," she says. "The rest is *your* way home."',
    "-zh": "三娘没有答话，只是搬来凳子，亲手把**红伞**取了下来。\n\n“修吧。他要是还不回来，我就过河去找他。”",
}


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Model() as model,
        launch(Path(scratch) / "dsh", model, window=WINDOW) as host,
        sync_playwright() as playwright,
    ):
        sessions = seed(host, model, "story-en", "story-zh")
        browser = playwright.chromium.launch(executable_path=browsers.chromium(), args=browsers.FLAGS)
        for lang, suffix in (("en", ""), ("zh", "-zh")):
            session = sessions[f"story-{lang}"]
            page = browsers.open_host(browser, host, session, lang=lang, height=700, device_scale_factor=1.5)
            page.get_by_role("tab").last.click()
            page.locator(".shears-pair").first.wait_for()
            page.screenshot(path=HERE / f"compare{suffix}.png", animations="disabled")

            listed = host.get("/api/shears/compare/answers", sessionId=session).json
            dropped, kept = listed["pairs"][0]
            answer = next(row["message_id"] for row in listed["answers"] if row["turn"] == kept)
            edits = {"edits/put": {"messageId": answer, "text": REWRITES[suffix]}, "drop": {"turns": [dropped]}}
            for route, body in edits.items():
                response = host.post(f"/api/shears/{route}", {"sessionId": session, **body})
                assert response.status == 200, response.body
            page.set_viewport_size({"width": 1280, "height": 960})
            page.get_by_role("tab").first.click()
            tail(page, dropped).get_by_role("note").wait_for()
            tail(page, kept).locator(".shears-card").wait_for()
            tail(page, kept).evaluate("tail => { tail.style.scrollMargin = '134px'; tail.scrollIntoView(false) }")
            tail(page, kept).locator(".shears-card").hover()
            page.screenshot(path=HERE / f"chat{suffix}.png", animations="disabled")


if __name__ == "__main__":
    main()
