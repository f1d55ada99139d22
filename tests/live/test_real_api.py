"""Each edit and its undo against DeepSeek's own API, for a person with a key:

    SHEARS_REAL_API_KEY=sk-... uv run pytest -s tests/live

That makes about 45 paid requests of up to 30,000 tokens, in a scratch home. Without the variable the same steps run
against the scripted model, which keeps them working but says nothing about the real API.
"""

import os
import re

import pytest
from support.host import Host
from support.hosts import QUICK_START
from support.model import Model
from support.wire import Chat

from dsh_shears.demo.loopback import Call, Reply
from dsh_shears.install.install import install

KEY = os.environ.get("SHEARS_REAL_API_KEY", "").strip()
TURNS = 6
# Between the tokens that an edit quotes and those then reported. The scripted model counts by a rule of thumb.
TOLERANCE = 0.1 if KEY else 0.2


def obliging(request):
    """Does what the prompts below ask of a real model."""
    if request.kind != "agent":
        return None
    if not request.results and (name := re.search(r"part-\d+\.txt", request.prompt)):
        return Reply("Reading it.", reasoning="I need the file.", calls=[Call("read", {"file_path": name[0]})])
    return Reply("好的。", reasoning="A short answer will do.")


class Talk(Chat):
    def say(self, prompt="Answer with one word and use no tool: 好"):
        """Returns the input tokens that the provider reported for the turn's first request."""
        end = self.host.prompt(self.id, prompt)
        assert end.kind == "completed", end.reason
        usage = self.answers(end.turn)[0]["usage"]
        return sum(usage.get(name, 0) for name in ("inputTokens", "cacheReadTokens", "cacheWriteTokens"))

    def answers(self, turn):
        return [e["data"] for e in self.host.events(self.id, "assistant/message") if e["data"]["turn"] == turn]

    def rewrite_step(self):
        message = self.answers(2)[0]["message"]
        assert any(block["type"] == "tool-call" for block in message["content"]), "the model did not read the file"
        return self.post("edits/put", messageId=message["id"], text="Let me look.")["outcome"]

    def summarize(self):
        made = self.preview({"t2": "summarize", "t3": "summarize"})
        assert "preview" in made, made
        return self.post("preview/apply", previewId=made["preview"]["id"])


EDITS = {
    "drop": lambda talk: talk.post("drop", turns=[1, 3]),
    "rewrite-answer": lambda talk: talk.rewrite(2, "这是我改写的回答。"),
    "rewrite-step": Talk.rewrite_step,
    "pin": lambda talk: talk.post("pins/put", text="Keep every answer short."),
    "omit": lambda talk: talk.post("omit", first=2, last=4),
    "shrink": lambda talk: talk.post("shrink"),
    "trim": lambda talk: talk.post("trim/run", mode="deep"),
    "summarize": Talk.summarize,
}


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    root = tmp_path_factory.mktemp("live")
    with Model(obliging) as model:
        url, env = (None, {"DEEPSEEK_API_KEY": KEY}) if KEY else (model.url, {})
        host = Host(root / "dsh", root / "workspace", url, env=env, patches=[QUICK_START])
        install(host.home, "web")
        with host:
            talk = Talk(host, None)
            for turn in range(1, TURNS + 1):
                lines = (f"第 {line} 项：the limit of queue_{turn}_{line} is {line * 37}.\n" for line in range(120))
                (host.workspace / f"part-{turn}.txt").write_text("".join(lines), encoding="utf-8")
                talk.say(f"Read all of part-{turn}.txt with the read tool, then say in one sentence what it lists.")
            yield talk


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_and_its_undo_are_accepted_at_the_quoted_size(talk, name):
    figures = [(EDITS[name](talk)["tokens_after"], talk.say()), (talk.post("undo")["tokens_after"], talk.say())]
    for what, (quoted, reported) in zip((name, "its undo"), figures, strict=True):
        print(f"\n{what}: quoted {quoted:,}, reported {reported:,} by {'DeepSeek' if KEY else 'the scripted model'}")
    assert all(quoted == pytest.approx(reported, rel=TOLERANCE) for quoted, reported in figures), figures
