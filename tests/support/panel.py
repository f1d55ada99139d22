"""The Context panel as a user finds it: by role and by name."""

import re

from playwright.sync_api import expect
from support.browser import another_tab

RULE = "Never touch the vendor folder."
PROMPTS = [
    f"{RULE} Plan the apples.",
    "Read about bananas",
    "Count the cherries",
    "聊聊榴莲",
    "Sort the figs",
    "Wrap up",
]


def answer(turn):
    """`deep-N` lies too deep in it for any excerpt."""
    half = "The harvest went on much as it had the day before. " * 100
    return f"Opening {turn}. {half}deep-{turn} {half}"


def whole_turns(request):
    return [turn for turn in range(1, 7) if answer(turn).strip() in request.text]


class Panel:
    def __init__(self, page, *, name="Context"):
        self.page = page
        self.launcher = page.get_by_role("button", name=re.compile(f"^{name}( .*%)?$"))
        self.root = page.get_by_role("dialog", name=name, exact=True)
        self.list = self.root.get_by_role("treegrid")
        self.rows = self.list.get_by_role("row")
        self.report = self.root.locator(".shears-report")
        self.replacement = self.root.get_by_label("Replacement text")
        self.reviewed = self.root.get_by_label("I have reviewed")

    def open(self):
        self.launcher.click()
        expect(self.list).to_be_focused()
        return self

    def reload(self):
        self.page.reload()
        return self.open()

    def in_another_tab(self):
        return Panel(another_tab(self.page)).open()

    def tick(self, *texts):
        for text in texts:
            self.row(text).get_by_role("checkbox").click()

    def note(self, text):
        """Add a note to the current row."""
        self.list.press("n")
        self.dialog("Add a note").get_by_role("textbox").fill(text)
        self.press("Control+Enter")

    def generate(self):
        self.button("Generate preview").click()
        expect(self.reviewed).to_be_focused()

    def rewrite_preview(self, text):
        """Type over the first range's text, and wait until the engine has it."""
        with self.page.expect_response("**/preview/revise"):
            self.replacement.first.fill(text)

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def tab(self, name):
        self.root.get_by_role("tab", name=name, exact=True).click()
        return self.root.get_by_role("tabpanel", name=name, exact=True)

    def contents(self, name):
        """Unfold a part of the Contents tab."""
        fold = self.tab("Contents").get_by_role("group", name=name, exact=True)
        if fold.get_attribute("open") is None:
            fold.locator("summary").click()
        return fold

    def choose(self, button, file):
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files(file)

    def row(self, text):
        return self.rows.filter(has_text=text)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def dialog(self, title):
        return self.page.get_by_role("dialog", name=title)

    def confirm(self, title):
        """Accept the preview of an edit with the keyboard, and return what it said."""
        dialog = self.dialog(title)
        expect(dialog.get_by_role("button").last).to_be_focused()
        said = dialog.inner_text()
        self.press("Enter")
        expect(dialog).to_be_hidden()
        return said

    def review_and_apply(self):
        self.reviewed.click()
        self.button("Apply").click()
        expect(self.list).to_be_focused()
