"""Which attempt the model reads. The host's part, logging the new prompt and an answer, is written by hand."""

import random
import re
from contextlib import suppress

import pytest
from support.offline import add_turns, edit, fork_at, opened, story, text

from dsh_shears.edits.drop import DropRequest, UndropRequest
from dsh_shears.edits.omit import OmitRequest
from dsh_shears.edits.retry import ChooseRequest, RetryRequest, message_to_send
from dsh_shears.edits.trim import TrimRequest
from dsh_shears.edits.undo import RedoRequest, UndoRequest, status
from dsh_shears.locale.errors import ShearsError
from dsh_shears.view.cache import Cache


def retry(log, answer="", **options):
    """Turn N answers "tryN.", or with `answer=None` fails. Returns the edit's id and the recipe that was sent."""
    name = edit(log, RetryRequest(**options)).id
    session = opened(log)
    sent = message_to_send(session.now, session.edits[name])
    turn = log.start_turn()
    log.user(sent.content[0] if sent.content else session.log.messages([sent.seq])[0].text, id=sent.id)
    if answer is not None:
        log.assistant(f"try{turn}.")
    log.end_turn("error" if answer is None else "completed")
    log.write()
    return name, sent.content


def asked(home, earlier=1):
    """The last turn answers "tryN." too."""
    log = story(home, earlier)
    log.turn("Again?", f"try{earlier + 1}.")
    log.write()
    return log


def read(log):
    return [int(turn) for turn in re.findall(r"try(\d+)\.", text(log))]


def test_undo_redo_and_undrop_switch_between_attempts(home):
    log = asked(home)
    retry(log)
    retry(log)
    steps = [
        (UndoRequest(), [3]),
        (UndoRequest(), [2]),
        (UndropRequest(all=True), [2]),
        (RedoRequest(), [3]),
        (UndropRequest(first=4), [4]),
        (UndropRequest(first=2, last=3), [4]),
        (DropRequest(first=4), []),
        (UndropRequest(first=1, last=4), [4]),
        (DropRequest(first=4), []),
        (ChooseRequest(turn=2), [2]),
        (ChooseRequest(turn=4), [4]),
    ]
    assert read(log) == [4]
    for request, expected in steps:
        edit(log, request)
        assert read(log) == expected, request
        assert text(log).count("Again?") == len(expected)


def test_an_attempt_with_no_answer_gives_way_and_its_prompt_is_tried_next(home):
    log = asked(home)
    name, _ = retry(log, answer=None, text="In other words?")
    session = opened(log)
    assert read(log) == [2] and "other words" not in text(log)
    assert status(session.now, session.edits[name]).state == "never-applied"
    retry(log)
    assert read(log) == [4] and "other words" in text(log)


def test_a_retry_that_was_never_sent_lapses_at_the_next_prompt(home):
    log = asked(home)
    edit(log, RetryRequest())
    assert read(log) == []
    add_turns(log, 1)
    assert read(log) == [2] and "a3." in text(log) and not opened(log).view.attempts


def begin_retry(log):
    """The new attempt is under way."""
    name = edit(log, RetryRequest()).id
    log.start_turn()
    log.user("Again?", id=opened(log).edits[name].prompt)
    log.assistant(calls=[("look", "read", {"file_path": "x.py"})])
    log.result("look", "text")
    log.write()


@pytest.mark.parametrize(("last", "after"), [(4, "undone"), (3, "pending")])
def test_a_waiting_digest_is_void_only_if_it_covers_the_attempt_that_comes_back(home, last, after):
    log = asked(home, 3)
    begin_retry(log)
    name = edit(log, TrimRequest(first=1, last=last)).id
    log.end_turn("aborted")
    log.write()
    session = opened(log)
    assert read(log) == [4] and status(session.now, session.edits[name]).state == after


def test_the_cache_is_judged_by_what_the_failed_attempt_sent(home):
    log = asked(home)
    begin_retry(log)
    log.end_turn("aborted")
    log.write()
    session = opened(log)
    assert Cache(session.view, session.measure, 0).uncached(session.view) == session.measure.tokens(
        session.view.shown[-2:]
    )


def test_an_attempt_that_the_user_omitted_meanwhile_does_not_come_back(home):
    log = asked(home, 3)
    begin_retry(log)
    edit(log, OmitRequest(first=3, last=4))
    log.end_turn("aborted")
    log.write()
    assert read(log) == [] and "a3." not in text(log)


@pytest.mark.parametrize("then", ["stop", "another prompt"])
def test_a_compaction_ahead_of_a_prompt_that_never_came_is_void(home, then):
    log = asked(home, 3)
    edit(log, RetryRequest())
    log.start_turn()
    log.compact(log.surface[1], log.surface[-1])
    if then != "stop":
        log.user("Something else")
        log.assistant("Sure.")
    log.end_turn("aborted" if then == "stop" else "completed")
    log.write()
    assert read(log) == [4] and "Summary" not in text(log)


def test_an_instruction_stays_until_another_takes_its_place(home):
    log = asked(home)
    assert retry(log, instruction=" Shorter ")[1] == ["Again?\n\nShorter"]
    assert retry(log)[1] is None and "Shorter" in text(log)
    assert retry(log, instruction="In French")[1] == ["Again?\n\nIn French"]


def test_a_fork_reads_one_attempt_and_none_from_its_future(home):
    log = asked(home)
    retry(log)
    retry(log)
    assert [read(fork_at(log, turn, f"early-{turn}")) for turn in (2, 3, 4)] == [[2], [3], [4]]
    edit(log, UndoRequest())
    assert [read(fork_at(log, turn, f"late-{turn}")) for turn in (2, 3, 4)] == [[2], [3], [3]]


def test_a_subagent_of_the_new_attempt_does_not_read_the_old_one(home):
    log = asked(home)
    edit(log, RetryRequest())
    child = log.fork("child")
    child.header["origin"] = "subagent"
    child.write()
    assert read(child) == [] and "a1." in text(child)


def test_an_attempt_inside_a_checkpoint_stays_the_chosen_one(home):
    log = asked(home)
    name, _ = retry(log)
    edit(log, ChooseRequest(turn=2))
    add_turns(log, 2)
    digest = edit(log, TrimRequest(first=1, last=2)).id
    for request in ChooseRequest(turn=3), UndropRequest(first=3), UndoRequest(id=name):
        with pytest.raises(ShearsError) as refused:
            edit(log, request)
        assert refused.value.code == "covered"
    edit(log, UndoRequest(id=digest))
    assert "went-on" in edit(log, ChooseRequest(turn=3)).cautions
    with pytest.raises(ShearsError, match="changed"):
        edit(log, RedoRequest(id=digest))


@pytest.mark.parametrize(
    ("request_", "key"),
    [
        (RetryRequest(turn=1), "error.invalid-target.not-latest"),
        (RetryRequest(text=" "), "error.invalid-text.resend"),
        (RetryRequest(instruction="x" * 10**6), "error.text-too-large"),
        (ChooseRequest(turn=2), "error.invalid-target.no-attempt"),
    ],
)
def test_refusals(home, request_, key):
    with pytest.raises(ShearsError) as refused:
        edit(asked(home), request_)
    assert refused.value.key == key


@pytest.mark.parametrize("seed", range(2))
def test_no_sequence_of_edits_shows_two_attempts(home, seed):
    chance, log = random.Random(seed), asked(home, 3)
    for answer in "", None, "":
        retry(log, answer)
    add_turns(log, 2)
    seen = set()
    for step in range(60):
        first, last = sorted(chance.choices(range(1, 9), k=2))
        names = [None, *opened(log).now.edits]
        requests = [
            *(kind(first=first, last=last) for kind in (DropRequest, UndropRequest, TrimRequest)),
            *(kind(id=chance.choice(names)) for kind in (UndoRequest, RedoRequest)),
            ChooseRequest(turn=chance.randint(4, 7)),
            UndoRequest(),
        ]
        with suppress(ShearsError):
            edit(log, chance.choice(requests))
        for each in log, *([fork_at(log, chance.randint(4, 9), f"fork-{step}")] if step % 4 == 0 else []):
            assert len(set(read(each))) <= 1
            seen.update(read(each))
    assert len(seen) > 1


def test_recall_and_a_digest_have_only_the_chosen_attempt(home, shears):
    log = asked(home, 3)
    retry(log)
    add_turns(log, 2)
    for output in shears("recall", log.id, "try4 try5").stdout, shears("digest", log.id).stdout:
        assert "try5." in output and "try4." not in output
