"""Undo takes back the last thing that the user did, and redo makes it again."""

import pytest
from support.offline import edit, opened, story, text, turns_read

from dsh_shears.edits.drop import DropRequest, UndropRequest
from dsh_shears.edits.omit import OmitRequest
from dsh_shears.edits.pin import PinRequest, UnpinRequest
from dsh_shears.edits.rewrite import RewriteRequest
from dsh_shears.edits.shrink import ShrinkRequest
from dsh_shears.edits.trim import TrimRequest
from dsh_shears.edits.undo import RedoRequest, UndoRequest
from dsh_shears.locale.errors import ShearsError
from dsh_shears.reports.history import history
from dsh_shears.view.keys import parse_stub
from dsh_shears.view.lookup import message_of_turn


def reading(log):
    return [parse_stub(line)[1] for line in text(log).splitlines()]


def test_undo_walks_back_through_every_kind_and_redo_forward(home):
    log = story(home, 8)
    answer, states = message_of_turn(opened(log).view, 7).id, [reading(log)]

    def do(request):
        outcome = edit(log, request)
        states.append(reading(log))
        return outcome

    do(DropRequest(first=5, last=6))
    do(UndropRequest(first=6))
    do(UnpinRequest(id=do(PinRequest(text="Use tabs.")).id))
    do(RewriteRequest(message_id=answer, text="mine"))
    do(RewriteRequest(message_id=answer, text=""))
    do(ShrinkRequest())
    do(OmitRequest(first=2))
    do(TrimRequest(first=1, last=6))
    kinds = [entry.kind for entry in history(opened(log)).entries]
    for kind, state in zip(kinds, states[-2::-1], strict=True):
        assert edit(log, UndoRequest()).subject.params["kind"].key == f"kind.{kind}" and reading(log) == state
    for state in states[1:]:
        assert edit(log, RedoRequest()).kind == "redo" and reading(log) == state
    with pytest.raises(ShearsError, match="no undone edit"):
        edit(log, RedoRequest())


def test_redo_does_not_bring_back_a_digest_of_what_was_dropped_since(home):
    log = story(home)
    edit(log, TrimRequest(first=1, last=4))
    edit(log, UndoRequest())
    edit(log, DropRequest(first=2))
    with pytest.raises(ShearsError, match="have changed since"):
        edit(log, RedoRequest())


def compact_in_a_turn(log, turns):
    talk = [seq for seq, node in opened(log).log.nodes.items() if node.turn in turns and node.role != "system"]
    log.start_turn()
    log.compact(talk[0], talk[-1], "The host's words")
    log.end_turn()
    log.write()


def test_an_automatic_compaction_is_undone_only_when_it_is_in_the_way_and_can_be_redone(home):
    log = story(home)
    edit(log, DropRequest(first=1))
    edit(log, PinRequest(text="Use tabs."))
    compact_in_a_turn(log, [1, 2])
    assert [edit(log, UndoRequest()).detail.split()[0] for _ in range(3)] == ["pin", "compaction", "drop"]
    edit(log, RedoRequest())
    edit(log, RedoRequest())
    assert turns_read(log) == [3, 4, 5, 6] and "The host's words" in text(log)


@pytest.mark.parametrize("kind", ["dsh-rewind", "some-other-plugin"])
def test_what_another_plugin_took_away_stays_away(home, kind):
    log = story(home)
    talk = [seq for seq, node in opened(log).log.nodes.items() if node.turn == 2]
    log.user("(withdrawn)", kind, replaces=(talk[0], talk[-1]))
    log.write()
    with pytest.raises(ShearsError, match="no edit to undo"):
        edit(log, UndoRequest())
    edit(log, TrimRequest(first=1, last=4))
    assert "q3" in text(log) and "q2" not in text(log)


@pytest.mark.parametrize(
    ("setting", "states"), [("enabled", ["off", "off"]), ("rewrite_in_context", ["off", "active"])]
)
def test_an_edit_that_the_settings_keep_from_the_model_is_not_called_active(home, setting, states):
    log = story(home)
    edit(log, DropRequest(first=1))
    edit(log, RewriteRequest(message_id=message_of_turn(opened(log).view, 2).id, text="mine"))
    assert [entry.state for entry in history(opened(log, **{setting: False})).entries] == states


def test_switched_off_the_view_has_what_the_host_then_sends(home):
    log = story(home, 3)
    talk = [seq for seq, node in opened(log).log.nodes.items() if node.turn == 2]
    log.user("A flat transcript", "dsh-shears", {"v": 1, "parts": talk}, replaces=(talk[0], talk[-1]))
    log.write()
    assert [item.seq for item in opened(log, enabled=False).view.shown] == log.surface
    assert turns_read(log) == [1, 2, 3]


def test_a_compaction_that_failed_names_no_turn(home):
    log = story(home, 3)
    log.event("compaction/start", {"compactionId": "failed", "turn": None})
    log.event("compaction/end", {"compactionId": "failed", "turn": None, "error": "The model refused."})
    log.write()
    (row,) = history(opened(log)).entries
    assert (row.state, row.first_turn, str(row.subject)) == ("never-applied", None, "this session")
    assert row.error == "The model refused."
