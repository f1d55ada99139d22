"""A session that was handed off follows the later edits of the old one, however they get there."""

import pytest
from support.logs import LogBuilder
from support.offline import add_turns, copied, edit, exported, imported, opened, story, text, trim_keeping_output
from support.secrets import KEY

from dsh_shears.edits.drop import DropRequest
from dsh_shears.edits.pin import PinRequest
from dsh_shears.edits.replace import ReplaceRequest
from dsh_shears.edits.tools import ToolsRequest
from dsh_shears.edits.trim import TrimRequest
from dsh_shears.edits.undo import UndoRequest
from dsh_shears.reports.recall import Arguments, recall
from dsh_shears.reports.tools import tools
from dsh_shears.server.handoff import _hand_on_edits
from dsh_shears.session.titles import listings

HIDE = ReplaceRequest(old=KEY, new="[KEY]")


@pytest.fixture
def old(tmp_path):
    return story(tmp_path / "a")


def handed_off(old):
    """Its text and title have the key, and it has recalled turn 2."""
    (session := opened(old)).workspace.require_editable()
    _hand_on_edits(session, "new", KEY)
    new = LogBuilder(old.home, "new")
    new.title(f"About {KEY}")
    new.turn(f"The key is {KEY}")
    new.write()
    session, asked = opened(new), {"turn": 2, "session": old.id}
    new.turn("Look it up", tools=[("shears_recall", asked, recall(session.workspace, session, Arguments(**asked)))])
    new.write()
    assert "a2." in text(new)
    return new


def test_edits_that_are_older_than_the_hand_off_and_imported_after_it_reach_it(old, tmp_path):
    other = copied(old, tmp_path / "b")
    edit(other, DropRequest(first=2))
    new = handed_off(old)
    imported(old, exported(other))
    assert "a2." not in text(new)
    edit(other, HIDE)
    imported(old, exported(other))
    assert "The key is [KEY]" in text(new)


def test_an_undo_of_the_hand_off_brings_nothing_back(old):
    new = handed_off(old)
    edit(old, DropRequest(first=2))
    edit(new, UndoRequest(id=next(iter(opened(new).now.edits))))
    assert "a2." not in text(new)
    edit(old, HIDE)
    assert "The key is [KEY]" in text(new)


def test_an_edit_that_recall_does_not_see_withdraws_nothing(old):
    new = handed_off(old)
    for request in TrimRequest(first=1, last=3), PinRequest(text="Use tabs."), UndoRequest(), UndoRequest():
        edit(old, request)
        assert "a2." in text(new)


def test_a_digest_that_an_import_makes_again_quotes_no_withdrawn_result(old, tmp_path):
    new = handed_off(old)
    add_turns(new, 4)
    edit(old, DropRequest(first=2))
    other = copied(new, tmp_path / "b")
    trim_keeping_output(new, range(2, 5))
    edit(other, DropRequest(first=3))
    assert "remade" in imported(new, exported(other)).warnings and "a2." not in text(new)


def test_its_title_is_listed_with_the_stand_in_before_it_is_opened_again(old):
    handed_off(old)
    edit(old, HIDE)
    assert "About [KEY]" in [each.title for each in listings(opened(old).workspace)]


def test_a_pattern_that_hid_tools_from_the_start_is_listed_and_one_of_them_can_be_shown(old):
    old.request(tools=[{"name": "mcp__gh__a", "description": "x"}])
    add_turns(old, 1)
    edit(old, ToolsRequest(hide=["mcp__gh__*"]))
    new = handed_off(old)
    assert [(row.name, row.server) for row in tools(opened(new)) if row.hidden] == [("mcp__gh__*", "gh")]
    edit(new, ToolsRequest(show=["mcp__gh__a"]))
    assert opened(new).view.hidden_among(["mcp__gh__a", "mcp__gh__b"]) == ["mcp__gh__b"]
