"""What holds after a restart, or in a host without the plugin.

A start is dear, so the stories here share theirs. Each is a generator that is given a new session. It yields what it
waits for, and goes on when every other story has also come to wait or has ended.
"""

import shutil

import pytest
from faults.rig import until
from support.cli import InProcess
from support.hosts import launch, png
from support.model import OVERFLOW, Model
from support.noting import drafts, noting, sheets, talk
from support.retrying import REFUSED, delegate, ended, held, retried, script, warnings
from support.secrets import KEY
from support.tale import ASKS_KEY, HIDDEN, folded_tale, reminders
from support.wire import Chat, hand_off, in_another_home, remove_plugin, starts_with, turns_in
from wire.hosts import let_subagents_finish

from dsh_shears.demo.loopback import Call, Reply

STOPPED, RESTARTED, WITHOUT_PLUGIN = "stopped", "restarted", "without the plugin"
CLOCK = "const now = Date.now; export function apply() { Date.now = () => now() - Number(process.env.BACK ?? 0); }"
STORIES = []


def story(function):
    STORIES.append(function)
    return function


@story
def every_edit_survives_a_restart_and_the_log_opens_without_the_plugin(chat):
    chat.turn("请看图" * 200, images=[png()]).fill(9, lines=200)
    before = chat.last
    chat.post("omit", first=1, last=4)
    yield RESTARTED
    chat.post("undo")
    yield RESTARTED
    assert starts_with(chat.ask(), before)

    chat.post("omit", first=2)
    chat.post("drop", first=3)
    chat.rewrite(4, "my version")
    chat.post("shrink")
    chat.ask()
    yield WITHOUT_PLUGIN
    request = chat.ask()
    assert "question-2" not in request.text and "省略" in request.text  # checkpoints stay
    assert "file-9 line 150" not in request.text
    assert "question-3" in request.text and "answer-4" in request.text and "my version" not in request.text
    assert all(block.get("text", "x") for message in request.messages for block in message["content"])
    assert chat.command("/compact")["kind"] == "success"
    chat.ask()


@story
def a_reminder_outlasts_a_restart_and_leaves_nothing_in_the_log(chat):
    before = folded_tale(chat).ask(ASKS_KEY)
    assert HIDDEN in reminders(before)[0]
    yield RESTARTED
    assert starts_with(chat.ask(), before)
    yield WITHOUT_PLUGIN
    assert HIDDEN not in chat.ask().text


@story
def the_models_own_cut_loads_without_the_plugin(chat):
    chat.fill(4, lines=200).post("autopilot/set", enabled=True)
    chat.model.queue(Reply(calls=[Call("shears_fold", {"from": "question-1", "to": "question-2", "note": "my note"})]))
    chat.ask()
    yield WITHOUT_PLUGIN
    assert turns_in(chat.ask(), "answer") == [3, 4]
    assert chat.last.text.count("my note") == 2  # in the call, and in their place


@story
def notes_wait_through_a_restart_and_their_swap_loads_without_the_plugin(chat):
    drafts(talk(noting(chat), 6), 1)
    chat.post("autopilot/set", enabled=False)  # a later call for notes would run during another story
    yield RESTARTED
    chat.post("trim/run", mode="notes")
    _, holds = sheets(chat)  # the dated lines, and what now holds
    chat.post("autopilot/correct", id=holds["id"], text="holds-mine.")
    chat.ask()
    yield WITHOUT_PLUGIN
    text = chat.ask().text
    assert text.count("noted-1.") == text.count("holds-mine.") == 1
    assert "holds-1." not in text and "answer-2." not in text and "answer-6." in text


@story
def a_retry_reloads_without_the_plugin(chat):
    chat.turn(steps=0, images=[png()])
    retried(chat, instruction="Be brief")
    yield WITHOUT_PLUGIN
    assert turns_in(chat.ask(), "answer") == [1, 2]


@story
def the_answer_that_came_back_from_under_a_compaction_outlasts_the_plugin(chat):
    def sources():
        return [event["data"]["source"]["kind"] for event in chat.host.events(chat.id, "user/message")]

    chat.fill(3, lines=400)
    chat.model.queue(OVERFLOW, REFUSED)
    chat.post("retry")
    ended(chat)
    until(lambda: "dsh-shears" in sources())
    yield WITHOUT_PLUGIN
    assert "answer-3." in chat.ask().text


@story
def a_digest_over_a_redone_compaction_outlasts_the_plugin(chat):
    assert chat.fill(4).command("/compact")["kind"] == "success"
    chat.post("undo")
    chat.turn().post("redo")
    assert "answer-2" not in chat.ask().text
    chat.fill(4, lines=100).post("trim/run", keep="0")
    yield WITHOUT_PLUGIN
    text = chat.ask().text
    assert "answer-2" in text and "file-2 line 3" not in text


@story
def cleaning_up_after_the_old_session_brings_nothing_back_in_the_new_one(chat):
    shears = InProcess(chat.host.home)
    chat.fill(2).turn(f"My key is {KEY}", steps=0)
    new = hand_off(chat, text=f"The key is {KEY}")
    assert "answer-2." in new.recall(turn=2, session=chat.id)["text"]
    shears("drop", chat.id, "--from", 2)
    shears("replace", chat.id, KEY, "[KEY]")
    yield STOPPED
    shutil.rmtree(chat.log_path.parent)
    shears("clean", chat.id)
    yield RESTARTED
    assert "The key is [KEY]" in new.ask().text and "answer-2." not in new.last.text


@story
def a_fork_of_a_deleted_fork_keeps_the_edits_of_both(chat):
    chat.fill(6, steps=0).post("drop", first=2)
    plain, edited = chat.fork(5), chat.fork(5)
    edited.post("drop", first=3)
    forks = plain.fork(4), edited.fork(4)
    yield STOPPED
    for middle in plain, edited:
        shutil.rmtree(middle.log_path.parent)
    yield RESTARTED
    assert [turns_in(fork.ask()) for fork in forks] == [[1, 3, 4], [1, 4]]


@story
def their_omit_drop_and_rewrite_all_hold_beneath_our_digest(chat):
    note, file = {"key": "t5", "kind": "decision", "text": "Use SQLite."}, chat.host.home.parent / "edits.json"
    here, there = InProcess(chat.host.home), in_another_home(chat.fill(9, lines=40), chat.host.home.parent / "there")
    there("omit", chat.id, "--from", 2, "--to", 4)
    there("drop", chat.id, "--from", 7)
    there("rewrite", chat.id, "--turn", 6, "--text", "My own words.")
    preview = chat.preview({f"t{turn}": "digest" for turn in range(3, 8)}, notes=[note])["preview"]
    chat.post("preview/apply", previewId=preview["id"])
    assert turns_in(chat.ask(), "answer") == list(range(1, 10))

    there("export", chat.id, file)
    assert "planned again" in here("import", file).stdout
    for restart in False, True:
        if restart:
            yield RESTARTED
        request = chat.ask()
        assert turns_in(request) == [1, 5, 6, 8, 9] and turns_in(request, "answer") == [1, 5, 8, 9]
        assert not any(f"file-{turn}" in request.text for turn in (2, 3, 4, 7)) and "file-5 line 9" not in request.text
        assert request.text.count("My own words.") == request.text.count(note["text"]) == 1
        assert "pending" not in dict(chat.history()).values() and here.json("import", file)["state"] == "unchanged"


@story
def a_running_subagent_is_named_in_a_fork_after_the_clock_was_set_back(chat):
    chat.turn(steps=0)
    yield STOPPED
    chat.host.env["BACK"] = "3600000"
    yield RESTARTED
    del chat.host.env["BACK"]
    fork, child = chat.fork(1), held()
    script(fork, [delegate("Audit")], {"Audit": [child]})
    fork.ask()
    child.gate.wait()
    assert "Audit" in warnings(fork)["stops-work"]
    let_subagents_finish(fork)


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    """Tells all the stories. Returns the exception of each that failed."""
    failed, home = {}, tmp_path_factory.mktemp("restarts") / "dsh"
    with Model() as model, launch(home, model, lean=True, probes={"clock": CLOCK}, start=False) as host:
        waiting = {each: (each(Chat(host, model)), None) for each in STORIES}

        def go_on(event):
            for each in [each for each, (_, awaited) in waiting.items() if awaited == event]:
                steps, _ = waiting.pop(each)
                model.reset()
                try:
                    waiting[each] = steps, next(steps)
                except StopIteration:
                    pass
                except Exception as error:
                    failed[each] = error

        go_on(None)
        while any(awaited != WITHOUT_PLUGIN for _, awaited in waiting.values()):
            host.stop()
            go_on(STOPPED)
            host.start()
            go_on(RESTARTED)
        remove_plugin(host)
        go_on(WITHOUT_PLUGIN)
        assert not waiting
    return failed


@pytest.mark.parametrize("story", STORIES)
def test_that(story, failures):
    if story in failures:
        raise failures[story]
