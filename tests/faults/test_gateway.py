"""The main edits through the host's pi-ai adapter, against a gateway that refuses any malformed history."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.hosts import png
from support.wire import Chat, remove_plugin, starts_with, turns_in

from dsh_shears.demo.loopback import Request


def fault_in(messages):
    waiting = set()
    for message in messages:
        role, content, calls = message["role"], message.get("content"), message.get("tool_calls", ())
        parts = [{"text": content or ""}] if not isinstance(content, list) else content
        if not calls and not (parts and all(part.get("text", "an image").strip() for part in parts)):
            return f"an empty {role} message"
        if role == "tool":
            if message["tool_call_id"] not in waiting:
                return "a tool result with no call"
            waiting.remove(message["tool_call_id"])
        elif waiting:
            return "a tool call with no result"
        if role == "assistant" and not message.get("reasoning_content"):
            return "an answer without its reasoning"
        waiting |= {call["id"] for call in calls}
    return "a tool call with no result" if waiting else None


class Gateway(BaseHTTPRequestHandler):
    """Chat Completions, answered by the server's scripted `model`."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        fault = fault_in(body["messages"])
        self.send_response(400 if fault else 200)
        self.send_header("content-type", "application/json" if fault else "text/event-stream")
        self.end_headers()
        if fault:
            self.server.faults.append(fault)
            self.wfile.write(json.dumps({"error": {"message": fault}}).encode())
            return
        agent = "tools" in body and self.server.session
        labels = {"x-deepseek-harness-session-id": agent} if agent else {"x-deepseek-harness-compact": "1"}
        reply = self.server.model.answer(Request(body, labels))
        calls = [
            {
                "index": n,
                "id": c.id,
                "type": "function",
                "function": {"name": c.name, "arguments": json.dumps(c.arguments)},
            }
            for n, c in enumerate(reply.calls)
        ]
        deltas = [{"reasoning_content": reply.reasoning or "Hm."}, {"content": reply.text}, {"tool_calls": calls}]
        for choice in [*({"delta": delta} for delta in deltas), {"finish_reason": "tool_calls" if calls else "stop"}]:
            self.wfile.write(f"data: {json.dumps({'id': 'reply', 'choices': [{'index': 0, **choice}]})}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def gateway(model):
    with ThreadingHTTPServer(("127.0.0.1", 0), Gateway) as server:
        server.model, server.faults, server.session = model, [], None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


CALL = {"role": "assistant", "content": None, "reasoning_content": "Hm.", "tool_calls": [{"id": "1"}]}
RESULT = {"role": "tool", "tool_call_id": "1", "content": "x"}


@pytest.mark.parametrize(
    "messages",
    [[{"role": "user", "content": ""}], [RESULT], [CALL], [CALL | {"reasoning_content": ""}, RESULT]],
)
def test_the_gateway_is_strict(messages):
    assert fault_in(messages) and not fault_in([CALL, RESULT])


def test_every_edit_and_its_undo_is_accepted_by_a_strict_gateway(make_host, model, gateway):
    thinker = {
        "id": "thinker",
        "contextWindow": 400_000,
        "input": ["text", "image"],
        "reasoningEfforts": {"high": "high"},
    }
    provider = {
        "api": "openai-completions",
        "baseURL": f"http://127.0.0.1:{gateway.server_port}/v1",
        "apiKeyEnv": "GATEWAY_KEY",
        "models": [thinker],
    }
    rows = [
        {"id": "llm-pi-ai", "config": {"providers": {"strict": provider}}},
        {"id": "agent-default-model", "config": {"provider": "strict", "model": "thinker"}},
    ]
    chat = Chat(make_host(patches=rows, env={"GATEWAY_KEY": "scripted"}), model)
    gateway.session = chat.id
    before = chat.turn(images=[png()]).fill(6, lines=250).last
    step = chat.host.events(chat.id, "assistant/message")[2]["data"]["message"]["id"]
    assert before.body["model"] == "thinker"

    def summarize():
        chat.post("preview/apply", previewId=chat.preview({"t2": "summarize", "t3": "summarize"})["preview"]["id"])

    for edit, gone, present in [
        (lambda: chat.post("drop", turns=[1, 3]), "file-3 line", "file-2 line"),
        (lambda: chat.rewrite(2, "我的版本"), "answer-2", "我的版本"),
        (lambda: chat.post("edits/put", messageId=step, text="my step"), "thought-2", "my step"),
        (lambda: chat.post("omit", first=1, last=5), "question-4", "left out"),
        (lambda: chat.post("shrink"), "file-2 line 200", "thought-2"),
        (lambda: chat.post("trim/run", mode="deep"), "file-2 line 200", "question-2"),
        (lambda: chat.post("pins/put", text="Use tabs."), "left out", "Use tabs."),
        (summarize, "file-2 line", "A summary of"),
    ]:
        edit()
        assert gone not in chat.ask().text and present in chat.last.text
        chat.post("undo")
        assert starts_with(chat.ask(), before), gone

    chat.post("omit", first=2, last=6)
    remove_plugin(chat.host)
    assert turns_in(chat.ask()) == [1, 7] and gateway.faults == []
