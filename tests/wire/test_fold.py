"""The cut that the model asks for, and the output that no cut takes."""

import pytest
from support.retrying import ended
from support.wire import turns_in
from wire.hosts import with_settings

from dsh_shears.demo.loopback import Call, Reply


def offered(request):
    return "shears_fold" in [tool["name"] for tool in request.body["tools"]]


def folding(first, last=None, note="what I learnt"):
    return Reply(calls=[Call("shears_fold", {"from": first, "note": note} | ({"to": last} if last else {}))])


def fold(chat, *arguments, **options):
    """The tool's result, as the model then reads it."""
    chat.model.queue(folding(*arguments, **options))
    (result,) = chat.ask().results
    return result | {"text": result["content"][0]["text"]}


@pytest.fixture
def piloted(chat):
    assert not offered(chat.fill(5, lines=200).last)
    chat.post("autopilot/set", enabled=True)
    return chat


def test_the_model_folds_finished_turns_and_the_user_can_undo_that(piloted):
    chat = piloted
    chat.post("pins/put", text="a pin")
    before = chat.ask()
    said = [message for message in before.messages if message["role"] != "system"]  # the host folds in its tool update
    assert offered(before)
    assert "turns 2-3" in fold(chat, "QUESTION-2", "answer-3")["text"].replace("–", "-")
    assert turns_in(chat.last, "answer") == [1, 4, 5] and "file-2 line" not in chat.last.text
    assert chat.last.text.index("what I learnt") < chat.last.text.index("question-4")
    assert "file-2 line 9:" in chat.recall(turn=2)["text"]

    entry = chat.get("history")["entries"][0]
    assert (entry["kind"], entry["by"], entry["state"]) == ("summarize", "model", "active")
    chat.post("undo", id=entry["id"])
    assert chat.ask().messages[: len(said)] == said
    assert fold(chat, "question-2")["is_error"] and turns_in(chat.last, "answer") == [1, 2, 3, 4, 5]
    chat.post("autopilot/set", enabled=False)
    assert not offered(chat.ask())


def test_the_size_of_the_next_request_counts_the_tool(chat):
    def size():
        return chat.post("drop", first=1, dry=True)["tokens_before"]

    chat.fill(2)
    without = size()
    chat.post("autopilot/set", enabled=True)
    assert 150 < size() - without < 400
    chat.post("autopilot/set", enabled=False)
    assert size() == without


def test_a_fold_that_is_unclear_or_saves_nothing_is_refused(piloted):
    piloted.post("drop", first=4)
    for arguments, cause in [
        (("nowhere",), "Nothing that may be folded"),
        (("question-4",), "Nothing that may be folded"),
        (("question-3", "question-1"), "Nothing that may be folded"),
        (("question-",), "in 4 turns"),
        (("question-1", "question-1", "long " * 1900), "miss the cache"),
        (("question-1", None, " "), "Invalid arguments"),
        (("question-1", "question-1", "long " * 9000), "nothing was changed"),
    ]:
        result = fold(piloted, *arguments)
        assert result["is_error"] and cause in result["text"], arguments
    assert piloted.history() == [("drop", "active")]


def test_in_a_long_turn_it_folds_steps_but_not_the_task_or_the_work_in_hand(chat, model):
    chat.post("autopilot/set", enabled=True, threshold="200k", target="5k")
    model.queue(*(Reply(calls=[chat.read(f"part-{n}", 300)]) for n in range(1, 6)), folding("part-2.txt"))
    request = chat.ask("the task")
    assert "the task" in request.text and not request.results[0].get("is_error")
    assert [n for n in range(1, 6) if f"part-{n} line 1:" in request.text] == [1, 5]
    chat.post("retry")
    assert "what I learnt" not in ended(chat).text and "part-1 line" not in chat.last.text


@pytest.mark.parametrize("taking", ["retry", "drop 6", "shears omit --from 6"])
def test_a_note_goes_with_the_turn_that_wrote_it(piloted, taking):
    fold(piloted, "question-2", "question-3", note="the wrong plan")
    if taking != "retry":
        piloted.ask()
    assert "is undone too" in piloted.command(f"/{taking}")["text"]
    request = ended(piloted) if taking == "retry" else piloted.ask()
    assert "the wrong plan" not in request.text and turns_in(request, "answer") == [1, 2, 3, 4, 5]
    assert ("summarize", "undone") in piloted.history()


@pytest.mark.parametrize("back", ["/attempts 5", "/undo"])
def test_a_note_reaches_no_fork_from_before_it_and_no_other_attempt(piloted, back):
    piloted.model.queue(folding("question-2", "question-3", note="the wrong plan"))
    piloted.post("retry")
    assert "the wrong plan" in ended(piloted).text and "the wrong plan" in piloted.fork(6).ask().text
    assert "the wrong plan" not in piloted.fork(4).ask().text
    piloted.command(back)
    assert "the wrong plan" not in piloted.ask().text and turns_in(piloted.last, "answer") == [1, 2, 3, 4, 5]


def test_a_dropped_turns_note_cannot_be_redone_and_an_omitted_note_stops_no_drop(piloted):
    fold(piloted, "question-2", "question-3")
    piloted.post("drop", first=6)
    assert piloted.try_post("redo").json["error"]["code"] == "changed"
    piloted.post("undo")
    piloted.post("redo", id=piloted.get("history")["entries"][-1]["id"])
    piloted.ask()
    piloted.post("omit", first=2, last=3)
    piloted.post("drop", first=6)
    assert "what I learnt" not in piloted.ask().text


def test_a_fold_copies_no_opening_from_outside_its_range(chat):
    card = "Let us role-play. " + "You are the ferryman, who hums at dusk. " * 8
    chat.turn("I am Mara, and I fear deep water.", steps=0).turn(card, lines=400).fill(2, lines=400)
    chat.post("autopilot/set", enabled=True)
    fold(chat, "You are the ferryman", "question-3")
    chat.post("drop", first=1)
    assert "fear deep water" not in chat.ask().text and chat.last.text.count(card.strip()) == 1


def test_in_work_a_pasted_log_is_no_card(chat):
    chat.turn("Please fix the login bug in auth.py", steps=2).turn("Traceback line\n" * 40, lines=400).fill(
        2, lines=400
    )
    chat.post("autopilot/set", enabled=True)
    assert not fold(chat, "fix the login bug in", "question-3").get("is_error")
    assert "auth.py" in chat.last.text and "Traceback" not in chat.last.text


def test_a_fold_keeps_the_opening_and_holds_no_pin(piloted):
    pin = piloted.post("pins/put", text="The butler is the thief.")
    fold(piloted, "question-1", "question-3", note="Three files were read. The butler is the thief.")
    piloted.post("pins/delete", id=pin["id"])
    text = piloted.ask().text
    before_the_rest = text[: text.index("question-4")]
    assert "question-1." in before_the_rest and "Three files" in before_the_rest and "butler" not in before_the_rest


def test_a_replacement_is_not_applied_twice_to_the_note_and_a_bare_undo_passes_over_it(piloted):
    piloted.post("replace", old="file-1", new="old-file-1")
    fold(piloted, "question-1", "question-3", note="I read old-file-1.")
    assert piloted.last.text.count("I read old-file-1.") == 2 and "old-old" not in piloted.last.text
    piloted.post("undo")
    assert piloted.history() == [("summarize", "active"), ("replace", "undone")]


def test_listed_output_outlasts_every_cut_that_chooses_for_itself(piloted):
    def whole():
        return [turn for turn in range(1, 6) if f"file-{turn} line 199:" in piloted.ask().text]

    with with_settings(piloted.host, keepOutput="mcp__docs__*， FILE-2.txt"):
        fold(piloted, "question-1", "question-3")
        piloted.post("shrink")
        piloted.post("trim/run", keep="0")
        assert whole() == [2] and "question-2" in piloted.last.text
        (result,) = [each for each in piloted.get("turn", turn=2)["messages"] if each["role"] == "tool"]
        piloted.post("shrink", seqs=[result["seq"]])
        assert whole() == []
