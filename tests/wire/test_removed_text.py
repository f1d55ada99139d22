"""Text that was taken away does not come back by another road, and a preview says what an edit leaves or hides."""

import pytest
from support.wire import Chat, turns_in

from dsh_shears.demo.loopback import Call, Reply


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model).fill(2, lines=200)


def work(chat, *calls):
    """A turn that makes these calls, one a step."""
    chat.model.queue(*(Reply(calls=[Call(name, arguments)]) for name, arguments in calls))
    results = chat.ask(f"question-{chat.turns + 1}.").results
    assert not any(result.get("is_error") for result in results), results


def test_a_turn_withdrawn_by_another_plugin_stays_withdrawn(chat):
    chat.turn("Never use the word ZEBRA in any file.")
    start = chat.host.events(chat.id, "turn/start")[-1]["seq"]
    assert chat.host.post("/api/rewind", {"sessionId": chat.id, "from": start}).status == 200
    chat.fill(4, lines=200).post("trim/run", mode="deep")
    assert "ZEBRA" not in chat.ask().text and "question-1" in chat.last.text
    assert "ZEBRA" not in str(chat.get("pins/list")["suggestions"])
    assert "ZEBRA" not in chat.recall(turn=3)["text"] + chat.recall(query="Never use")["text"]
    assert "ZEBRA" not in chat.fork().ask().text


TAKE_AWAY = {
    "drop": lambda chat: chat.post("drop", first=2),
    "omit": lambda chat: chat.post("omit", first=2),
    "rewrite": lambda chat: chat.rewrite(2, "my version"),
}


@pytest.mark.parametrize("how", TAKE_AWAY)
def test_a_recall_result_loses_its_copy_of_a_turn_that_is_taken_away_later(shared_host, model, how):
    chat = Chat(shared_host, model).turn(lines=300).turn().fill(2, lines=300)
    trim = chat.post("trim/run", first=1, last=3)["id"]
    for arguments in {"turn": 2, "page": 1}, {"query": "answer-"}:
        assert "answer-2" in chat.recall(**arguments)["text"]
    chat.post("undo", id=trim)
    TAKE_AWAY[how](chat)
    assert "answer-2" not in chat.ask().text and "answer-2" not in chat.fork().ask().text
    assert chat.command("/compact")["kind"] == "success" and "answer-2" not in model.seen("summary")[-1].text


def test_restoring_the_original_names_a_pinned_copy_of_the_rewrite(chat):
    chat.rewrite(2, "my version")
    pin = chat.post("pins/put", messageId=chat.answer_id(2))["id"]
    assert pin in chat.post("edits/delete", messageId=chat.answer_id(2), dry=True)["outcome"]["warnings"]["pinned"]


def test_a_preview_names_the_files_whose_changes_it_hides(chat):
    work(chat, ("write", {"file_path": "配置.py", "content": "x = 1\n"}))
    chat.turn()
    for route in "drop", "omit":
        assert "配置.py" in chat.post(route, first=3, dry=True)["warnings"]["hides-changes"]
        assert "hides-changes" not in chat.post(route, first=2, dry=True)["warnings"]


def test_a_preview_names_a_file_that_the_model_will_no_longer_know(chat):
    work(chat, ("read", {"file_path": "file-1.txt"}))
    chat.turn()
    for route in "drop", "omit":
        assert "file-2.txt" in chat.post(route, first=2, dry=True)["warnings"]["only-read"]
        assert "only-read" not in chat.post(route, first=1, dry=True)["warnings"]


def test_a_preview_says_that_the_host_keeps_a_goal(chat):
    assert "out-of-reach" not in chat.post("drop", first=2, dry=True)["warnings"]
    chat.model.queue(Reply(calls=[Call("create_goal", {"objective": "Reach the ZEBRA.", "max_goal_rounds": 1})]))
    chat.ask("question-3.")
    chat.turn()
    for route in ("drop", "omit"):
        assert "get_goal" in chat.post(route, first=3, dry=True)["warnings"]["out-of-reach"]
    assert "out-of-reach" not in chat.post("drop", first=2, dry=True)["warnings"]


def test_a_preview_says_that_the_hosts_search_tool_reads_the_original(make_host, model):
    search = [
        {"id": "search-index", "name": "@deepseek-ai/dsh-session-query-sqlite", "config": {"path": ":memory:"}},
        {"id": "search-tools", "name": "@deepseek-ai/dsh-tool-session-query"},
    ]
    group = {"id": "search", "name": "cordis:group", "group": True, "isolate": {"sessionQuery": True}, "config": search}
    chat = Chat(make_host(patches=[{"insert": [group]}]), model).fill(3)
    outcomes = [chat.post("omit", first=2, dry=True), chat.rewrite(1, "mine"), chat.post("drop", first=2)]
    assert all("session_event_search" in outcome["warnings"]["out-of-reach"] for outcome in outcomes)
    assert "out-of-reach" not in chat.post("pins/put", text="Use tabs.")["warnings"]
    assert turns_in(chat.ask()) == [1, 3]
