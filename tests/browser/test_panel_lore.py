"""Lore in the Memory tab, and export, import and the clean-up in History, in Chromium on the real host."""

import json
import shutil

from playwright.sync_api import expect
from support.offline import edit, story

from dsh_shears.edits.drop import DropRequest


def choose(panel, button, file):
    with panel.page.expect_file_chooser() as chooser:
        panel.button(button).click()
    chooser.value.set_files(file)


def test_a_pin_gets_words_and_a_depth_and_a_book_is_imported(panel, ask, tmp_path):
    pins = panel.tab("Memory")
    pins.get_by_label("A rule or a fact").fill("Quinces are sour.")
    pins.get_by_label("Only when these words").fill("quince，榅桲")
    pins.get_by_role("button", name="Pin", exact=True).first.click()
    assert "uncached tokens" in panel.confirm("Pin this text")
    row = pins.get_by_role("listitem").filter(has_text="Quinces are sour.")
    expect(row).to_contain_text("not sent now")
    assert "Quinces" not in ask().text

    panel.button("Edit").click()
    row.get_by_label("Only when these words").fill("go on")
    row.get_by_label("Messages from the end").fill("0")
    panel.button("Save").click()
    panel.confirm("Change this pin")
    expect(row).to_contain_text("being sent")
    assert ask().messages[-1]["content"][-1]["text"].endswith("Quinces are sour.")

    entries = [{"key": [f"place{n}"], "content": f"Lore of {n}.", "comment": f"地点 {n}"} for n in range(120)]
    entries += [{"key": ["/go/"], "content": "By pattern.", "comment": "The maze"}]
    (file := tmp_path / "valley.json").write_text(json.dumps({"entries": entries}))
    choose(panel, "Import a lorebook…", file)
    expect(panel.dialog("Import this lorebook")).to_contain_text("plain keyword (1 entry): The maze")
    panel.confirm("Import this lorebook")
    expect(pins).to_contain_text("1 of 121 pins being sent")
    pins.get_by_label("Find a pin").fill("place119")
    expect(pins.get_by_role("list", name="Pinned", exact=True).get_by_role("listitem")).to_have_count(1)


def test_the_import_dialog_names_what_cannot_be_kept_and_goes_ahead(
    panel, shears, shared_host, session, home, tmp_path
):
    there, file = {"DSH_HOME": str(tmp_path / "there")}, tmp_path / "edits.json"
    shutil.copytree(home / "sessions", tmp_path / "there" / "sessions")
    lost = shears.json("drop", session, "--from", 2, env=there)["id"]
    shears("export", session, file, env=there)
    assert shared_host.command(session, "/compact")["kind"] == "success"
    panel.tab("History")
    choose(panel, "Import edits…", file)
    dialog = panel.dialog("Import edits")
    expect(dialog).to_contain_text(f"drop {lost} (turn 2) clashes with compaction")
    dialog.get_by_role("button", name="Import anyway").click()
    expect(dialog).to_contain_text("Imported 1 history entry")
    dialog.get_by_role("button", name="Done").click()


def test_edits_are_exported_and_imported_and_a_deleted_session_is_cleaned_up(panel, shears, session, home, tmp_path):
    gone, store = story(home, id="gone"), home / "shears" / "store.db"
    edit(gone, DropRequest(first=1))
    shutil.copy(store, tmp_path / "backup.db")
    shears("pin", session, "--text", "Use tabs.")
    history = panel.tab("History")
    with panel.page.expect_download() as download:
        panel.button("Export edits").click()
    expect(history).to_contain_text("Keep the file private")

    (tmp_path / "backup.db").replace(store)
    expect(panel.root.get_by_role("alert").first).to_contain_text("no longer in")
    choose(panel, "Import edits…", download.value.path())
    dialog = panel.dialog("Import edits")
    expect(dialog).to_contain_text("Would import 1 history entry")
    dialog.get_by_role("button", name="Import", exact=True).click()
    dialog.get_by_role("button", name="Done").click()
    expect(history.get_by_role("listitem")).to_contain_text("Use tabs.")

    shutil.rmtree(gone.path.parent)
    panel.button("Clean up…").click()
    dialog = panel.dialog("Clean up after deleted sessions")
    expect(dialog.get_by_role("checkbox", name="gone")).to_be_checked()
    dialog.get_by_role("button", name="Remove 1").click()
    expect(dialog).to_contain_text("Removed the data of 1 deleted session")
    assert "gone" not in {row["session"] for row in shears.json("rules")}
