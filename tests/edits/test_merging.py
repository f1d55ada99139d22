"""Two homes edit the same turns, and one imports the other's edits."""

import random
import re
from contextlib import suppress

import pytest
from edits.test_retry import asked, read, retry
from support.offline import (
    add_turns,
    copied,
    edit,
    exported,
    fork_at,
    imported,
    land,
    opened,
    refusal,
    story,
    text,
    turns_read,
)

from dsh_shears.condense.notes import Note
from dsh_shears.edits.drop import DropRequest, UndropRequest
from dsh_shears.edits.omit import OmitRequest
from dsh_shears.edits.pin import PinRequest
from dsh_shears.edits.retry import ChooseRequest
from dsh_shears.edits.rewrite import RewriteRequest
from dsh_shears.edits.shrink import ShrinkRequest
from dsh_shears.edits.summarize import Summarize
from dsh_shears.edits.trim import Trim, TrimRequest
from dsh_shears.edits.undo import RedoRequest, UndoRequest
from dsh_shears.locale.errors import ShearsError
from dsh_shears.reports.history import history
from dsh_shears.session.editing import carry_out
from dsh_shears.store import edits_file
from dsh_shears.view import ranges, sources, trimming
from dsh_shears.view.lookup import message_of_turn
from dsh_shears.view.plan import Plan


def reviewed(log, first, last, op="summarize", note=None, **fields):
    """As a preview is applied. A summary quotes the talk, as a digest does."""

    def plan(now):
        view = now.view
        items = ranges.in_turns(view, now.measure, range(first, last + 1))
        notes = [*sources.carried_notes(view, items), *([Note("fact", note)] if note else [])]
        words = trimming.default_digest(view, items, tool_output=not fields).text
        if op == "summarize":
            words = "Paid for: " + " ".join(
                e.message.text for e in sources.for_summary(view, items) if e.message.role != "tool"
            )
        made = (Summarize if op == "summarize" else Trim)(notes={0: notes} if notes else {}, **fields)
        return made.over(Plan([ranges.fold(view, items, op, [words, *trimming.note_blocks(view, notes)])]), items)

    return carry_out(opened(log), plan)


def rewrite(log, turn, words):
    return edit(log, RewriteRequest(message_id=message_of_turn(opened(log).view, turn).id, text=words))


def told(log, letter="a"):
    """The turns whose answer the model reads, whole or in a checkpoint."""
    return sorted({int(turn) for turn in re.findall(rf"\b{letter}(\d+)\.", text(log))})


def states(log):
    return {entry.id: entry.state for entry in history(opened(log)).entries}


@pytest.fixture
def homes(home, tmp_path):
    log = story(home, 9)
    return log, copied(log, tmp_path / "there")


def bring(source, target, landed=False, **options):
    """Import, with the checks that hold for every merge. With `landed`, the longer log is copied over first."""
    if landed:
        land(landed)
        if landed is source:
            vars(target).update(vars(copied(source, target.home)))
    data, before = exported(source), text(target)
    preview = imported(target, data, dry=True)
    assert text(target) == before
    outcome = imported(target, data, **options)
    assert (outcome.warnings, outcome.tokens_after) == (preview.warnings, preview.tokens_after)
    session, merged = opened(target), text(target)
    stamps = [each.stamp for each in session.edits.values() if each.by == "import"]
    assert len(set(stamps)) == len(stamps) and max(stamps, default=0) <= session.revision and not session.view.misfits
    assert imported(target, data).state == "unchanged" and opened(target).edits == session.edits
    land(target)
    assert text(target) == merged and not opened(target).view.pending
    return outcome.warnings


@pytest.mark.parametrize("trim_first", [False, True])
@pytest.mark.parametrize("importer", [0, 1])
@pytest.mark.parametrize("landed", [None, 0, 1])
def test_an_omit_a_drop_and_a_rewrite_all_hold_with_the_other_homes_digest(homes, trim_first, importer, landed):
    a, b = homes
    if trim_first:
        reviewed(a, 3, 7, "trim", note="Keep this.")
    edit(b, OmitRequest(first=2, last=4)), edit(b, DropRequest(first=7)), rewrite(b, 6, "My words.")
    if not trim_first:
        reviewed(a, 3, 7, "trim", note="Keep this.")
    target = homes[importer]
    warnings = bring(homes[1 - importer], target, landed is not None and homes[landed])
    assert "trim" in warnings["remade"] and "not-kept" not in warnings
    assert told(target) == [1, 5, 8, 9] and told(target, "q") == [1, 5, 6, 8, 9] and turns_read(target) == [1, 8, 9]
    assert text(target).count("My words.") == text(target).count("Keep this.") == 1
    assert history(opened(target)).redo is None and text(fork_at(target, 9, "fork")) == text(target)
    edit(target, UndoRequest())
    assert turns_read(target) == [1, 5, 6, 8, 9]


def test_edits_that_do_not_clash_keep_their_entries(homes):
    a, b = homes
    names = [
        edit(a, TrimRequest(first=1, last=3)).id,
        edit(b, OmitRequest(first=4)).id,
        edit(b, DropRequest(first=5)).id,
    ]
    assert "remade" not in bring(b, a, a) and states(a) == dict.fromkeys(names, "active")


TAKEN_BACK = {
    "undrop": (lambda log: edit(log, DropRequest(first=3)), lambda log: edit(log, UndropRequest(first=3))),
    "restore": (lambda log: rewrite(log, 3, "Mine."), lambda log: rewrite(log, 3, "")),
    "the undo of drop": (lambda log: edit(log, DropRequest(first=3)), lambda log: edit(log, UndoRequest())),
    "the undo of drop with a note": (lambda log: edit(log, OmitRequest(first=3)), lambda log: edit(log, UndoRequest())),
}


@pytest.mark.parametrize("kind", TAKEN_BACK)
@pytest.mark.parametrize("op", ["trim", "summarize"])
def test_what_the_other_home_brought_back_is_in_a_digest_and_is_named_under_a_summary(homes, kind, op):
    (a, b), (make, take_back) = homes, TAKEN_BACK[kind]
    make(a)
    imported(b, exported(a))
    take_back(b)
    reviewed(a, 2, 4, op)
    warnings = bring(b, a, a, anyway=True)
    assert (3 in told(a), f": {kind} " in warnings.get("not-kept", "")) == (op == "trim", op == "summarize")
    assert turns_read(a) == [1, 5, 6, 7, 8, 9]


def compact(log, first, last):
    talk = [seq for seq, node in opened(log).log.nodes.items() if first <= node.turn <= last and node.role != "system"]
    name = f"c{log.compact(talk[0], talk[-1], 'Paid for: a3. a4. a5.')}"
    log.write()
    return name


@pytest.mark.parametrize("whose", ["ours", "theirs"])
@pytest.mark.parametrize("by_host", [False, True])
def test_what_clashes_with_a_summary_is_named_and_refused_unless_the_user_goes_ahead(homes, whose, by_host):
    a, b = homes
    summary = compact(a, 3, 5) if by_host else reviewed(a, 3, 5).id
    edit(a, PinRequest(text="Something to export."))
    lost = [edit(b, OmitRequest(first=2, last=3)).id, edit(b, DropRequest(first=4)).id, rewrite(b, 5, "Mine.").id]
    kept = edit(b, DropRequest(first=7)).id
    b = copied(a, b.home) if whose == "theirs" else b
    source, target = (a, b) if whose == "theirs" else (b, a)
    data, before = exported(source), opened(target).edits
    words = imported(target, data, dry=True).warnings["not-kept"]
    assert all(re.search(rf"{name} \([^)]*\) clashes with \w+ {summary}", words) for name in lost) and kept not in words
    assert refusal(imported, target, data) == "edits-clash" and opened(target).edits == before
    bring(source, target, anyway=True)
    assert told(target) == [1, 3, 4, 5, 6, 8, 9] and "Paid for" in text(target)
    assert [states(target)[name] for name in lost] == ["stale", "superseded", "superseded"]


def test_a_summary_of_turns_that_were_omitted_here_is_not_applied(homes):
    a, b = homes
    omit, summary = edit(a, OmitRequest(first=3)).id, reviewed(b, 2, 4).id
    assert re.search(f"{summary} .* clashes with drop with a note {omit}", bring(b, a, anyway=True)["not-kept"])
    assert 3 not in told(a) and states(a)[summary] == "stale"
    b = copied(a, b.home)
    assert refusal(imported, b, exported(a)) == "edits-clash"


def test_an_edit_that_was_given_up_in_one_home_does_not_lapse_in_the_other_in_silence(homes):
    a, b = homes
    summary, omit = reviewed(a, 2, 4).id, edit(b, OmitRequest(first=3)).id
    imported(a, exported(b), anyway=True)
    assert states(a)[omit] == "stale" and refusal(imported, b, exported(a)) == "edits-clash"
    edit(a, UndoRequest(id=summary))
    imported(b, exported(a))
    assert 3 not in told(b)


def test_a_summary_keeps_its_text_over_the_other_homes_stubs_and_digest(homes):
    a, b = homes
    edit(a, ShrinkRequest()), reviewed(a, 3, 6, "trim", note="Mine.")
    reviewed(b, 2, 4, note="Theirs.")
    paid = re.search("Paid for.*", text(b))[0]
    assert "not-kept" not in bring(b, a, a)
    assert [text(a).count(words) for words in (paid, "Mine.", "Theirs.")] == [1, 1, 1]
    assert (
        turns_read(a) == [1, 7, 8, 9]
        and told(a) == list(range(1, 10))
        and "line of text" not in text(a).partition("q8.")[0]
    )


def test_a_summary_takes_along_the_notes_of_a_digest_that_it_covers(homes):
    a, b = homes
    reviewed(a, 2, 3, "trim", note="Mine."), reviewed(b, 1, 4, note="Theirs.")
    assert (
        "not-kept" not in bring(b, a) and [text(a).count(word) for word in ("Paid for", "Mine.", "Theirs.")] == [1] * 3
    )


def test_stubs_and_omits_that_overlap_are_all_kept(homes):
    a, b = homes
    edit(a, OmitRequest(first=2, last=3)), edit(a, OmitRequest(first=6))
    edit(b, ShrinkRequest()), edit(b, OmitRequest(first=3, last=4)), edit(b, OmitRequest(first=6))
    assert "not-kept" not in bring(b, a, a)
    assert told(a) == [1, 5, 7, 8, 9] and re.findall(r"file(\d) line of text\nline", text(a)) == ["9"]


def test_a_digest_beneath_another_does_not_bring_a_dropped_turn_back_after_an_undo(homes):
    a, b = homes
    reviewed(a, 1, 3, "trim", note="Inner."), edit(a, TrimRequest(first=1, last=6))
    edit(b, DropRequest(first=2))
    bring(b, a, a)
    assert 2 not in told(a) and text(a).count("Inner.") == 1
    edit(a, UndoRequest())
    assert 2 not in told(a)


def test_a_plan_of_the_first_store_format_is_made_again_too(homes):
    a, b = homes
    edit(a, TrimRequest(first=3, last=6)), edit(a, OmitRequest(first=2)), edit(b, OmitRequest(first=2, last=4))
    file = edits_file.decode(exported(b))
    for plan in file.plans.values():
        plan.folds[0].seqs = None
    imported(a, edits_file.encode(file))
    assert told(a) == [1, 5, 6, 7, 8, 9]


def test_a_digest_that_left_out_tool_output_still_does(homes):
    a, b = homes
    results = [seq for seq, node in opened(a).log.nodes.items() if node.role == "tool" and node.turn in (2, 3)]
    reviewed(a, 2, 3, "trim", withheld=results)
    edit(b, DropRequest(first=2))
    bring(b, a)
    assert 2 not in told(a) and opened(a).view.withheld == set(results)


def test_an_undone_digest_of_a_turn_that_the_other_home_had_dropped_is_not_redone(homes):
    a, b = homes
    edit(a, DropRequest(first=3))
    name = edit(b, TrimRequest(first=2, last=4)).id
    edit(b, UndoRequest())
    assert name in bring(b, a)["no-redo"] and refusal(edit, a, RedoRequest()) == "nothing-to-do.redo"


def test_a_rewrite_of_a_turn_that_the_other_home_omitted_is_named(homes):
    a, b = homes
    edit(a, OmitRequest(first=2, last=3))
    name, dropped = rewrite(b, 2, "Mine.").id, edit(b, DropRequest(first=3)).id
    words = bring(b, a)["omitted"]
    assert name in words and dropped not in words and "Mine." not in text(a)


@pytest.mark.parametrize(("op", "attempt"), [("trim", 2), ("summarize", 3)])
def test_the_model_reads_one_attempt_when_the_other_home_chose_another(home, tmp_path, op, attempt):
    a = asked(home)
    retry(a)
    add_turns(a, 3)
    b = copied(a, tmp_path)
    imported(b, exported(a))
    choice = edit(b, ChooseRequest(turn=2)).id
    reviewed(a, 3, 5, op)
    assert (choice in bring(b, a, anyway=True).get("not-kept", "")) == (op == "summarize")
    assert read(a) == [attempt]


def edit_at_random(log, rng, word):
    first = rng.randint(1, 8)
    last = rng.randint(first, min(8, first + 4))
    with suppress(ShearsError):
        rng.choice(
            [
                lambda: edit(log, DropRequest(first=first)),
                lambda: edit(log, OmitRequest(first=first, last=min(last, first + 1))),
                lambda: edit(log, TrimRequest(first=first, last=last)),
                lambda: reviewed(log, first, last, "trim", note=f"note-{word}"),
                lambda: reviewed(log, first, last),
                lambda: rewrite(log, first, f"version-{word}"),
                lambda: edit(log, ShrinkRequest()),
                lambda: edit(log, UndoRequest()),
            ]
        )()


@pytest.mark.parametrize("seed", range(40))
def test_whatever_two_homes_did_nothing_comes_back_or_goes_missing_unless_it_is_named(homes, seed):
    rng = random.Random(seed)
    a, b = homes
    edit(b, DropRequest(first=rng.randint(1, 8)))
    for step in range(rng.randint(2, 10)):
        edit_at_random(rng.choice(homes), rng, step)
    wanted, omitted = set(told(a)) & set(told(b)), any(opened(log).view.omitted for log in homes)
    notes = set(re.findall(r"note-\d", text(a) + text(b)))
    warnings = bring(b, a, rng.choice([False, a, b]), anyway=True)
    if "not-kept" not in warnings:
        assert set(told(a)) == wanted
        assert omitted or notes <= set(re.findall(r"note-\d", text(a)))
        merged, b = text(a), copied(a, b.home)
        assert not {"remade", "not-kept"} & imported(b, exported(a)).warnings.keys() and text(b) == merged
