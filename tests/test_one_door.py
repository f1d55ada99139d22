"""Session text is read through `View`, which applies every replacement. This lists all that may go round it."""

import re
from pathlib import Path

import dsh_shears

SOURCE = Path(dsh_shears.__file__).parent
BEHIND_THE_DOOR = ("view/", "dsh/", "demo/")
WAYS_ROUND = {
    r"\blog\.messages\(|\bcontent\.(messages|entries)\(": {
        "server/resend.py",  # to see whether a prompt has an image
        "session/delegated.py",  # a subagent's log, whose file names then pass the parent's door
    },
    r"\blog\.raw\(": {"session/saved_originals.py"},  # the copy of originals that the user asked for
    r"\blog\.title\b": {"session/session.py", "session/export_import.py", "summaries/previews.py"},  # to store it
    r"\blist_sessions\(": {"session/titles.py", "session/host.py"},
    r"\.(original|original_blocks|unreplaced)\((item|piece|view)": {  # to store it, or to look at it
        "edits/cut.py",
        "edits/swapped_notes.py",
        "edits/pin.py",
        "edits/replace.py",
        "edits/retry.py",
    },
    r"effects(\(\))?\.(pins|rewrites)\b": {
        *("edits/lorebook.py", "edits/pin.py", "edits/rewrite.py", "session/copy_warnings.py"),
        "reports/rewrites.py",
        "reports/in_force.py",  # it reads no text
    },
}


def test_no_other_code_reads_text_that_has_not_passed_the_replacements():
    files = {path.relative_to(SOURCE).as_posix(): path.read_text(encoding="utf-8") for path in SOURCE.rglob("*.py")}
    outside = {name: text for name, text in files.items() if not name.startswith(BEHIND_THE_DOOR)}
    assert {way: {name for name, text in outside.items() if re.search(way, text)} for way in WAYS_ROUND} == WAYS_ROUND
