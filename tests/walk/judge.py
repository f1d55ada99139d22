"""Holds one model call against the record of its session."""

from walk import lore
from walk.record import marks_in
from walk.wording import shown

HIDEABLE = ("glob", "grep")


def judge(request, record, wording, turn=None):
    """`turn` is the one in hand, which the record does not have yet."""
    state = record.state
    _check_marks(request, record, state, turn)
    _check_tools(request, state.hidden)
    wording.check_hidden(request.parts[0] + request.text, state.steps, f"the {request.kind} call")
    if all(earlier.state.steps == state.steps for earlier in record.since):
        wording.check_names(request.text, state.steps)
    elif request.kind == "agent":  # what it recalls of an earlier session has passed through that one's replacements
        blocks = (block for message in request.messages for block in message["content"])
        wording.check_names(str([block for block in blocks if block["type"] != "tool_result"]), state.steps)


def _check_marks(request, record, state, turn):
    (must, may), seen = record.expected(), marks_in(request.text)
    if turn:
        must |= {shown(mark, state.steps) for mark in {turn.prompt} | turn.background}
        may |= must | {shown(mark, state.steps) for mark in turn.thoughts | turn.outputs}
    if request.kind == "agent":
        lore.check(request, state.lore)
        must |= (pinned := {mark for mark, _ in state.pins.values()})
        may |= pinned | state.lore.keys()
        assert must <= seen, f"the request lacks {sorted(must - seen)}"
    leaked = seen - may
    lines = leaked and [line[:200] for line in request.text.splitlines() if leaked & marks_in(line)]
    assert not leaked, f"the {request.kind} call holds {sorted(leaked)}, in {lines[:3]}"
    if request.kind == "summary":
        record.retell(seen)


def _check_tools(request, hidden):
    """The host's summarizer is given the last request's system prompt, which may be from before a tool was hidden."""
    offered = {tool["name"] for tool in request.body.get("tools", ())}
    system = str([request.body.get("system"), *(each for each in request.messages if each["role"] == "system")])
    for tool in HIDEABLE:
        found = {"definition": tool in offered, "rule": f"Use the {tool} tool" in system and request.kind == "agent"}
        if tool in hidden:
            assert not any(found.values()), f"the {request.kind} call has some of the hidden {tool}: {found}"
        elif request.kind == "agent":
            assert all(found.values()), f"the request lacks some of {tool}: {found}"
