"""One index follows a session as it grows and is edited. The edits come from the real command."""

import io
import json
from contextlib import contextmanager
from threading import Event

import pytest
from support.logs import LogBuilder

from dsh_shears.bridge.rpc import Peer
from dsh_shears.dsh.host import DshHost
from dsh_shears.recall.ranking import rank
from dsh_shears.reports import ranked, search
from dsh_shears.reports.recall import passages
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings


@pytest.fixture
def log(home):
    log = LogBuilder(home)
    for animal in ("otter", "heron", "badger", "lynx"):
        log.turn("What did you see?", f"I saw one {animal} by the river. " + "It was quiet. " * 50)
    log.write()
    return log


@pytest.fixture
def session(home, log):
    workspace = Workspace(DshHost(home), Settings())
    yield workspace.open(log.id)
    workspace.close()


def turns(session, query, **options):
    session.refresh()
    return [hit.turn for hit in passages(session, query, limit=1, **options)]


@pytest.mark.parametrize("edit", ["drop --from 2", "omit --from 2", "rewrite --turn 2 --text crane"])
def test_what_an_edit_takes_away_is_not_found_until_it_is_undone(session, shears, edit):
    assert turns(session, "herons") == [2]
    shears(*edit.split(), session.id)
    assert turns(session, "herons") == turns(session, "heron") == []
    assert turns(session, "cranes") == [2] * ("crane" in edit)
    shears("undo", session.id)
    assert (turns(session, "herons"), turns(session, "crane")) == ([2], [])


def test_new_messages_are_found(session, log):
    assert turns(session, "voles") == []
    log.turn("And then?", "A vole.")
    log.write()
    assert turns(session, "voles") == [5]


def test_the_model_searches_only_what_is_folded(session, shears):
    shears("trim", session.id, "--from", 1, "--to", 2)
    assert [turns(session, name, folded_only=True) for name in ("otter", "lynx")] == [[1], []]
    assert [hit["turn"] for hit in shears.json("recall", session.id, "lynx")] == [4]


@pytest.mark.parametrize("moment", [2, 4, 11])
def test_an_edit_during_a_search_is_respected(session, shears, monkeypatch, moment):
    monkeypatch.setattr(ranked, "BATCH_BYTES", 1)
    pauses = []

    @contextmanager
    def unlocked():
        yield
        pauses.append(None)
        if len(pauses) == moment:
            shears("rewrite", session.id, "--turn", 1, "--text", "Nothing.")
            session.refresh()

    assert turns(session, "otter", unlocked=unlocked) == [] and len(pauses) > moment


def test_the_panel_ranks_and_still_finds_what_was_dropped(session, shears):
    shears("drop", session.id, "--from", 1)
    session.refresh()
    assert [(hit.turn, hit.state) for hit in search.best_first(session, "otter", limit=9)] == [(1, "dropped")]
    hits = search.best_first(session, "badgers near rivers", limit=9)
    assert hits[0].turn == 3 and "badger" in hits[0].excerpt
    assert [hit.turn for hit in search.best_first(session, "badger by the river", limit=9)] == [3]


def test_the_engine_answers_other_calls_during_a_search_and_says_that_it_is_working(session, monkeypatch):
    ranking, answered, done, output = Event(), Event(), Event(), io.BytesIO()

    def slow_rank(*args):
        ranking.set()
        assert answered.wait(30)
        return rank(*args)

    def handle(method, _, call):
        return turns(session, "otters", unlocked=call.unlocked) if method == "search" else None

    def calls():
        yield b'{"id": 1, "method": "search"}'
        assert ranking.wait(30)
        yield b'{"id": 2, "method": "request"}'

    monkeypatch.setattr(ranked, "rank", slow_rank)
    Peer(output, handle, after=lambda: (done if answered.is_set() else answered).set()).serve(calls(), ["request"])
    assert done.wait(30)
    sent = [json.loads(line) for line in output.getvalue().splitlines()]
    assert [(each["id"], each["result"]) for each in sent if "id" in each] == [(2, None), (1, [1])]
    assert sent[0]["method"] == "working"
