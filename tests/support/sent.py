"""A request in one form, whether from the wire or from our report of it, so that the two can be compared.

The host's adapter merges messages of one role, moves system updates behind the user's next words, and names each image
in a line of its own. The form leaves out just that: the boundaries of messages, the place of updates, and those lines.
"""

import json
from collections import defaultdict
from contextlib import closing

from dsh_shears.demo.loopback import blocks_of
from dsh_shears.dsh.host import DshHost
from dsh_shears.reports.request import request
from dsh_shears.session.past_requests import answers
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings


def _received(blocks):
    parts = []
    for block in blocks:
        match block["type"]:
            case "image":
                parts[-1] = ("image",)
            case "tool_result":
                parts.append(("result", block["tool_use_id"], _received(blocks_of(block))))
            case "tool_use":
                parts.append(("tool-call", block["id"], block["name"], block["input"]))
            case "thinking":
                parts.append(("reasoning", block["thinking"]))
            case "text" if block["text"].startswith("[image omitted"):
                parts.append(("offloaded",))
            case "text":
                parts.append(("text", block["text"]))
    return parts


def as_received(wire):
    said = [(message["role"], part) for message in wire.messages for part in _received(message["content"])]
    return {
        "model": wire.body["model"],
        "system": [wire.body["system"], *(part[1] for role, part in said if role == "system")],
        "tools": {tool["name"]: (tool["description"], tool["input_schema"]) for tool in wire.body.get("tools", [])},
        "messages": [each for each in said if each[0] != "system"],
    }


def _reported(message):
    parts = []
    for block in message.content:
        if block.type == "tool-call":
            parts.append((block.type, block.id, block.name, json.loads(block.arguments)))
        elif block.type == "image":
            parts.append(("offloaded" if block.offloaded else "image",))
        else:
            parts.append((block.type, block.text))
    if message.role == "tool":
        return [("user", ("result", message.tool_call_id, parts))]
    return [(message.role, part) for part in parts]


def as_reported(found):
    said = [each for message in found.messages if message.role != "developer" for each in _reported(message)]
    return {
        "model": found.model,
        "system": [found.system, *[part[1] for role, part in said if role == "system"][1:]],
        "tools": {tool.name: (tool.definition["description"], tool.definition["parameters"]) for tool in found.tools},
        "messages": [each for each in said if each[0] != "system"],
    }


def past_requests(home, session_id):
    """Every answered request of a session as we report it, by turn."""
    found = defaultdict(list)
    with closing(Workspace(DshHost(home), Settings())) as workspace:
        session = workspace.by_id(session_id)
        for answer in answers(session):
            found[answer.turn].append(as_reported(request(session, answer.seq)))
    return found


def assert_reported_as_received(chat, received):
    """The messages of every request that the session has made."""
    reported = [each for turn in past_requests(chat.host.home, chat.id).values() for each in turn]
    for number, (ours, wire) in enumerate(zip(reported, received, strict=True)):
        assert ours["messages"] == as_received(wire)["messages"], f"request {number}"
