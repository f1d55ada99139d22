"""Omit, trim and shrink, and their undo, on the real host."""

import json
from pathlib import Path

import zstandard
from support.hosts import png
from support.model import OVERFLOW
from support.wire import starts_with

from dsh_shears.demo.loopback import Gate, Reply


def tools(request):
    return [tool["name"] for tool in request.body["tools"]]


def test_omit_leaves_one_line_and_undo_gives_back_the_exact_messages(chat):
    chat.turn().turn(images=[png()]).fill(5, lines=200)
    before = chat.last
    outcome = chat.post("omit", first=1, last=6)
    assert (outcome["state"], outcome["landed"], [*outcome["warnings"]]) == ("active", 1, ["only-read"])
    request = chat.ask("later")
    assert [turn for turn in range(1, 8) if f"question-{turn}" in request.text] == [7]
    assert request.text.count("left out") == 1 and "[…]" not in request.text
    assert tools(request) == tools(before)

    chat.post("undo")
    request = chat.ask()
    assert starts_with(request, before) and "later" in request.text


def test_a_part_of_restored_history_can_be_edited_and_restored_again(chat):
    before = chat.fill(8, lines=3).last
    chat.post("omit", first=2, last=7)
    chat.post("undo")
    chat.post("omit", first=4)
    chat.post("drop", first=5)
    chat.rewrite(3, "my version")
    text = chat.ask().text
    assert [turn for turn in range(1, 9) if f"answer-{turn}" in text] == [1, 2, 6, 7, 8] and "my version" in text
    chat.post("omit", first=3, last=6)
    assert "my version" not in chat.ask().text
    for _ in range(4):
        chat.post("undo")
    assert starts_with(chat.ask(), before)


def test_the_latest_turn_is_protected_also_after_two_checkpoints(chat):
    chat.fill(6, lines=400)
    assert chat.refused("omit", first=5, last=6)["code"] == "protected"
    chat.post("trim/run", mode="normal")
    chat.post("trim/run", keep="0")
    assert chat.refused("omit", first=6)["code"] == "protected"
    text = chat.ask().text
    assert "file-6 line 399" in text and "file-5 line 399" not in text
    assert text.count("question-1.") == 1


def test_a_checkpoint_under_a_later_one_names_it_when_undone(chat):
    chat.fill(4)
    first = chat.post("omit", first=2)["id"]
    assert chat.refused("omit", first=2)["details"]["checkpoint"] == first
    second = chat.post("omit", first=1, last=3)["id"]
    assert chat.history() == [("omit", "active"), ("omit", "superseded")]
    assert chat.refused("undo", id=first)["details"]["checkpoint"] == second


def test_trim_keeps_the_tail_word_for_word_and_calls_no_model(chat, model):
    chat.turn("Always answer in French.", lines=300).fill(9, lines=300)
    chat.post("drop", first=2)
    chat.rewrite(3, "my version")
    before = chat.ask()
    status = chat.get("trim/status")
    log = chat.log_bytes()
    assert chat.post("trim/run", mode="normal", dry=True) == status["modes"]["normal"] and chat.log_bytes() == log

    outcome = chat.post("trim/run", mode="normal")
    assert outcome["tokens_after"] == status["modes"]["normal"]["tokens_after"] == chat.get("state")["tokens"]
    assert outcome["cache"]["cold_tokens"] > 0 and outcome["cache"]["payback_requests"] >= 1
    request = chat.ask()
    assert request.messages[-14:-2] == before.messages[-12:]
    assert "Always answer in French." in request.text and "my version" in request.text
    for gone in ("question-2", "answer-3", "thought-1\n", "file-1 line 250"):
        assert gone not in request.text
    assert not model.seen("summary") and chat.get("trim/status")["undo"] == outcome["id"]

    chat.post("undo")
    request = chat.ask()
    assert starts_with(request, before) and tools(request) == tools(before)


def test_chosen_turns_can_be_digested_from_the_cli(chat, shears):
    chat.fill(5, lines=200)
    assert shears.json("trim", chat.id, "--from", 2, "--to", 3)["detail"] == "turns 2-3"
    text = chat.ask().text
    assert [turn for turn in range(1, 6) if f"file-{turn} line 150" in text] == [1, 4, 5] and "question-3" in text
    shears("undo", chat.id)
    shears("trim", chat.id, "--from", 2, "--to", 2)
    text = chat.ask().text
    assert [turn for turn in range(1, 6) if f"file-{turn} line 150" in text] == [1, 3, 4, 5]
    shears("undo", chat.id)
    shears("redo", chat.id)
    assert "file-2 line 150" not in chat.ask().text


def test_a_deep_trim_packs_the_originals(chat):
    chat.fill(6, lines=300)
    pack = json.loads(zstandard.decompress(Path(chat.post("trim/run", mode="deep")["saved_to"]).read_bytes()))
    events = chat.host.events(chat.id)
    assert "file-1 line 299" in json.dumps(pack)
    assert all(event["data"] == events[event["seq"]]["data"] for event in pack["events"])


def test_one_long_turn_is_cut_between_its_steps(chat):
    before = chat.turn(steps=12, lines=300).last
    chat.post("trim/run", mode="deep")
    request = chat.ask()
    assert request.messages[0]["content"][0]["text"] == "question-1."
    assert "file-1-11 line 299" in request.text and "file-1-3 line 250" not in request.text
    chat.post("undo")
    assert starts_with(chat.ask(), before)


def test_a_trim_that_frees_nothing_writes_nothing(chat):
    log = chat.fill(3, steps=0).log_bytes()
    assert chat.refused("trim/run", mode="deep")["code"] == "nothing-to-do"
    assert chat.refused("trim/run", keep="0")["code"] == "not-smaller"
    assert chat.log_bytes() == log and chat.history() == []


def test_shrink_stubs_old_output_in_the_next_turn_and_undo_is_exact(chat, model):
    chat.fill(2, lines=100)
    model.queue(Reply(calls=[chat.read("gone", 1)]))
    (chat.host.workspace / "gone.txt").unlink()
    chat.ask()
    before = chat.turn(lines=100).last
    seq = chat.host.events(chat.id, "tool/result")[0]["seq"]
    assert chat.post("shrink")["state"] == "pending"
    request = chat.ask()
    assert "file-1 line 50" not in request.text and f"seq {seq}" in request.text and "file-4 line 50" in request.text
    changed = [old for old, new in zip(before.messages, request.messages, strict=False) if old != new]
    assert [message["content"][0]["type"] for message in changed] == ["tool_result"] * 2
    assert chat.history() == [("shrink", "active")]
    chat.post("undo")
    assert starts_with(chat.ask(), before)
    assert chat.history() == [("shrink", "undone")]


def test_fit_lands_just_under_its_target_with_the_least_loss(chat):
    for turn in range(12):
        chat.turn(answer=f"answer-{turn}. " + "Some words about it. " * 80, lines=200 if turn < 11 else 5)
    for target, kind in (40_000, "shrink"), (13_000, "trim"):
        outcome = chat.post("trim/run", fit=str(target))
        assert outcome["kind"] == kind and 0.88 * target < outcome["tokens_after"] <= target
        assert "file-1 line 150" not in chat.ask().text
        chat.post("undo")


def test_the_hosts_compaction_can_be_undone_without_doubling_its_snapshots(chat):
    before = chat.fill(4, lines=100).last
    chat.command("/compact")
    assert "question-1" not in chat.ask("later").text
    entry = chat.get("history")["entries"][0]
    assert (entry["kind"], entry["by"], entry["route"]) == ("compaction", "host", "deepseek-official/deepseek-flash")
    assert entry["usage"]["outputTokens"] > 0
    assert "A summary of" in chat.get("history/entry", id=entry["id"])["text"]
    originals = chat.get("history/originals", id=entry["id"])
    assert "file-2 line 99" in json.dumps(originals) and "thought" not in json.dumps(originals)

    chat.post("undo")
    request = chat.ask()
    snapshot = before.messages[0]["content"][-1]["text"]
    assert starts_with(request, before) and "later" in request.text and request.text.count(snapshot) == 1
    assert chat.history() == [("compaction", "undone")]


def test_a_pending_omit_holds_through_a_manual_compaction(chat, model, shears):
    chat.fill(4)
    shears("omit", chat.id, "--from", 2)
    assert chat.command("/compact")["kind"] == "success"
    assert "question-2" not in model.seen("summary")[0].text
    assert chat.history() == [("compaction", "active"), ("omit", "superseded")]
    chat.post("undo")
    text = chat.ask().text
    assert "question-1" in text and "question-2" not in text


def test_a_fork_from_before_a_checkpoints_events_still_gets_it(chat):
    chat.fill(6, lines=300)
    chat.post("omit", first=2, last=4)
    text = chat.fork(3).ask().text
    assert "question-1" in text and "question-2" not in text and "question-3" not in text
    chat.post("undo")
    chat.post("trim/run", mode="deep")
    text = chat.fork(2).ask().text
    assert "file-2 line 299" in text and "question-3" not in text  # the digest knows turns that the fork never had


def test_an_aborted_turn_can_be_edited_and_then_compacted(chat, model):
    chat.fill(2, lines=100)
    held = Reply("Half an ans", gate=Gate())
    model.queue(held)
    chat.host.send(chat.id, "never mind")
    held.gate.wait()
    chat.host.cancel(chat.id)
    assert chat.host.wait(chat.id).kind == "aborted"
    chat.turns = 3
    chat.turn()
    chat.post("omit", first=3)
    assert chat.command("/compact")["kind"] == "success"
    assert "never mind" not in chat.ask().text + model.seen("summary")[0].text


def test_a_session_over_the_window_is_rescued_with_no_model(chat, model):
    chat.fill(4, steps=7, lines=100)  # each result is too small for the host's pruner
    model.script = lambda request: OVERFLOW if len(request.text) > 60_000 else None
    assert chat.host.prompt(chat.id, "too much").kind == "error"
    calls = len(model.seen("summary"))
    chat.post("trim/run", mode="deep")
    assert "question-1." in chat.ask().text and len(model.seen("summary")) == calls
