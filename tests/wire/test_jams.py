"""No edit leaves a session that cannot send its next request, or one with nothing left in it."""

import pytest
from support.model import OVERFLOW
from support.retrying import REFUSED, ended
from support.wire import turns_in
from wire.hosts import SMALL_WINDOW, select_model

WINDOW = SMALL_WINDOW["window"]


@pytest.fixture(scope="module")
def shared_options():
    return SMALL_WINDOW


def talk(chat, turns):
    """Turns of about 3,500 tokens, with no tool output that the host could prune."""
    for _ in range(turns):
        chat.turn(answer=f"answer-{chat.turns + 1}. " + "The tide rose and fell again. " * 430, steps=0)


def test_every_way_of_bringing_back_more_than_the_window_holds_is_refused(chat, shears):
    talk(chat, 10)
    drop = chat.post("drop", first=1, last=10)["id"]
    talk(chat, 10)
    for route, body in [("undrop", {"all": True}), ("undrop", {"first": 1, "last": 10}), ("undo", {"id": drop})]:
        assert chat.refused(route, **body)["code"] == chat.refused(route, **body, dry=True)["code"] == "over-window"
    assert chat.command("/undrop")["kind"] == "error" and shears("undrop", chat.id, "--all", check=False).returncode
    assert turns_in(chat.ask()) == [*range(11, 21)]


def test_whatever_may_be_brought_back_can_be_sent(chat):
    """The window must hold the answer as well."""
    talk(chat, 10)
    chat.post("drop", first=1, last=10)
    talk(chat, 9)
    answers = [chat.try_post("undrop", first=turn).status for turn in range(1, 11)]
    assert answers[0] == 200 and answers[-1] == 409 and chat.get("state")["tokens"] > WINDOW * 0.75
    chat.ask()


def test_autopilot_amounts_that_cannot_work_are_refused(chat):
    talk(chat, 3)
    before = chat.get("autopilot/status")
    for threshold, target in ("60", "25"), ("60%", "25"), ("20k", "30k"), ("3k", "1k"):
        assert (
            chat.refused("autopilot/set", enabled=True, threshold=threshold, target=target)["code"] == "invalid-amount"
        )
    assert chat.get("autopilot/status") == before and turns_in(chat.ask()) == [1, 2, 3]


def test_no_cut_leaves_an_empty_digest(chat):
    talk(chat, 6)
    for amount in {"fit": "25"}, {"fit": "9k"}, {"keep": "1"}:
        made = chat.try_post("trim/run", **amount).status == 200
        assert turns_in(chat.ask())[0] == 1, amount
        if made:
            chat.post("undo")


@pytest.mark.parametrize(("smaller", "edited"), [(False, False), (True, False), (True, True)])
def test_a_full_session_goes_on_with_the_answer_that_a_failed_retry_gave_back(chat, model, smaller, edited):
    """The history that is put back needs compacting again. The smaller model cannot even take it to summarize."""
    chat.fill(2, steps=4, lines=150)
    while chat.turn(lines=150).get("state")["tokens"] < 34_000:
        pass
    good = chat.turn(lines=700).turns
    if smaller:
        select_model(chat, "small")
    model.queue(OVERFLOW, REFUSED)
    chat.post("retry")
    assert "A summary of" in ended(chat).text
    if edited:  # which writes the undo to the log at once
        chat.post("tools/switch", hide=["glob"])
    assert f"answer-{good}." in chat.ask().text
    chat.fill(4, steps=3, lines=150)
    assert model.refused == []
