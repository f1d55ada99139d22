"""Chinese text and images, which the host's own estimate misjudges most."""

import pytest
from faults.rig import probe
from support.hosts import png
from support.wire import Chat

SENTENCE = "灯塔看守人每天傍晚点灯，然后把当天的风向和过往的船只记在本子上。"


def ledger(chat):
    values = chat.host.call("session/projections", request={"sessionId": chat.id})["values"]
    return values["contextBreakdown"]["messageTokens"], values["contextPressure"]["projectedTokens"]


@pytest.mark.parametrize("content", [{"answer": SENTENCE * 150}, {"images": [png(size=400)] * 3, "lines": 60}])
def test_the_hosts_ledger_stays_exact_through_checkpoints_and_their_undo(shared_host, model, content):
    chat = Chat(shared_host, model).fill(6, **content)
    for route, fields in [("omit", {"first": 1, "last": 5}), ("undo", {}), ("trim/run", {"keep": "0"}), ("undo", {})]:
        chat.post(route, **fields)
        messages, projected = ledger(chat)
        nodes = probe(shared_host, "meter", sessionId=chat.id)["nodes"]
        assert messages == sum(node["heuristicTokens"] for node in nodes[1:]) > 0 and projected > 0
        chat.ask()
    assert chat.command("/compact")["kind"] == "success"
    chat.ask()


def test_keeping_20k_tokens_of_chinese_keeps_20k_as_the_provider_counts(shared_host, model):
    chat = Chat(shared_host, model)
    for turn in range(1, 41):
        chat.turn(f"第{turn}回", SENTENCE * 60, steps=0)
    chat.post("trim/run", keep="20k")
    messages = chat.ask().messages
    answers = [b["text"] for m in messages[:-1] if m["role"] == "assistant" for b in m["content"] if "text" in b]
    assert 18_000 <= model.count("".join(answers)) <= 22_000
