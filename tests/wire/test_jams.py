"""No edit leaves a session that cannot send its next request, or one with nothing left in it."""

import pytest
from support.wire import turns_in

WINDOW = 64_000


@pytest.fixture(scope="module")
def shared_options():
    return {"window": WINDOW}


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


@pytest.mark.parametrize("amounts", [("60", "25"), ("60%", "25"), ("20k", "30k"), ("3k", "1k")])
def test_autopilot_amounts_that_cannot_work_are_refused(chat, amounts):
    talk(chat, 3)
    before = chat.get("autopilot/status")
    assert (
        chat.refused("autopilot/set", enabled=True, threshold=amounts[0], target=amounts[1])["code"] == "invalid-amount"
    )
    assert chat.get("autopilot/status") == before and turns_in(chat.ask()) == [1, 2, 3]


@pytest.mark.parametrize("amount", [{"fit": "25"}, {"fit": "9k"}, {"keep": "1"}])
def test_no_cut_leaves_an_empty_digest(chat, amount):
    talk(chat, 6)
    chat.try_post("trim/run", **amount)
    assert turns_in(chat.ask())[0] == 1
