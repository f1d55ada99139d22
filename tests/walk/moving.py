"""Operations of the walk that take edits out of the store and bring them in: export, import and clean."""

import re
import shutil
from base64 import b64encode
from dataclasses import replace

from support.wire import lose_edits
from walk import operations, replacing, turns
from walk.operations import operation
from walk.record import Entry, condense

# No edit here depends on its order with one there, since the clocks of the two homes may differ.
BOTH = (operations.drop, operations.omit, operations.trim, operations.trim_range, operations.shrink)
THERE = (*BOTH, operations.drop, operations.rewrite, operations.rewrite, operations.pin_text, replacing.rename)
HERE = (*BOTH, operations.trim, operations.review, operations.compact, turns.prompt, turns.retry)


def _export(walk):
    file = walk.host.home.parent / f"{walk.mark('e')}.json"
    return file if walk.cli("export", walk.chat.id, file) else None


def _import(walk, file, **options):
    return walk.chat.try_post("import", file=b64encode(file.read_bytes()).decode(), **options).json


@operation(2)
def lose_the_edits_and_import_them(walk):
    if walk.bad_settings or not (file := _export(walk)):
        return None
    lose_edits(walk.chat)
    assert "still-lost" not in _import(walk, file)["cautions"]
    return True


@operation(0.4, operations.drop)
def move_it_away_clean_and_move_it_back(walk):
    """It must stop, if the record has an edit that lives in the store. An export then lets it go on."""
    state, folder = walk.record.state, walk.chat.log_path.parent
    stored = state.dropped or state.rewritten or state.steps or state.hidden or state.pins or state.lore
    if walk.bad_settings or not stored:
        return None
    file, away = _export(walk), walk.host.home.parent / "away"
    walk.host.stop()
    folder.rename(away)
    assert walk.chat.id in [each["session"] for each in walk.cli("clean")["removed"]]
    away.rename(folder)
    walk.host.start()
    assert not walk.prompt(may_stop=True), "it sent a request without its edits"
    assert "still-lost" not in _import(walk, file)["cautions"]
    return True


def _edit_a_copy(walk):
    """In another home. Returns the new entries, and their export."""
    here, ours, folder = walk.session, _export(walk), walk.chat.log_path.parent
    walk.session = replace(here, record=here.record.copy(), home=walk.host.home.parent / walk.mark("home"))
    shutil.copytree(folder, walk.session.home / folder.relative_to(walk.host.home))
    assert walk.cli("import", ours)
    for edit in walk.rng.sample(THERE, 3):
        edit(walk)
    entries, file = walk.record.entries[len(here.record.entries) :], _export(walk)
    walk.enter(here)
    return entries, file


@operation(4)
def edit_in_two_homes_and_import(walk):
    """A clash is refused, and the user then undoes the summary that it names. It counts if a cut is planned again."""
    if walk.bad_settings or not walk.record.entries:
        return None
    walk.chat.get("state")  # has the host write out its log
    entries, file = _edit_a_copy(walk)
    if not entries:
        return None
    for edit in walk.rng.sample(HERE, 2):
        edit(walk)
    walk.just_made = None
    while "error" in (outcome := _import(walk, file)):
        print("  import ->", outcome["error"]["message"])
        assert outcome["error"]["code"] == "edits-clash"
        name = re.search(r"(?:summarize|compaction) (\w+)", outcome["error"]["message"])[1]
        if not walk.ask("undo", {"id": name}):
            return None
        walk.record.undo(name)
    print("  import ->", warnings := outcome["warnings"])
    for entry in entries:
        walk.record.add(entry)
    walk.record.undone = [entry for entry in walk.record.undone if entry.id not in warnings.get("no-redo", "")]
    if "remade" in warnings:
        _take_the_new_ids(walk, warnings["remade"])
    return "remade" in warnings


def _take_the_new_ids(walk, remade):
    """What the old entries omitted now comes back with an undo of the new ones. All of it must still be omitted."""
    record, before = walk.record, walk.record.state.omitted
    for at, entry in enumerate(record.entries):
        if entry.id in remade:
            record.entries[at] = replace(entry, effect=condense(entry.about))
    for row in walk.chat.get("history", limit=500)["entries"]:
        new = all(entry.id != row["id"] for entry in record.entries)
        if new and (row["by"], row["kind"]) == ("import", "omit") and row["state"] != "undone":
            span = record.turns[row["first_turn"] - 1 : row["last_turn"]]
            whole = before & {*span}
            record.add(Entry(row["id"], lambda state, _, whole=whole: state.omitted.update(whole), span))
    assert before - record.state.omitted <= record.state.dropped
