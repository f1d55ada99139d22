"""Makes the four requests in which notes are judged: whole history, notes, digest, and the host's own summary.

    python benchmarks/notes.py STORY.json FOLDER

The story is a list of {"user", "assistant"}. It is replayed through the real host once for each. A call for notes or a
summary is written to FOLDER as `NAME-N.ask.txt`, and waits for any model's reply in `NAME-N.reply.txt`. Each final
request is written as `NAME.txt`, for another model to answer questions from. Reminders are off.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from dsh_shears.conversation.tokens import text_tokens

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.hosts import launch
from support.model import Model
from support.noting import entries
from support.wire import Chat

STRETCHES = 3  # as near as a story of 25k tokens comes to the usual stretch
SHARE = 0.2  # of the story's tokens
PAUSE = "……"  # the prompts after the story, which push its last turns out of the recent ones
WAITING = "…… " * 200


def readable(request):
    said = ((m["role"], b["text"]) for m in request.messages for b in m["content"] if b["type"] == "text")
    ignored = ("……", "Current runtime context", "Time sampled")
    return "\n\n".join(f"<{role}> {text}" for role, text in said if not text.startswith(ignored))


def exchange(folder, name):
    asked = []

    def reply(request):
        if request.kind != "summary":
            return WAITING if request.kind == "agent" else None
        asked.append(request)
        answer = folder / f"{name}-{len(asked)}.reply.txt"
        (folder / f"{name}-{len(asked)}.ask.txt").write_text(readable(request), encoding="utf-8")
        while not answer.exists():
            time.sleep(1)
        return answer.read_text(encoding="utf-8")

    return reply


def tell(chat, story):
    for turn in story:
        chat.model.queue(turn["assistant"])
        chat.ask(turn["user"])


def pause(chat):
    for _ in range(12):
        chat.ask(PAUSE)


def with_notes(chat, story, size):
    tell(chat, story[:1])
    chat.post("tools/switch", hide=["*"])  # or their definitions would take the session over the threshold
    tell(chat, story[1:])
    told = sum(group["tokens"] for group in chat.get("overview")["groups"])
    pause(chat)
    chat.post("autopilot/set", enabled=True, mode="notes", threshold=str(5 * told // STRETCHES))
    chat.ask(PAUSE)
    while len(entries(chat, "draft")) < STRETCHES:
        time.sleep(1)
    chat.post("trim/run", mode="notes")


def with_digest(chat, story, size):
    tell(chat, [*story, {"user": PAUSE, "assistant": PAUSE}])
    chat.post("trim/run", first=1, last=len(story), size=str(size))


def with_summary(chat, story, size):
    tell(chat, story)
    pause(chat)
    chat.command("/compact")


def main(file, folder):
    story = json.loads(Path(file).read_bytes())
    whole = sum(text_tokens(turn["user"] + turn["assistant"]) for turn in story)
    ways = {"whole": lambda chat, story, _: tell(chat, story), "digest": with_digest}
    for name, way in (ways | {"notes": with_notes, "summary": with_summary}).items():
        with (
            tempfile.TemporaryDirectory() as scratch,
            Model(exchange(folder, name)) as model,
            launch(Path(scratch, "dsh"), model, lean=True, settings={"reminders": False}) as host,
        ):
            way(chat := Chat(host, model), story, int(SHARE * whole))
            text = readable(chat.ask(PAUSE))
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
        print(f"{name}: {text_tokens(text):,} tokens, {text_tokens(text) / whole:.0%} of the story's", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
