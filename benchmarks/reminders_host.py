"""Reminders as a model receives them: reminders_host.py TOOLS ZIP

The held-out half of LoCoMo (`locomo10.zip`; TOOLS is the folder of the yardstick locomo.py) is replayed through the
real host and trimmed. Each question is sent as a prompt, and dropped again before the next.
"""

import re
import sys
import tempfile
from importlib import import_module
from itertools import groupby, zip_longest
from pathlib import Path
from statistics import mean

from reminders import in_request

from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.text.sentences import sentences

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.hosts import launch
from support.model import Model
from support.tale import reminders
from support.wire import Chat


def asked(chat, data, questions, where):
    """For each question: its evidence in the request, the same without the reminder, and the reminder's tokens."""
    lines = [line for key, lines in data.items() if re.fullmatch(r"session_\d+", key) for line in lines]
    said = ["\n".join(line["text"] for line in run) for _, run in groupby(lines, lambda line: line["speaker"])]
    for prompt, answer in zip_longest(said[::2], said[1::2], fillvalue="Goodbye."):
        chat.turn(prompt, answer, steps=0)
    chat.post("trim/run", keep="200")
    for question in questions:
        request = chat.ask(question["question"])
        texts = [block.get("text", "") for message in request.messages for block in message["content"]]
        added = reminders(request)
        evidence = [sentences(where[each][1]) for each in question["evidence"]]
        without = "\n".join(text for text in texts if text not in added)
        yield in_request(evidence, "\n".join(texts)), in_request(evidence, without), sum(map(text_tokens, added))
        chat.post("drop", first=chat.turns)
        chat.model.reset()


def main(tools, archive):
    sys.path.insert(0, tools)
    locomo, rows = import_module("locomo"), []
    with tempfile.TemporaryDirectory() as scratch, Model() as model, launch(Path(scratch, "dsh"), model) as host:
        for name, data in list(locomo.conversations(archive))[5:]:
            _, where = locomo.write_log(name, data, scratch)
            rows += asked(Chat(host, model), data, locomo.questions(data, where), where)
    found, without, tokens = zip(*rows, strict=True)
    print(f"{len(rows)} questions: {mean(found):.3f} in the request, {mean(without):.3f} without the reminder")
    print(f"{mean(tokens):.0f} tokens added on average, {max(tokens)} at most")


if __name__ == "__main__":
    main(*sys.argv[1:])
