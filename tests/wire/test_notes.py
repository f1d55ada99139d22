"""Notes that the model writes between turns, and that autopilot swaps in."""

from datetime import datetime
from pathlib import Path

import pytest
from faults.rig import until
from support.noting import FILLER, calls, drafts, entries, noting, sheets, talk, until_cut
from support.wire import hand_off, in_another_home, turns_in

from dsh_shears.demo.loopback import Call, Gate, Reply


@pytest.fixture
def chat(chat):
    return noting(chat)


def states(chat):
    return [entry["state"] for entry in entries(chat, "draft")]


def options(request):
    return {key: value for key, value in request.body.items() if key != "messages" and not key.startswith("dsh_")}


def test_the_call_repeats_the_last_request_through_its_stretch_and_is_counted(chat, shears):
    began = datetime.now().isoformat()
    chat.post("tools/switch", hide=["grep"])
    talk(chat, 2).post("pins/put", text="Always answer in rhyme.")
    chat.post("drop", first=2)
    (draft,) = drafts(talk(chat, 5), 1)
    (call,), last = calls(chat), chat.last
    assert call.messages[:-1] == last.messages[: len(call.messages) - 1] and "«question-1.»" in call.prompt
    assert options(call) == options(last) and "dsh_session_log" not in call.body
    assert turns_in(call) == [1, *range(3, draft["last_turn"] + 1)] and draft["last_turn"] < 7
    assert draft["state"] == "pending" and "noted-1" not in chat.ask().text

    paid = chat.get("timeline")["summaries"]
    assert paid["calls"] == 1 and paid["hit_rate"] >= 0.9
    usage = {row["id"]: row["totals"] for row in shears.json("usage", "--since", began)["dearest"]}
    assert usage[chat.id]["calls"] == 9


def test_the_price_counts_the_calls_that_the_history_so_far_takes(chat):
    chat.post("autopilot/set", enabled=False, threshold="45k")
    price = talk(chat, 23).get("autopilot/notes")["price"]
    chat.post("autopilot/set", enabled=True)
    chat.ask()
    assert price["params"]["calls"] == len(drafts(chat, 3)) == 3


def test_notes_are_swapped_in_as_an_edit_and_only_added_to(chat):
    first = until_cut(chat)
    assert "noted-1." in first.text and "answer-1." not in first.text and first.text.count("holds-") == 1
    assert turns_in(first)[0] == 1 and 2 not in turns_in(first)  # the opening stays
    second = until_cut(chat)
    count = second.text.count("noted-")
    assert count > first.text.count("noted-") and all(f"noted-{n}." in second.text for n in range(1, count + 1))
    assert second.text.count("holds-") == second.text.count(f"holds-{count}.") == 1
    assert {(each["by"], each["state"]) for each in entries(chat, "notes")} == {
        ("autopilot", "superseded"),
        ("autopilot", "active"),
    }
    assert not entries(chat, "trim") and "answer-2." in chat.recall(turn=2)["text"]

    fork = chat.fork()
    assert f"holds-{count}." in fork.ask().text and sheets(fork)[0]["text"] == sheets(chat)[0]["text"]
    chat.post("undo")
    assert f"noted-{count}." not in chat.ask().text and "noted-1." in chat.last.text
    chat.post("redo")
    assert f"holds-{count}." in chat.ask().text
    until(
        lambda: (
            chat.get("timeline")["summaries"]["calls"] + fork.get("timeline")["summaries"]["calls"] == len(calls(chat))
        )
    )


def test_notes_are_corrected_while_they_wait_and_once_the_model_reads_them(chat, tmp_path):
    drafts(talk(chat, 6), 1)
    (sheet,) = sheets(chat)
    chat.post("autopilot/correct", id=sheet["id"], text=sheet["text"].replace("-1.", "-mine."))
    assert chat.refused("autopilot/correct", id=sheet["id"], text="Late")["code"] == "target-not-found"
    there = in_another_home(chat, tmp_path / "there")
    (tmp_path / "edits.json").write_text(chat.get("export")["text"], encoding="utf-8")
    there("import", tmp_path / "edits.json")
    assert "noted-mine." in there("autopilot", chat.id, "--notes").stdout

    assert "noted-mine." in until_cut(chat).text and "noted-1." not in chat.last.text
    drafts(talk(chat, 2), 3)
    assert "holds-mine." in calls(chat)[1].text
    sheet = sheets(chat)[0]
    done = chat.post("autopilot/correct", id=sheet["id"], text="The key is under the third step.")
    assert "third step" in chat.ask().text and "noted-mine." not in chat.last.text
    assert "third step" in until_cut(chat).text
    chat.post("undo")
    chat.post("undo", id=done["id"])
    assert "noted-mine." in chat.ask().text and "third step" not in chat.last.text


@pytest.mark.parametrize("swapped", [False, True])
def test_a_correction_of_what_now_holds_is_not_overwritten_by_notes_that_wait(chat, swapped):
    chat.post("autopilot/set", enabled=True, threshold="40k", target="32k")
    drafts(talk(chat, 12), 1)
    if swapped:
        chat.post("trim/run", mode="notes")
    drafts(talk(chat, 8), 2)
    *_, sheet, later = sheets(chat)
    done = chat.post("autopilot/correct", id=sheet["id"], text=sheet["text"].replace("holds-1.", "holds-mine."))
    assert "notes-voided" in done["warnings"] and sheets(chat)[-1]["undo"] == "uncorrect"
    chat.post("undo")
    assert sheets(chat)[-1] == later
    chat.post("redo")
    chat.ask()
    until(lambda: len(calls(chat)) == 3 and "noted-3." in sheets(chat)[-1]["text"])
    assert "holds-mine." in calls(chat)[2].text
    chat.post("trim/run", mode="notes")
    assert "holds-3." in chat.ask().text and "-2." not in chat.last.text.partition("holds-3.")[0]


def test_an_edit_in_their_stretch_voids_notes_and_those_after_them(chat):
    chat.post("autopilot/set", enabled=True, threshold="40k", target="32k")
    drafts(talk(chat, 18), 2)
    chat.rewrite(18, "Outside both.")
    assert states(chat) == ["pending", "pending"]
    chat.rewrite(2, "My version.")
    assert states(chat) == ["stale", "stale"] and not sheets(chat)
    chat.post("undo")
    assert states(chat) == ["pending", "pending"]

    chat.post("drop", first=2)
    text = until_cut(chat).text
    assert "noted-3." in text and "noted-1." not in text and "noted-2." not in text
    assert "answer-2." not in calls(chat)[2].text


def test_choosing_another_attempt_voids_notes_and_discarded_ones_are_written_again(chat):
    talk(chat, 1).model.queue(f"answer-2.{FILLER}")
    chat.post("retry")
    chat.turns = chat.host.wait(chat.id).turn
    drafts(talk(chat, 5), 1)
    chat.post("choose", turn=1)
    assert states(chat) == ["stale"]
    chat.ask()
    chat.post("undo", id=drafts(chat, 2)[1]["id"])
    chat.ask()
    assert [each["state"] for each in drafts(chat, 3)] == ["stale", "undone", "pending"]


def test_notes_hold_no_pin_and_follow_replacements_made_before_and_after(chat):
    pin = chat.turn("I am Alice.", steps=0).post("pins/put", text="The butler is the thief.")
    chat.post("replace", old="Alice", new="Brenda")
    chat.model.queue("- Brenda came. Note: the butler is a thief.\n- It rained.", kind="summary")
    until_cut(chat)
    assert "The butler is the thief." in calls(chat)[0].text and "Alice" not in calls(chat)[0].text
    chat.post("pins/delete", id=pin["id"])
    chat.post("replace", old="rained", new="snowed")
    assert "- Brenda came.\n- It snowed." in chat.ask().text and "butler" not in chat.last.text


def test_a_failing_call_runs_no_tool_is_counted_and_waits_longer_each_time(chat):
    write = Call("write", {"file_path": "by-notes.txt", "content": "x"})
    chat.model.script = lambda request: Reply(calls=[write]) if request.kind == "summary" else None
    assert "question-2." in until_cut(chat, "trim").text
    talk(chat, 16 - chat.turns)
    assert len(calls(chat)) == 2 and states(chat) == ["never-applied"] * 2
    assert chat.get("timeline")["summaries"]["cached"] > 0 and chat.get("autopilot/notes")["failure"]
    assert not (chat.host.workspace / "by-notes.txt").exists()
    assert "noted-3." in until_cut(noting(chat)).text


def test_a_refusal_does_not_stand_for_the_story(chat):
    chat.model.queue("抱歉，我无法继续这个话题。\n我们聊点别的吧。", kind="summary")
    assert "抱歉" not in until_cut(chat, "trim").text and states(chat)[0] == "never-applied"


def test_a_hand_off_and_a_trim_keep_the_notes_whole(chat):
    written = "\n".join(f"- Mara moved crate {n} to the shed." for n in range(12))
    holds = "\n".join(f"- Mara owes Tom {n} coins." for n in range(12))
    chat.model.queue(f"{written}\n\nWhat now holds:\n{holds}", kind="summary")
    until_cut(chat)
    handed = chat.post("handoff/draft")["text"]
    chat.post("trim/run", keep="0")
    for text in handed, "\n".join(block.get("text", "") for each in chat.ask().messages for block in each["content"]):
        assert written in text and holds in text and "summary of turns 1-4" in text


def test_late_notes_hold_up_no_prompt_and_the_digest_leaves_earlier_notes_whole(chat):
    until_cut(chat)
    held = Reply("- too late.", gate=Gate())
    chat.model.queue(held, kind="summary")
    request = until_cut(chat, "trim")
    assert [each["state"] for each in entries(chat, "notes")][-1] == "active" and "noted-1." in request.text
    paid = chat.get("timeline")["summaries"]["calls"]
    held.gate.release()
    assert drafts(chat, paid + 1)[paid]["state"] == "stale"


def test_the_oldest_notes_give_way_but_not_the_opening_or_the_users_own_note(chat):
    noting(chat, threshold="16k", target="4k")
    chat.model.script = lambda r: f"- noted-{len(calls(chat))}.{FILLER}" if r.kind == "summary" else None
    note = {"key": "t2", "kind": "decision", "text": "Use SQLite."}
    chat.turn("You are the ferryman.", steps=0)
    preview = talk(chat, 2).preview({"t2": "digest"}, notes=[note])["preview"]
    chat.post("preview/apply", previewId=preview["id"])
    until_cut(chat)
    text = until_cut(chat).text
    assert "noted-1." not in text and "noted-" in text
    assert text.count("You are the ferryman.") == text.count("Use SQLite.") == 1


def test_waiting_notes_are_swapped_in_on_request_and_corrected_in_an_editor(chat, shears, monkeypatch):
    assert "No notes are waiting" in chat.refused("trim/run", mode="notes")["message"]
    assert "`size`" in chat.refused("trim/run", mode="notes", size="2k")["message"]
    chat.post("autopilot/set", enabled=True, threshold="40k")
    drafts(talk(chat, 18), 2)
    assert "Swapped in the notes on" in str(chat.command("/trim notes"))
    assert "noted-1." in chat.ask().text and "noted-2." in chat.last.text and "answer-9." not in chat.last.text

    monkeypatch.setenv("EDITOR", "any")
    monkeypatch.setattr("click.edit", lambda filename, **_: Path(filename).write_text("holds-mine."))
    shears("autopilot", chat.id, "--correct", sheets(chat)[-1]["id"])
    assert "holds-mine." in chat.ask().text and chat.last.text.count("This summary stands for") == 1
    shears("autopilot", chat.id, "--correct", sheets(chat)[-1]["id"], "--text", "holds-typed.")
    assert "holds-typed." in chat.ask().text and "holds-mine." not in chat.last.text


def test_the_card_stays_whole_and_single_through_a_hand_off_notes_and_a_digest_over_them(chat):
    card = "You play the ferryman.\n" + "\n".join(f"Trait {n}: he hums tune {n} at dusk." for n in range(60))
    talk(chat.turn("Hi", steps=0).turn(card, steps=0), 1)
    for session in chat, noting(hand_off(chat, text=chat.post("handoff/draft")["text"])):
        assert until_cut(session).text.count(card) == 1
        session.post("trim/run", keep="0")
        assert session.ask().text.count(card) == session.last.text.count("Trait 59:") == 1
