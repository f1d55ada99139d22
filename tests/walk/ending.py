"""At the end of a family: every edit can be undone, and every past request is still reported as it was received."""

import re
from difflib import unified_diff
from itertools import zip_longest
from pprint import pformat

import pytest
from support.sent import past_requests
from walk.operations import REWRITE

STALE = "[This result quoted history that the user has since changed. Call the tool again if you need it.]"


def check_that_all_can_be_undone(walk):
    chat, record = walk.chat, walk.record
    walk.host.select_model(chat.id, "huge")
    walk.session.model = "huge"
    chat.post("autopilot/set", enabled=False)
    walk.prompt()
    while (response := chat.try_post("undo")).status == 200:
        record.undo(response.json["id"])
    assert response.json["error"]["code"] == "nothing-to-do"
    assert {state for _, state in chat.history()} <= {"undone", "never-applied", "stale"}
    record.entries.clear()
    sent = without_notes(texts_of(walk.prompt()[-1]))
    logged = [*originals(chat, record.turns)][:-2]  # but for that last answer and its reasoning
    for text, allowed in zip_longest(sent, logged, fillvalue=""):
        assert text in allowed and allowed, f"{chat.id} sent {text!r:.600}, and its log has {allowed!r:.600}"


def check_past_requests(walk):
    """A request that was refused, or cancelled before its first word, has no answer and is not reported."""
    reported = past_requests(walk.host.home, walk.chat.id)
    for turn in walk.record.turns:
        if walk.record.since and turn.withdrawn is None and not walk.clocks_agreed:
            return  # only the clock tells the report when an older session's edit withdrew a recall
        answered, received = reported[turn.number], iter(turn.sent)
        assert len(answered) >= len(turn.thoughts) + turn.answered
        for step, request in enumerate(answered):
            if request not in received:
                sent, report = (pformat(each).splitlines() for each in (turn.sent[step - len(answered)], request))
                difference = "\n".join([*unified_diff(sent, report, "sent", "reported", n=1, lineterm="")][:30])
                pytest.fail(f"turn {turn.number} of {walk.chat.id} is reported\n{difference or 'out of order'}")
        walk.calls["reported as received"] += len(answered)


def without_notes(texts):
    """The host's own notes outlive the turn that they came with."""
    return [text for text in texts if not text.startswith(("Current runtime context", "Time sampled"))]


def texts_of(request):
    texts = []
    for block in (block for m in request.messages if m["role"] != "system" for block in m["content"]):
        if block["type"] == "image":
            texts.pop()  # the line that names it
        elif block["type"] == "tool_result":
            texts.append("\n".join(part["text"] for part in block["content"]))
        elif block["type"] != "tool_use":
            texts.append(block.get("text") or block["thinking"])
    return texts


def originals(chat, turns):
    """From the host's own events: the right texts for each message ever appended, but for those of retries."""
    number, retries = 0, {turn.number for turn in turns if turn.first}
    for event in chat.host.events(chat.id):
        number += event["type"] == "turn/start"
        message = event["data"].get("message", event["data"])
        if number in retries or event.get("surfaceOp") != "append" or message["source"]["kind"] == "system-prompt":
            continue
        texts = [block["text"] for block in message["content"] if block.get("text")]
        if message["role"] == "tool":
            yield after_undoing("\n".join(texts), turns[number - 1], retries)
        else:
            yield from ({text} for text in without_notes(texts))


def after_undoing(result, turn, retries):
    """A recall that quoted a retry or a rewrite is withdrawn with it. One with a stand-in is judged as a request."""
    quoted = {int(number) for number in re.findall(r'(?<!, )\bturn[ ="]+(\d+)', result)}
    if turn.withdrawn is None:
        return {STALE, result}
    return {STALE if turn.withdrawn or quoted & retries or REWRITE in result else result}
