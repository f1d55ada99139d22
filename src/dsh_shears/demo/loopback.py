"""A scripted model on 127.0.0.1 that speaks the streaming Messages protocol. The tests build on it."""

import itertools
import json
import operator
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal, Self
from urllib.parse import urlsplit
from uuid import uuid4

Json = dict[str, Any]
Kind = Literal["agent", "summary", "title"]
CHUNK = 12  # characters in each piece of a slow stream
REMINDER = "[Reminder:"
PICTURE = "x" * 1850  # billed in place of an image: 500 tokens


class Gate:
    """Holds a reply open after its content, until released."""

    def __init__(self) -> None:
        self._reached = threading.Event()
        self._released = threading.Event()

    def wait(self, timeout: float = 60) -> None:
        """Block until the reply is hanging."""
        if not self._reached.wait(timeout):
            raise TimeoutError("the model was never asked for the held reply")

    def release(self) -> None:
        self._released.set()

    def hold(self) -> None:
        self._reached.set()
        self._released.wait()


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Json
    id: str = field(default_factory=lambda: f"call_{uuid4().hex[:20]}")


@dataclass(frozen=True)
class Reply:
    text: str = ""
    reasoning: str = ""
    signature: str = field(default_factory=lambda: uuid4().hex)
    calls: Sequence[Call] = ()
    usage: dict[str, int] | Literal["count"] | None = "count"  # wire names, such as cache_read_input_tokens
    stop: str | None = None  # such as "max_tokens"; by default it follows from `calls`
    status: int = 200  # anything else is an HTTP error, with `text` as its message
    delay: float = 0  # seconds between small pieces
    gate: Gate | None = None


def blocks_of(message: Json) -> list[Json]:
    """A message's content, which may also be given as one string."""
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


@dataclass(frozen=True)
class Request:
    body: Json
    headers: dict[str, str]  # names in lower case

    @property
    def kind(self) -> Kind:
        if "x-deepseek-harness-compact" in self.headers:
            return "summary"
        return "title" if "tools" not in self.body and "title" in str(self.body.get("system")) else "agent"

    @property
    def session(self) -> str | None:
        return self.headers.get("x-deepseek-harness-session-id")

    @property
    def messages(self) -> list[Json]:
        return [message | {"content": blocks_of(message)} for message in self.body["messages"]]

    @cached_property
    def text(self) -> str:
        """Every string in the messages, one a line: `"secret" not in request.text`."""
        return "\n".join(_strings(self.body["messages"]))

    @cached_property
    def parts(self) -> list[str]:
        """What is billed: the system prompt with the tools, then each message."""
        head = json.dumps([self.body.get("system"), self.body.get("tools")], ensure_ascii=False)
        return [head, *("".join(_strings(message, PICTURE)) for message in self.body["messages"])]

    @cached_property
    def sizes(self) -> list[int]:
        """The tokens of each part."""
        return list(map(Model.count, self.parts))

    @property
    def prompt(self) -> str:
        """The first text of the last user message that has any. The host's notes follow it, and a reminder leads."""
        for message in reversed(self.messages):
            if message["role"] == "user" and (texts := [b["text"] for b in message["content"] if b["type"] == "text"]):
                return str(next((text for text in texts if not text.startswith(REMINDER)), ""))
        return ""

    @property
    def results(self) -> list[Json]:
        """The tool results that this request answers; empty on the first step of a turn."""
        tail = itertools.takewhile(lambda message: message["role"] != "assistant", reversed(self.messages))
        return [block for message in tail for block in message["content"] if block["type"] == "tool_result"]


Script = Callable[[Request], Reply | str | None]


class Model:
    """Answers from the queue for the request's kind, else from `script`, else with a short numbered default."""

    def __init__(self, script: Script | None = None) -> None:
        self.script = script
        self._queues: dict[Kind, deque[Reply | str]] = defaultdict(deque)
        self._numbers = itertools.count(1)
        self._gates: list[Gate] = []
        self._cached: dict[str | None, list[int]] = {}
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release_held()
        self._server.shutdown()
        self._server.server_close()

    def release_held(self) -> None:
        while self._gates:
            self._gates.pop().release()

    def queue(self, *replies: Reply | str, kind: Kind = "agent") -> None:
        self._queues[kind].extend(replies)

    def respond(self, request: Request) -> Reply:
        queue = self._queues[request.kind]
        reply = queue.popleft() if queue else self.script(request) if self.script else None
        if reply is None:
            fixed = {"title": "A session", "summary": "- A summary of the earlier turns."}
            reply = fixed.get(request.kind) or f"Answer {next(self._numbers)}."
        if isinstance(reply, str):
            return Reply(reply)
        if reply.gate:
            self._gates.append(reply.gate)
        return reply

    def usage(self, request: Request, reply: Reply) -> dict[str, int] | None:
        """A rough count. What it shares with its session's last request is cached; or any session's, if it has none."""
        if reply.usage != "count":
            return reply.usage
        sizes, hashes = request.sizes, list(map(hash, request.parts))
        held = [self._cached.get(request.session, [])] if request.session else list(self._cached.values())
        same = (sum(itertools.takewhile(bool, map(operator.eq, hashes, each))) for each in held)
        cached = sum(sizes[: max(same, default=0)])
        if request.kind == "agent":
            self._cached[request.session] = hashes
        written = reply.reasoning + reply.text + "".join(_strings([call.arguments for call in reply.calls]))
        return {
            "input_tokens": sum(sizes) - cached,
            "cache_read_input_tokens": cached,
            "output_tokens": self.count(written),
        }

    @staticmethod
    def count(text: str) -> int:
        """Tokens by a rule of thumb that shares nothing with the product's estimate, and so differs from it."""
        plain = len(text.encode("ascii", "ignore"))
        return round(plain * 0.27 + (len(text) - plain) * 0.55)


def _strings(value: object, picture: str | None = None) -> Iterator[str]:
    """Every string in a JSON value. With `picture`, that stands for each image."""
    match value:
        case {"type": "image"} if picture:
            yield picture
        case dict() | list():
            for item in value.values() if isinstance(value, dict) else value:
                yield from _strings(item, picture)
        case str():
            yield value


def _blocks(reply: Reply) -> Iterator[tuple[Json, list[Json]]]:
    """Each content block as it opens, with the deltas that fill it."""

    def pieces(text: str) -> list[str]:
        return [text[at : at + CHUNK] for at in range(0, len(text), CHUNK)] if reply.delay else [text]

    if reply.reasoning:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(reply.reasoning)]
        yield {"type": "thinking", "thinking": ""}, [*deltas, {"type": "signature_delta", "signature": reply.signature}]
    if reply.text:
        yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces(reply.text)]
    for call in reply.calls:
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        yield block, [{"type": "input_json_delta", "partial_json": json.dumps(call.arguments, ensure_ascii=False)}]


def _events(request: Request, reply: Reply, usage: dict[str, int] | None) -> Iterator[Json]:
    counted = {"usage": usage or {}}
    message = {"id": uuid4().hex, "role": "assistant", "model": request.body["model"], "content": []}
    yield {"type": "message_start", "message": message | counted}
    for index, (block, deltas) in enumerate(_blocks(reply)):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            time.sleep(reply.delay)
        yield {"type": "content_block_stop", "index": index}
    if reply.gate:
        reply.gate.hold()
    stop = reply.stop or ("tool_use" if reply.calls else "end_turn")
    yield {"type": "message_delta", "delta": {"stop_reason": stop}} | counted
    yield {"type": "message_stop"}


class _Server(ThreadingHTTPServer):
    def __init__(self, model: Model) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # the host hangs up on a cancelled turn
            super().handle()

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if not urlsplit(self.path).path.endswith("/messages"):  # with no file uploads, the host sends images inline
            return self._refuse(404, "Only /messages is served.")
        request = Request(json.loads(body), {name.lower(): value for name, value in self.headers.items()})
        reply = self.server.model.respond(request)
        if reply.status != 200:
            return self._refuse(reply.status, reply.text or "A scripted failure.")
        self._begin(200, "text/event-stream")
        for event in _events(request, reply, self.server.model.usage(request, reply)):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
        return None

    def _refuse(self, status: int, message: str) -> None:
        self._begin(status, "application/json")
        error = {"type": "invalid_request_error" if status == 400 else "api_error", "message": message}
        self.wfile.write(json.dumps({"type": "error", "error": error}).encode())

    def _begin(self, status: int, content_type: str) -> None:
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet."""
