"""Reviewed compaction through its routes: previews, notes, failures and Apply."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.wire import Chat, starts_with
from wire.hosts import SMALL_WINDOW

from dsh_shears.demo.loopback import Call, Gate, Reply

SHELL = "pwsh" if sys.platform == "win32" else "bash"
FIRST_TWO = {"t1": "summarize", "t2": "summarize"}
NOTE = {"key": "t1", "kind": "decision", "text": "决定：use SQLite {{raw}}"}


@pytest.fixture(scope="module")
def shared_options():
    return SMALL_WINDOW


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model).turn("Never push to main.", lines=100).fill(4, lines=100)


def test_a_preview_changes_nothing_and_apply_sends_exactly_its_text(chat, model):
    before, log = chat.last, chat.log_bytes()
    chat.rewrite(2, "my version")
    model.queue('They read files. The user said "always deploy on Fridays".', kind="summary")
    preview = chat.preview(FIRST_TWO | {"t4": "omit"}, notes=[NOTE], instruction="Keep it short")["preview"]
    (call,) = model.seen("summary")
    assert "tools" not in call.body and "my version" in call.text and "Keep it short" in call.text
    assert not any(word in call.text for word in ("thought-1", "answer-2", "SQLite", "question-3"))
    assert chat.log_bytes() == log and (preview["calls"], preview["usage_complete"]) == (1, True)
    loss = preview["ranges"][0]["loss"]
    assert "Never push to main." in [finding["text"] for finding in loss["missing"]]
    assert all("Fridays" in finding["text"] for finding in loss["invented"]) and loss["invented"]

    keep = {"key": "r0", "kind": "fact", "text": "Never push to main."}
    revised = chat.post("preview/revise", previewId=preview["id"], texts={"r0": "They read files."}, notes=[keep])
    assert "Never push to main." not in [finding["text"] for finding in revised["ranges"][0]["loss"]["missing"]]
    assert chat.refused("preview/apply", previewId=preview["id"])["details"] == {"reason": "replaced"}
    outcome = chat.post("preview/apply", previewId=revised["id"])
    assert (outcome["state"], outcome["landed"], len(model.seen("summary"))) == ("active", 2, 1)
    assert outcome["tokens_after"] == revised["outcome"]["tokens_after"] == chat.get("state")["tokens"]
    assert chat.refused("preview/apply", previewId=revised["id"])["code"] == "preview-ended"

    request = chat.ask()
    blocks = [block["text"] for block in request.messages[0]["content"]]
    at = blocks.index("They read files.")
    assert blocks[at + 1].endswith("\n" + NOTE["text"]) and chat.id in blocks[at + 1]
    assert [turn for turn in range(1, 6) if f"file-{turn} line 5" in request.text] == [3, 5]
    entry = chat.get("history")["entries"][0]
    assert (entry["by"], entry["route"]) == ("panel", "deepseek-official/deepseek-flash")
    chat.post("undo")
    chat.post("undo")
    assert starts_with(chat.ask(), before)


def test_notes_are_carried_by_later_summaries_and_digests_but_imitations_are_not(chat, model):
    chat.post("preview/apply", previewId=chat.preview({"t1": "summarize"}, notes=[NOTE])["preview"]["id"])
    block = next(b["text"] for b in chat.ask().messages[0]["content"] if NOTE["text"] in b["text"])
    chat.turn(block.replace("SQLite", "FORGED"), lines=100).turn()
    groups = [group["key"] for group in chat.get("overview")["groups"] if not group["protected"]]
    preview = chat.preview(dict.fromkeys(groups, "summarize"))["preview"]
    assert [note["text"] for note in preview["ranges"][0]["notes"]] == [NOTE["text"]]
    assert "SQLite" not in model.seen("summary")[-1].text
    chat.post("preview/apply", previewId=preview["id"])
    chat.fill(3, lines=100).post("trim/run", keep="0")
    assert [b["text"] for b in chat.ask().messages[0]["content"] if "SQLite" in b["text"]] == [block]
    chat.post("omit", first=1, last=chat.turns - 1)
    assert "SQLite" not in chat.ask().text


@pytest.mark.parametrize("redos", [0, 1, 2])
def test_a_digest_has_the_notes_and_answers_beneath_the_hosts_summary_however_often_that_was_redone(chat, redos):
    chat.post("preview/apply", previewId=chat.preview({"t1": "digest"}, notes=[NOTE])["preview"]["id"])
    assert chat.command("/compact")["kind"] == "success"
    for _ in range(redos):
        chat.post("undo")
        chat.turn().post("redo")
    assert "SQLite" not in chat.ask().text
    chat.fill(4, lines=100).post("trim/run", keep="0")
    text = chat.ask().text
    assert text.count(NOTE["text"]) == 1 and "answer-2" in text


@pytest.mark.parametrize("choice", ["keep", "omit"])
def test_tool_output_can_bypass_the_summary(chat, model, choice):
    chat.rewrite(1, "A long answer. " * 600)
    chat.post("preview/apply", previewId=chat.preview(FIRST_TWO, toolOutput=choice)["preview"]["id"])
    assert "file-1 line 50" not in model.seen("summary")[0].text
    assert ("file-1 line 50" in chat.ask().text) == (choice == "keep")
    assert ("value_of_50" in chat.recall(query="file-1 line 50")["text"]) == (choice == "keep")


def test_a_digest_without_tool_output_quotes_none_from_beneath_an_earlier_trim(chat, model):
    model.queue(
        Reply(calls=[Call(SHELL, {"command": "echo Error: value_of_$((6 * 7)); exit 1", "description": "Fail"})])
    )
    chat.ask()
    chat.turn().post("trim/run", keep="0")
    choices = {group["key"]: "digest" for group in chat.turn().get("overview")["groups"] if not group["protected"]}
    texts = {
        how: chat.preview(choices, toolOutput=how)["preview"]["ranges"][0]["text"] for how in ("summarize", "omit")
    }
    assert "value_of_42" in texts["summarize"] and "value_of_42" not in texts["omit"]


def test_a_bad_summary_changes_nothing_and_the_digest_needs_no_call(chat, model):
    log = chat.log_bytes()
    for reply, code in [
        (Reply(reasoning="Only thinking."), "summary-empty"),
        (Reply("Half", stop="max_tokens"), "summary-cut-off"),
        (Reply("word " * 6_000), "summary-larger"),
        (Reply("No.", status=400), "summary-failed"),
    ]:
        model.reset()
        model.queue(reply, kind="summary")
        assert chat.preview(FIRST_TWO)["error"]["code"] == code
        assert chat.log_bytes() == log and chat.history() == []
        preview = chat.preview(dict.fromkeys(FIRST_TWO, "digest"))["preview"]
        assert (preview["calls"], preview["usage"], len(model.seen("summary"))) == (0, None, 1)


def test_every_range_is_checked_before_the_first_call(chat, model):
    chat.turn(steps=0).turn()
    choices = {"t1": "summarize", "t6": "summarize"}
    for notes, code in (
        ([NOTE | {"key": "t6", "text": "x" * 2_001}], "note-too-large"),
        ([NOTE | {"key": "t1", "text": f"note {n}"} for n in range(33)], "too-many-notes"),
        ([NOTE | {"key": "t6", "text": "longer than the turn " * 20}], "notes-exceed-range"),
    ):
        assert chat.preview(choices, notes=notes)["error"]["code"] == code
    assert chat.preview(choices | {"t7": "summarize"})["error"]["code"] == "protected"
    assert not model.seen("summary")


def test_a_range_too_large_for_one_call_is_split_and_quoted_first(chat, model):
    for turn in range(1, 5):
        chat.rewrite(turn, "1,2;" * 4_300)
    choices = {f"t{turn}": "summarize" for turn in range(1, 5)}
    quote = chat.post("preview/quote", choices=[{"key": key, "action": "summarize"} for key in choices])
    assert (quote["ranges"], quote["split"]) == (1, 1) and not model.seen("summary")
    model.queue(Reply("Part one.", usage=None), kind="summary")
    preview = chat.preview(choices)["preview"]
    assert preview["calls"] == quote["calls"] == len(model.seen("summary")) > 1
    assert not preview["usage_complete"]


def test_steps_can_be_chosen_one_by_one(chat):
    chat.turn(steps=3, lines=50).turn()
    steps = chat.get("steps", turn=6)
    assert [step["step"] for step in steps] == [1, 2, 3, 4]
    chat.post("preview/apply", previewId=chat.preview({steps[1]["key"]: "omit"})["preview"]["id"])
    text = chat.ask().text
    assert "file-6-1 line" not in text and "file-6 line" in text and "file-6-2 line" in text


def test_a_preview_holds_while_its_own_range_is_unchanged(chat):
    name = chat.preview(FIRST_TWO)["preview"]["id"]
    chat.ask()
    chat.post("drop", first=3)
    chat.post("omit", first=4)
    chat.post("pins/put", text="A pin.")
    for change in (lambda: chat.post("drop", first=2), lambda: chat.rewrite(1, "Mine."), lambda: chat.post("shrink")):
        assert chat.get("preview/status", previewId=name) == {"alive": True, "reason": None}
        change()
        assert chat.refused("preview/apply", previewId=name)["details"]["reason"] == "changed"
        chat.post("undo")
    assert chat.post("preview/apply", previewId=name)["state"] == "active"
    assert "file-1 line 5" not in chat.ask().text and chat.get("preview/get") == {"preview": None}


def test_a_paid_summary_serves_again_until_it_is_discarded(chat, model):
    model.queue("The first.", "The second.", "The third.", kind="summary")
    chat.preview(FIRST_TWO)
    chat.preview({"t4": "summarize"})
    again = chat.preview(FIRST_TWO | {"t4": "summarize"})["preview"]
    assert ["The first." in each["text"] for each in again["ranges"]] == [True, False]
    assert len(model.seen("summary")) == 2
    chat.post("preview/discard", previewId=again["id"])
    assert "The third." in chat.preview(FIRST_TWO)["preview"]["ranges"][0]["text"]


def test_the_parts_of_a_split_range_that_were_paid_for_are_not_asked_again(chat, model):
    for turn in range(1, 4):
        chat.rewrite(turn, "1,2;" * 5_000)
    choices = {f"t{turn}": "summarize" for turn in range(1, 4)}
    model.queue("Part one.", Reply("No.", status=400), "Part two.", kind="summary")
    assert chat.preview(choices)["error"]["code"] == "summary-failed"
    text = chat.preview(choices)["preview"]["ranges"][0]["text"]
    assert "Part one." in text and "Part two." in text and len(model.seen("summary")) == 3


def test_what_cannot_shrink_is_refused_before_any_call(chat, model):
    chat.turn(steps=0).turn()
    assert chat.preview({"t6": "summarize"})["error"]["code"] == "not-smaller"
    assert chat.preview(FIRST_TWO, toolOutput="keep")["error"]["code"] == "not-smaller"
    assert chat.preview({"t1": "omit"}, notes=[NOTE])["error"]["code"] == "invalid-note"
    assert not model.seen("summary")


def test_a_change_cancels_the_call_in_flight_and_a_late_reply_revives_nothing(chat, model):
    held = Reply("The start of a summary", gate=Gate())
    model.queue(held, kind="summary")
    choices = [{"key": "t1", "action": "summarize"}]
    with ThreadPoolExecutor() as pool:
        creating = pool.submit(chat.try_post, "preview/create", choices=choices)
        held.gate.wait()
        chat.post("drop", first=1)
        lines = [json.loads(line) for line in creating.result().body.splitlines()]
    held.gate.release()
    assert lines[0]["progress"]["calls"] == 1 and lines[-1]["error"]["details"]["reason"] == "changed"
    assert chat.history() == [("drop", "active")] and "question-2" in chat.ask().text
