"""Take the panel's screenshots on the real host, with the demo's samples: python docs/images/panel.py"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from dsh_shears.demo.samples import WINDOW, StandIn, seed

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))
from support import browser as browsers  # noqa: E402
from support.hosts import launch  # noqa: E402
from support.model import Model  # noqa: E402
from support.panel import Panel  # noqa: E402

WORDS = {
    "en": {"name": "Context", "generate": "Generate preview", "trim": "Deep trim", "tab": "Cost", "suffix": ""},
    "zh": {"name": "上下文", "generate": "生成预览", "trim": "深度裁剪", "tab": "费用", "suffix": "-zh"},
}
GO_ON = {"en": "Go on.", "zh": "继续。"}


def edit_and_go_on(host, session: str, prompt: str) -> None:
    """Gives the timeline something to explain: the summary that is in preview, and then a drop."""
    preview = host.get("/api/shears/preview/get", sessionId=session).json["preview"]
    for route, body in {"preview/apply": {"previewId": preview["id"]}, "drop": {"turns": [7]}}.items():
        response = host.post(f"/api/shears/{route}", {"sessionId": session, **body})
        assert response.status == 200, response.body
        for _ in range(3):
            host.prompt(session, prompt)


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Model() as model,
        launch(Path(scratch) / "dsh", model, window=WINDOW) as host,
        sync_playwright() as playwright,
    ):
        sessions = seed(host, model, "coding-en", "coding-zh")
        model.script = StandIn()
        browser = playwright.chromium.launch(executable_path=browsers.chromium(), args=browsers.FLAGS)
        for lang, words in WORDS.items():
            session = sessions[f"coding-{lang}"]
            page = browsers.open_host(browser, host, session, lang=lang, device_scale_factor=1.5)
            panel = Panel(page, name=words["name"]).open()
            panel.press("Escape")  # the first opening has the introduction
            panel.open()
            panel.press("Space", "Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown")
            panel.press("ArrowDown", "ArrowDown", "ArrowRight")
            expect(panel.list.locator("[data-kind=step]").first).to_be_visible()
            expect(panel.button(words["trim"])).to_be_enabled()
            expect(panel.button(words["generate"])).to_be_enabled()
            page.screenshot(path=HERE / f"panel{words['suffix']}.png")
            panel.button(words["generate"]).click()
            expect(panel.root.get_by_role("checkbox")).to_be_focused()
            page.emulate_media(color_scheme="dark")
            page.screenshot(path=HERE / f"panel-preview{words['suffix']}.png", animations="disabled")

            panel.press("Escape")
            page.emulate_media(color_scheme="light")
            edit_and_go_on(host, session, GO_ON[lang])
            with page.expect_response("**/trim/status?*"):
                panel.launcher.click()
            panel.tab(words["tab"]).get_by_role("slider").press("Shift+ArrowLeft")
            panel.root.focus()
            page.screenshot(path=HERE / f"timeline{words['suffix']}.png", animations="disabled")
            page.context.close()


if __name__ == "__main__":
    main()
