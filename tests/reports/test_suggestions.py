"""A suggested drop loses nothing that the session still needs."""

import pytest
from support.logs import LogBuilder
from support.offline import opened

from dsh_shears.reports.suggestions import suggestions

LONG = "The tide rose and fell again. " * 400
QUESTION = "How should we move the orders table to the new schema?"
READ = ("read", {"file_path": "notes.txt"}, "Some notes.")


@pytest.fixture
def log(home):
    log = LogBuilder(home)
    log.turn("Hello")
    return log


def abort(log, prompt, tool):
    log.turn(prompt, LONG, tools=[tool], reason="aborted")


def drops(log):
    log.write()
    return sorted((each.kind, *each.body["turns"]) for each in suggestions(opened(log)) if each.route == "drop")


def test_an_aborted_turn_whose_prompt_was_sent_again_is_offered_once(log):
    abort(log, QUESTION, READ)
    log.turn(QUESTION)
    assert drops(log) == [("aborted-turn", 2)]


@pytest.mark.parametrize(
    "prompt", ["The export needs a CSV with the columns id, name and total.", "导出要用 CSV，三列。"]
)
def test_an_aborted_turn_with_the_only_copy_of_the_request_is_not_offered(log, prompt):
    abort(log, prompt, READ)
    log.turn("继续")
    assert drops(log) == []


def test_an_aborted_turn_that_changed_a_file_is_not_offered(log):
    abort(log, QUESTION, ("write", {"file_path": "migrate.py", "content": "x = 1\n"}, "Created."))
    log.turn(QUESTION)
    assert drops(log) == []


def test_of_two_complete_answers_the_earlier_is_offered(log):
    log.turn(QUESTION, LONG)
    log.turn(QUESTION, "Another way.")
    assert drops(log) == [("asked-twice", 2)]


def test_the_only_complete_answer_is_not_offered(log):
    log.turn(QUESTION, LONG)
    abort(log, QUESTION, READ)
    log.turn("Thanks.")
    assert drops(log) == [("aborted-turn", 3)]
