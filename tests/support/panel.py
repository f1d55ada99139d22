"""The Context panel as a user finds it: by role and by name."""

import re

from playwright.sync_api import expect


class Panel:
    def __init__(self, page, *, name="Context"):
        self.page = page
        self.launcher = page.get_by_role("button", name=re.compile(f"^{name}( .*%)?$"))
        self.root = page.get_by_role("dialog", name=name, exact=True)
        self.list = self.root.get_by_role("treegrid")
        self.rows = self.list.get_by_role("row")
        self.report = self.root.locator(".shears-report")

    def open(self):
        self.launcher.click()
        expect(self.list).to_be_focused()
        return self

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def tab(self, name):
        self.root.get_by_role("tab", name=name, exact=True).click()
        return self.root.get_by_role("tabpanel", name=name, exact=True)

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
        self.root.get_by_label("I have reviewed").check()
        self.button("Apply").click()
        expect(self.list).to_be_focused()
