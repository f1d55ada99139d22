"""Every route refuses strangers and bad input with a stated code, and the engine is kept from secrets and sockets."""

import json
from pathlib import Path

import msgspec
from faults.rig import linux, status
from support.wire import Chat, turns_in

from dsh_shears.server.operations import OPERATIONS

DOCS = (Path(__file__).parents[2] / "docs" / "dev" / "routes.md").read_text(encoding="utf-8")
ROUTES = [(operation.method, route) for route, operation in OPERATIONS.items()]
SESSIONLESS = ("edits/status", "settings/check", "clean", "usage", "doctor")
SECRETS = {"DEEPSEEK_API_KEY", "OPENAI_API_KEY", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "DSH_HOME"}
NUMBERS = [-1, 0, 2**63, -(2**64), 10**400, 1.5, "NaN", True, [1]]
TEXTS = ["", " ", "\0", "\ud83d", "../..", "%s{0}'\"", "９９９ｋ", "1e999%", "9" * 5_000, "x.1/", "t1s", 7, {}]
ODD = {
    **dict.fromkeys(["from", "to", "turn", "a", "b", "offset", "limit", "baseVersion"], NUMBERS),
    **dict.fromkeys(["turns", "seqs"], ((), *((number,) for number in NUMBERS))),
    **dict.fromkeys(["id", "messageId", "text", "query", "previewId", "instruction", "toolOutput"], TEXTS),
    **dict.fromkeys(["mode", "keep", "fit", "threshold", "target"], TEXTS),
    "choices": [[], [{}], *([{"key": key, "action": "digest"}] for key in TEXTS)],
    "notes": [
        *([{"key": "t1", "kind": "risk", "text": "A note.", "seq": number}] for number in NUMBERS),
        *([{"key": "t1", "kind": "risk", "text": text}] for text in TEXTS),
    ],
}


def send(host, method, route, fields):
    path = f"/api/shears/{route}"
    if method == "POST":
        return host.post(path, fields)
    return host.get(path, **{name: str(value).encode(errors="surrogatepass") for name, value in fields.items()})


def refusal(response):
    return response.status, response.json["error"]["code"]


def test_every_route_refuses_strangers_and_what_is_not_its_json(chat):
    log, body = chat.log_bytes(), json.dumps({"sessionId": chat.id, "from": 1}).encode()
    for method, route in ROUTES:
        path = f"/api/shears/{route}" + f"?sessionId={chat.id}" * (method == "GET")

        def ask(data=body if method == "POST" else None, verb=method, path=path, **headers):
            return chat.host.request(verb, path, data, {name.replace("_", "-"): headers[name] for name in headers})

        assert ask(cookie=None).status == 401, route
        assert ask(origin="https://elsewhere.example").status == ask(sec_fetch_site="cross-site").status == 403, route
        assert refusal(ask(None, "GET") if method == "POST" else ask(body, "POST")) == (405, "method-not-allowed")
        assert ask(body, "PUT").status in (404, 405), route
        if method == "POST":
            limit = 64 << 20 if "file" in OPERATIONS[route].params.__struct_fields__ else 1 << 20
            assert refusal(ask(body + b" " * limit)) == (413, "body-too-large"), route
            assert refusal(ask(content_type="text/plain")) == (400, "invalid-body"), route
            for bad in (b"", b"[]", b"from=1", body[:-1], b'{"x":' + b"[" * 50_000, '{"text":"中文"}'.encode("gbk")):
                assert refusal(ask(bad)) == (400, "invalid-body"), (route, bad[:20])
    assert chat.log_bytes() == log and chat.history() == []


def test_a_session_id_names_no_path_and_no_other_session(chat):
    path = next(chat.host.home.glob(f"sessions/*/{chat.id}/session.v4.*"))
    plausible = {"from": 1, "turn": 1, "a": 1, "b": 2, "choices": [], "keys": [], "drafts": ["x"], "file": ""}
    plausible |= {"hide": ["x"], "turns": [1]}
    names = {
        (400, "invalid-session"): [str(path), f"../{path.parts[-3]}/{chat.id}", "..", "a\\b", "a\0", "", "x" * 256],
        (404, "session-not-found"): ["latest", chat.id[:-1], "*"],
    }
    for method, route in ROUTES:
        params = OPERATIONS[route].params
        declared = msgspec.structs.fields(params)
        needed = [each.encode_name for each in declared if each.required or each.name in params.AT_LEAST_ONE[:1]]
        fields = {name: plausible.get(name, "x") for name in needed}
        for expected, ids in names.items() if route not in SESSIONLESS else ():
            for name in ids:
                assert refusal(send(chat.host, method, route, fields | {"sessionId": name})) == expected, (route, name)


def test_odd_values_never_make_a_route_fail_or_answer_an_unlisted_code(chat, rig):
    chat.fill(2, lines=200)
    drop, message = chat.post("drop", first=4)["id"], chat.answer_id(2)
    selection = {"choices": [{"key": "t5", "action": "digest"}], "notes": [], "instruction": "", "toolOutput": "keep"}
    span, page, dry = {"from": 1, "to": 2}, {"offset": 0, "limit": 5}, {"dry": True}
    cases = [
        *((route, {"turn": 1}) for route in ("steps", "turn")),
        ("retry", {"turn": 6, "text": "x", "instruction": "x", **dry}),
        ("choose", {"turn": 1, **dry}),
        *((route, page) for route in ("request", "history")),
        ("search", {"query": "a"}),
        ("history/entry", {"id": drop}),
        ("history/originals", {"id": drop} | page),
        ("compare/run", {"a": 1, "b": 2}),
        ("edits/get", {"messageId": message}),
        *((route, fields | dry) for route in ("drop", "undrop") for fields in (span, {"turns": [1]})),
        ("omit", span | dry),
        ("shrink", {"seqs": []} | dry),
        *(("trim/run", {name: "deep"} | dry) for name in ("mode", "keep", "fit")),
        *((route, {"id": drop} | dry) for route in ("undo", "redo", "pins/delete")),
        *(("pins/put", {name: None} | dry) for name in ("text", "turn", "messageId", "id")),
        ("autopilot/set", {"enabled": True, "threshold": "50%", "target": "20%"} | dry),
        ("edits/put", {"messageId": message, "text": "mine", "baseVersion": 0} | dry),
        *((route, selection) for route in ("preview/quote", "preview/create")),
        *((f"preview/{route}", {"previewId": "x"}) for route in ("status", "revise", "apply", "discard")),
    ]
    wrong = []
    for route, fields in cases:
        for name in fields.keys() & ODD.keys():
            for value in ODD[name]:
                method = OPERATIONS[route].method
                response = send(chat.host, method, route, {"sessionId": chat.id, **fields, name: value})
                reply = json.loads(response.body.split(b"\n")[-2])
                code = reply["error"]["code"] if "error" in reply else None
                if response.status >= 500 or (code and f"`{code}`" not in DOCS):
                    wrong.append((route, name, repr(value)[:60], code, reply["error"]["message"][:90]))
    assert not wrong, "\n".join(map(str, wrong))
    assert chat.history() == [("drop", "active")] and turns_in(chat.ask()) == [1, 2, 3, 5, 6]


def test_each_refusal_of_a_rewrite_has_its_code(chat):
    good = {"sessionId": chat.id, "messageId": chat.answer_id(1), "text": "mine"}
    result = chat.host.events(chat.id, "tool/result")[0]["data"]["message"]["id"]
    for change, expected in [
        ({"sessionId": None}, (400, "invalid-session")),
        ({"sessionId": 7}, (400, "invalid-session")),
        ({"messageId": None}, (400, "invalid-target")),
        ({"messageId": ""}, (400, "invalid-target")),
        ({"messageId": result}, (400, "invalid-target")),
        ({"messageId": "no-such-message"}, (404, "target-not-found")),
        ({"text": None}, (400, "invalid-text")),
        ({"text": ["mine"]}, (400, "invalid-text")),
        ({"text": "half \ud83d"}, (400, "invalid-body")),
        ({"text": "字" * 20_001}, (413, "text-too-large")),
    ]:
        assert refusal(chat.host.post("/api/shears/edits/put", good | change)) == expected, change
    assert refusal(chat.host.get("/api/shears/edits/list")) == (400, "invalid-session")
    assert chat.refused("edits/delete", messageId="no-such-message")["code"] == "target-not-found"
    assert chat.get("edits/list") == {"edits": []}


def test_odd_text_reaches_the_model_exactly(shared_host, model):
    chat = Chat(shared_host, model).turn("half \ud83d\0 of it", "one\u2028two \udc00").fill(2, lines=5)
    before, text = chat.last, "a\0b\u2028c\x85\x1b[31m 😀 {{x}} %s \\ud83d"
    chat.rewrite(2, text)
    assert text in chat.ask().text and chat.get("edits/list")["edits"][0]["text"] == text
    assert chat.command("/pin \ud83d")["kind"] == "success"
    chat.post("omit", first=1)
    for _ in range(3):
        chat.post("undo")
    assert chat.ask().messages[: len(before.messages)] == before.messages


@linux
def test_the_engine_has_no_credentials_and_opens_no_socket(chat, rig):
    chat.post("drop", first=2)
    chat.fill(2, lines=100).post("preview/apply", previewId=chat.preview({"t5": "summarize"})["preview"]["id"])
    chat.ask()
    assert status(chat.host).json["problem"] is None

    def names(pid):
        return {entry.partition("=")[0] for entry in Path(f"/proc/{pid}/environ").read_text().split("\0")}

    assert names(chat.host.process.pid) >= SECRETS and not names(rig.pid) & SECRETS
    beyond_stdio = [fd.readlink() for fd in Path(f"/proc/{rig.pid}/fd").iterdir() if int(fd.name) > 2]
    assert str(beyond_stdio).count("socket:") == 1  # its standard input, which it moves; Node's pipes are sockets
    assert not (rig.folder / "sockets").exists()
