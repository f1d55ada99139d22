"""Write synthetic v4 logs for unit tests.

    log = LogBuilder(home)
    log.turn("Read it", "Done", tools=[("read", {"file_path": "a.py"}, "print(1)")])
    Log(log.write())

Every method that adds a message returns its seq. `write` appends what is new as one frame, as the host does.
"""

import json
import re

import zstandard


def text(value):
    return {"type": "text", "text": value}


def image(width=800, height=600):
    attachment = {"attachmentId": "sha256:" + "0" * 64, "mediaType": "image/png", "bytes": 1}
    return {"type": "image", "attachment": {**attachment, "width": width, "height": height}}


def blocks(content):
    return [text(content)] if isinstance(content, str) else list(content)


def line(event):
    """As JSON.stringify writes it: only lone surrogates are escaped."""
    encoded = json.dumps(event, ensure_ascii=False, separators=(",", ":"))
    return re.sub("[\ud800-\udfff]", lambda lone: f"\\u{ord(lone[0]):04x}", encoded).encode() + b"\n"


def frame(data):
    return zstandard.ZstdCompressor(write_checksum=True).compress(data)


class LogBuilder:
    def __init__(self, home, id="session-test", *, system="You are a test agent.", plain=False, version=4, **header):
        self.id, self.system_prompt, self.plain = id, system, plain
        self.path = home / "sessions" / "--project--" / id / f"session.v{version}.jsonl{'' if plain else '.zstd'}"
        self.header = {"type": "session", "version": version, "id": id, "createdAt": 1_700_000_000_000}
        self.header |= {"cwd": "/project", "isSeeded": False, "delegationDepth": 0, **header}
        self.home, self.events, self.surface = home, [], []
        self.turn_number, self.step, self.in_turn, self.written = 0, 0, False, 0

    def event(self, type, data, **envelope):
        seq = len(self.events)
        self.events.append({"type": type, "seq": seq, "time": 1_700_000_000_000 + seq * 1000, "data": data, **envelope})
        return seq

    def message(self, type, role, content, source, *, replaces=None, cites=(), data=None, **fields):
        """`replaces` is the first and last seq of a range of the surface."""
        seq = len(self.events)
        message = {"role": role, "content": blocks(content), "source": source, "id": f"m{seq}", **fields}
        if role != "user":
            message = {"turn": self.turn_number, "step": self.step, "message": message, **(data or {})}
        if not replaces:
            self.surface.append(seq)
            return self.event(type, message, surfaceOp="append")
        span = slice(self.surface.index(replaces[0]), self.surface.index(replaces[1]) + 1)
        shadowed, self.surface[span] = self.surface[span], [seq]
        op = {"op": "replace", "startSeq": replaces[0], "endSeq": replaces[1]}
        return self.event(type, message, sourceEventSeqs=[*cites, *shadowed], surfaceOp=op)

    def system(self, content, **options):
        return self.message("system/message", "system", content, {"kind": "system-prompt"}, **options)

    def user(self, content, kind="user", source=None, **options):
        return self.message("user/message", "user", content, {"kind": kind, **(source or {})}, **options)

    def assistant(self, content=(), *, reasoning="", calls=(), usage=None):
        """`calls` holds (call id, tool name, arguments)."""
        content = [{"type": "reasoning", "text": reasoning}] * bool(reasoning) + blocks(content)
        for id, name, arguments in calls:
            content.append({"type": "tool-call", "id": id, "name": name, "arguments": json.dumps(arguments)})
        source = {"kind": "model", "provider": "deepseek-official", "model": "deepseek-flash"}
        data = {**({"usage": usage} if usage else {}), "stream": []}
        seq = self.message("assistant/message", "assistant", content, source, data=data)
        for id, name, arguments in calls:
            call = {"callId": id, "name": name, "arguments": json.dumps(arguments)}
            self.event("tool/call", {"turn": self.turn_number, "step": self.step, **call})
        return seq

    def result(self, call_id, content, *, error=False, **options):
        source = {"kind": "tool", "callId": call_id}
        return self.message("tool/result", "tool", content, source, toolCallId=call_id, isError=error, **options)

    def request(self, model="deepseek-flash", window=1_000_000, tools=None):
        route = {"provider": "deepseek-official", "model": model}
        self.event("request/header", {"header": {"config": route, **({"tools": tools} if tools else {})}})
        self.event("request/context", {**route, **({"contextWindow": window} if window else {})})

    def title(self, title):
        self.event("session/title", {"title": title, "messageSeqs": [], "source": {"kind": "user"}})

    def start_turn(self):
        self.turn_number, self.step, self.in_turn = self.turn_number + 1, 1, True
        self.event("turn/start", {"turn": self.turn_number})
        self.event("step/start", {"turn": self.turn_number, "step": 1})
        if not self.surface:
            self.system(self.system_prompt)
            self.request()
        return self.turn_number

    def next_step(self):
        self.event("step/end", {"turn": self.turn_number, "step": self.step})
        self.step += 1
        self.event("step/start", {"turn": self.turn_number, "step": self.step})

    def end_turn(self, reason="completed"):
        self.in_turn = False
        self.event("step/end", {"turn": self.turn_number, "step": self.step})
        self.event("turn/end", {"turn": self.turn_number, "reason": {"kind": reason}})

    def turn(self, prompt, answer="OK", *, tools=(), reasoning="", usage=None, reason="completed"):
        """A whole turn, with one step for each (tool name, arguments, output). Returns the seqs of its messages."""
        self.start_turn()
        seqs = [self.user(prompt)]
        for name, arguments, output in tools:
            call_id = f"call{len(self.events)}"
            seqs.append(self.assistant(reasoning=reasoning, calls=[(call_id, name, arguments)]))
            seqs.append(self.result(call_id, output))
            self.next_step()
        if answer is not None:
            seqs.append(self.assistant(answer, reasoning=reasoning, usage=usage))
        self.end_turn(reason)
        return seqs

    def compact(self, first, last, summary="Summary", *, id=None, **details):
        """One compaction of the surface from seq `first` to seq `last`. Returns the checkpoint's seq."""
        name = {"compactionId": id or f"compaction{len(self.events)}"}
        owner = {**name, "turn": self.turn_number if self.in_turn else None}
        shadowed = self.surface[self.surface.index(first) : self.surface.index(last) + 1]
        record = {"summary": blocks(summary), "shadowedRange": {"start": first, "end": last}, "shadowedSeqs": shadowed}
        record |= {"shadowedTokenCount": 1, "provider": "deepseek-official", "model": "deepseek-flash", **details}
        cites = [self.event("compaction/start", owner), self.event("compaction/summary", {**name, **record})]
        seq = self.user(summary, "compact-checkpoint", name, replaces=(first, last), cites=cites)
        self.event("compaction/end", owner)
        return seq

    def fork(self, id):
        child = LogBuilder(self.home, id, plain=self.plain, isSeeded=True, parentSession=self.id)
        child.events, child.surface, child.turn_number = list(self.events), list(self.surface), self.turn_number
        child.event("session/end-seed", {"inherited": True})
        return child

    def batch(self):
        """The bytes that `write` would append; they count as written."""
        data = b"".join(map(line, self.events[self.written :]))
        self.written = len(self.events)
        return data if self.plain or not data else frame(data)

    def write(self):
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_bytes(line(self.header) if self.plain else frame(line(self.header)))
        with self.path.open("ab") as file:
            file.write(self.batch())
        return self.path
