"""The recall tool, called by a scripted model."""

import pytest
from support.wire import Chat
from wire.hosts import with_settings

from dsh_shears.demo.loopback import Reply


def offered(request):
    return any(tool["name"] == "shears_recall" for tool in request.body["tools"])


def test_the_model_recovers_an_exact_value_that_a_deep_trim_removed(chat, model):
    call = chat.read("ledger", 400)
    with (chat.host.workspace / "ledger.txt").open("a", encoding="utf-8") as file:
        file.write("发票 号码 is 7741-0923\n")
    model.queue(Reply(calls=[call]))
    assert not offered(chat.ask())
    chat.fill(4, lines=300).post("trim/run", mode="deep")
    request = chat.ask()
    assert offered(request) and "shears_recall" in request.text and "7741-0923" not in request.text

    found = chat.recall(query="发票")["text"]
    seq = chat.host.events(chat.id, "tool/result")[0]["seq"]
    assert "7741-0923" in found and f"seq {seq}," in found
    first, last = chat.recall(seq=seq)["text"], chat.recall(seq=seq, page=3)["text"]
    assert "ledger line 0:" in first and "Page 1 of 3" in first and len(first) < 8_300
    assert "7741-0923" in last and "Page" not in last
    assert not offered(Chat(chat.host, model).ask())


def test_recall_returns_nothing_that_the_user_took_away(chat):
    chat.fill(7, lines=200)
    chat.post("drop", first=1)
    chat.post("omit", first=2)
    chat.rewrite(3, "my version")
    chat.post("trim/run", keep="0")
    for query in ("question-1", "file-2", "answer-3", "thought-4"):
        assert chat.recall(query=query)["text"].startswith("Nothing")
    assert chat.recall(turn=1)["is_error"] and chat.recall(turn=2)["is_error"]
    text = chat.recall(turn=3, page=2)["text"]
    assert "my version" in text and "answer-3" not in text and "musing" not in text


def test_recall_checks_its_arguments(chat):
    chat.fill(3, lines=200).post("shrink")
    for arguments in (
        {},
        {"turn": "1"},
        {"turn": 1, "seq": 2},
        {"seq": -1},
        {"query": " "},
        {"turn": 1, "session": "x"},
    ):
        assert chat.recall(**arguments)["is_error"], arguments
    assert "file-1 line 9:" in chat.recall(turn=1)["text"]


@pytest.mark.parametrize("setting", ["always", "never"])
def test_the_user_can_set_recall_to_always_or_never(chat, setting):
    with with_settings(chat.host, recall=setting):
        chat.fill(3, lines=200)
        assert offered(chat.last) == (setting == "always")
        chat.post("trim/run", keep="0")
        assert offered(chat.ask()) == ("shears_recall" in chat.last.text) == (setting == "always")


def test_the_model_asks_in_its_own_words_and_gets_the_passage(chat):
    chat.turn("部署失败了，查一下", "原因是证书过期，我已经续签到 2031 年。").fill(3, lines=200)
    chat.turn("Why so slow?", "The cache was rebuilt on every request.").fill(1)
    chat.post("trim/run", keep="0")
    assert "2031" in chat.recall(query="证书续到哪一年了")["text"].splitlines()[1]
    assert "cache was rebuilt" in chat.recall(query="what keeps rebuilding its caches")["text"].splitlines()[1]


def test_the_search_route_ranks(chat):
    chat.turn("Is the cache warm?", "Yes.").turn("Why so slow?", "The cache was rebuilt on every request.")
    assert [hit["turn"] for hit in chat.get("search", query="caches rebuilt")] == [2, 1]
