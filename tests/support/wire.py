"""A session on the real host, for tests that judge an edit by the request that reaches the model.

chat = Chat(host, model).fill(5)        # turn N asks "question-N" and answers "answer-N" after reading "file-N"
chat.post("drop", turns=[2])            # a route; it must answer 200
assert "question-2" not in chat.ask().text
"""

import io
import json
import shutil
from contextlib import closing

import zstandard
from support.cli import InProcess

from dsh_shears.demo.loopback import Call, Reply
from dsh_shears.dsh.host import DshHost
from dsh_shears.install.install import uninstall
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings

NO_UPLOAD = {"id": "session-log-deepseek", "disabled": True}  # its receipts in a log name the session


class Chat:
    def __init__(self, host, model, session=None):
        self.host, self.model = host, model
        self.id = session or host.create_session("A test")
        self.turns = len(host.events(self.id, "turn/start")) if session else 0

    def read(self, name, lines):
        """A tool call whose output has that many lines, of about 15 tokens each."""
        text = "".join(f"{name} line {line}: the value_of_{line} is kept here\n" for line in range(lines))
        (self.host.workspace / f"{name}.txt").write_text(text, encoding="utf-8")
        return Call("read", {"file_path": f"{name}.txt"})

    def turn(self, prompt=None, answer=None, *, lines=20, steps=1, images=()):
        number = self.turns + 1
        for step in range(steps):
            call = self.read(f"file-{number}" + (f"-{step}" if step else ""), lines)
            self.model.queue(Reply(f"looking-{number}", reasoning=f"thought-{number}", calls=[call]))
        self.model.queue(Reply(answer or f"answer-{number}.", reasoning=f"musing-{number}"))
        self.ask(prompt or f"question-{number}.", images=images)
        return self

    def fill(self, turns, **options):
        for _ in range(turns):
            self.turn(**options)
        return self

    def ask(self, prompt="Go on", **options):
        """One more turn. Returns its last request."""
        end = self.host.prompt(self.id, prompt, **options)
        self.turns = end.turn
        assert end.kind == "completed", end
        return self.last

    @property
    def last(self):
        return self.model.seen(session=self.id)[-1]

    def fork(self, turn=None):
        return Chat(self.host, self.model, self.host.fork(self.id, turn))

    def answer_id(self, turn):
        events = self.host.events(self.id, "assistant/message")
        return [event["data"]["message"]["id"] for event in events if event["data"]["turn"] == turn][-1]

    def prompt_id(self, turn):
        start = self.host.events(self.id, "turn/start")[turn - 1]["seq"]
        later = (event["data"] for event in self.host.events(self.id, "user/message") if event["seq"] > start)
        return next(message["id"] for message in later if message["source"]["kind"] == "user")

    def get(self, route, **query):
        response = self.host.get(f"/api/shears/{route}", sessionId=self.id, **query)
        assert response.status == 200, response.body
        return response.json

    def try_post(self, route, **body):
        names = {"first": "from", "last": "to"}
        return self.host.post(
            f"/api/shears/{route}", {"sessionId": self.id, **{names.get(k, k): body[k] for k in body}}
        )

    def post(self, route, **body):
        response = self.try_post(route, **body)
        assert response.status == 200, response.body
        return response.json

    def refused(self, route, **body):
        response = self.try_post(route, **body)
        assert response.status >= 400, response.body
        return response.json["error"]

    def rewrite(self, turn, text):
        return self.post("edits/put", messageId=self.answer_id(turn), text=text)["outcome"]

    def preview(self, choices, **selection):
        """The last line of `preview/create`, for choices such as {"t1": "summarize"}."""
        listed = [{"key": key, "action": action} for key, action in choices.items()]
        return json.loads(self.try_post("preview/create", choices=listed, **selection).body.splitlines()[-1])

    def recall(self, **arguments):
        """Have the model call the recall tool. Returns the result block that it then reads."""
        self.model.queue(Reply(calls=[Call("shears_recall", arguments)]))
        (result,) = self.ask().results
        return result | {"text": result["content"][0]["text"]}

    def history(self):
        return [(entry["kind"], entry["state"]) for entry in self.get("history", limit=500)["entries"]]

    def command(self, line):
        return self.host.command(self.id, line)

    @property
    def log_path(self):
        return next(self.host.home.glob(f"sessions/*/{self.id}/session.v4.*"))

    def log_bytes(self):
        return self.log_path.read_bytes()


def turns_in(request, word="question"):
    return [turn for turn in range(1, 60) if f"{word}-{turn}." in request.text]


def starts_with(request, earlier):
    """Whether a request repeats an earlier one exactly, signatures included, before it goes on."""
    return request.messages[: len(earlier.messages)] == earlier.messages


def strip_parent(path):
    """Make a stopped host's fork look as later hosts write it. This host opens it only if it ran with `NO_UPLOAD`."""
    reader = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(path.read_bytes()), read_across_frames=True)
    first, rest = reader.read().split(b"\n", 1)
    header = json.loads(first)
    del header["parentSession"]
    pack = zstandard.ZstdCompressor(write_checksum=True).compress
    path.write_bytes(pack(json.dumps(header, separators=(",", ":")).encode() + b"\n") + pack(rest))


def remove_plugin(host):
    host.stop()
    uninstall(host.home, "web")
    host.start()


def hand_off(chat, **fields):
    """The new session, once its first turn is over."""
    session = chat.post("handoff/start", **fields)["session"]
    assert chat.host.wait(session).kind == "completed"
    return Chat(chat.host, chat.model, session)


def in_another_home(chat, home):
    """The `shears` command of a new home, which has the same log."""
    chat.get("state")  # has the host write out its log
    shutil.copytree(chat.log_path.parent, home / chat.log_path.parent.relative_to(chat.host.home))
    return InProcess(home)


def lose_edits(chat):
    """From the store alone: the session's flag stays."""
    with closing(Workspace(DshHost(chat.host.home), Settings())) as workspace, workspace.store.transaction():
        workspace.store.forget([chat.id])
