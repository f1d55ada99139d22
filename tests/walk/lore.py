"""The oracle for pins with a word or a depth. It reads the request alone, whose history the record has judged."""

import re
from dataclasses import dataclass

# Each word, and what counts as a mention of it in the walk's prompts and answers. "ap" is only ever part of a word.
WORDS = {"英文": "英文", "APP": "/app.py", "ap": None, "回答": "回答", "looking": "Looking."}
PROMPT = re.compile(r"[a-z]\d+x\b")


@dataclass
class Lore:
    id: str | None  # None for an entry of a book
    word: str | None
    depth: int | None


def _talk(request, marks):
    """The prompts and whole answers up to the latest prompt, and how many of them come before each of the marks."""
    said, places, working = [], {}, False
    for message in request.messages:
        texts = [block["text"] for block in message["content"] if block["type"] == "text"]
        if message["role"] == "assistant":
            if not (working and said[-1][0] == "answer"):
                said.append(["answer", ""])
            said[-1][1] += " ".join(texts)
            working = any(block["type"] == "tool_use" for block in message["content"])
        for text in texts if message["role"] == "user" else ():
            if PROMPT.match(text):
                said.append(["prompt", text])
            elif (mark := text.rpartition("\n")[2]) in marks:
                assert mark not in places, f"{mark} is sent twice"
                places[mark] = len(said)
    return [text for _, text in (said[:-1] if said and said[-1][0] == "answer" else said)], places


def check(request, pins):
    said, places = _talk(request, pins)
    recent = " ".join(said[-4:])
    due = {mark: pin for mark, pin in pins.items() if not pin.word or (WORDS[pin.word] or "\0") in recent}
    expected = {mark: max(0, len(said) - (1 if pin.depth is None else pin.depth)) for mark, pin in due.items()}
    assert places == expected, f"{pins} after {[text[:40] for text in said[-6:]]}"
