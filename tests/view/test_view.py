"""The view and the planners, on a stand-in for the host's log."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from dsh_shears.conversation.model import Block, Message, Node, Turn
from dsh_shears.conversation.tokens import message_parts
from dsh_shears.edits.drop import DropRequest, UndropRequest
from dsh_shears.edits.edit import Snapshot
from dsh_shears.edits.history import History
from dsh_shears.edits.omit import OmitRequest
from dsh_shears.edits.pin import PinRequest
from dsh_shears.edits.rewrite import RewriteRequest
from dsh_shears.edits.trim import TrimRequest
from dsh_shears.edits.undo import UndoRequest
from dsh_shears.locale.errors import ShearsError
from dsh_shears.settings import Settings
from dsh_shears.view import content
from dsh_shears.view.layout import Layout
from dsh_shears.view.measure import Measure
from dsh_shears.view.overlay import overlay
from dsh_shears.view.view import View


def transcript(*texts):
    """Prompts and answers in turn."""
    said = [Message(("user", "assistant")[n % 2], [Block("text", text)], f"m{n}") for n, text in enumerate(texts)]
    plain = {"time": 0, "step": 1, "kind": "", "size": 1, "calls": 0, "empty": False, "usage": None}
    nodes = {
        n: Node(n, turn=n // 2 + 1, role=m.role, id=m.id, nature=("prompt", "answer")[n % 2], asked=n - 1, **plain)
        for n, m in enumerate(said)
    }
    turns = {node.turn: Turn(node.turn, 0, 0, "completed") for node in nodes.values()}
    log = SimpleNamespace(
        unanswered={}, nodes=nodes, surface=list(nodes), turns=turns, compactions=[], recalls={}, tools="", window=None
    )
    log.messages, log.exchanges = lambda seqs: [said[seq] for seq in seqs], lambda entries: []
    log.measures = lambda seqs: [message_parts(said[seq]) for seq in seqs]
    log.route, log.picked = None, None
    log.at = lambda seq: log
    return log


class Story:
    def __init__(self, turns=4, **settings):
        self.log = transcript(*(f"{who}{turn}" for turn in range(1, turns + 1) for who in "qa"))
        self.edits, self.plans, self.settings = [], {}, Settings(**settings)

    @property
    def view(self):
        return View(Layout(self.log), History(self.edits, self.plans.__getitem__), self.settings)

    def do(self, request):
        view, name = self.view, f"e{len(self.edits)}"
        change = request.plan(Snapshot(view, Measure(self.log), view.edits.edits))
        self.edits.append(replace(change.edit, id=name, stamp=len(self.edits), at=len(self.log.nodes)))
        self.plans[name] = change.plan
        return self

    @property
    def read(self):
        return [message.text for message in content.messages(self.log, self.view.shown)]


def test_with_no_edit_the_view_is_the_log():
    story = Story(2)
    assert story.read == ["q1", "a1", "q2", "a2"]
    assert not story.view.needs_engine and not overlay(story.view, pins=True).swaps


def test_drops_rewrites_and_pins_compose():
    story = Story(3).do(DropRequest(first=1, last=2)).do(UndropRequest(first=2))
    story.do(RewriteRequest(message_id="m3", text="mine")).do(PinRequest(text="tabs"))
    assert story.read[:-1] == ["q2", "mine", "q3", "a3"] and story.read[-1].endswith("\ntabs")
    swaps = overlay(story.view, pins=True).swaps
    assert (swaps["m0"], swaps["m1"], swaps["m3"][0].content) == ([], [], ["mine"]) and "m2" not in swaps


def test_a_pending_omit_stands_for_its_turns_until_it_is_undone():
    story = Story().do(OmitRequest(first=2, last=3))
    assert story.read == ["q1", "a1", "[The user left out a part of this conversation here.]", "q4", "a4"]
    assert story.view.pending == ["e0"] and story.view.omitted == {2, 3, 4, 5}
    with pytest.raises(ShearsError, match="inside checkpoint e0"):
        story.do(DropRequest(first=2))
    assert story.do(UndoRequest()).read == Story().read


def test_a_digest_is_made_from_the_edited_history():
    story = Story()
    story.log = transcript(
        *(f"The {word} is kept in room {turn}. " * 30 for turn in range(4) for word in ("key", "map"))
    )
    story.do(DropRequest(first=1)).do(RewriteRequest(message_id="m3", text="The map was burnt."))
    digest = story.do(TrimRequest(first=1, last=3)).read[0]
    assert "The map was burnt." in digest and "room 0" not in digest and "map is kept in room 1" not in digest


def test_a_past_view_has_only_the_edits_of_its_moment():
    story = Story().do(DropRequest(first=1))
    view = story.view
    assert [item.turn for item in view.at(5).shown] == [1, 1, 2, 2, 3, 3]
    story.log = transcript(*"qa" * 6)
    assert (view := story.view).at(11) is view


def test_switched_off_nothing_applies():
    story = Story(2).do(DropRequest(first=1))
    story.settings = Settings(enabled=False)
    assert story.read == ["q1", "a1", "q2", "a2"]
