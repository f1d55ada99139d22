"""Sessions with no host, for direct tests of planning: a written log, our store, and what the view then holds."""

import re

from support.logs import LogBuilder

from dsh_shears.session.editing import perform
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings
from dsh_shears.view import content


def story(home, turns=6, **options):
    """Turn N asks "qN.", reads a long "fileN", and answers "aN."."""
    log = LogBuilder(home, **options)
    add_turns(log, turns)
    return log


def add_turns(log, count):
    """Returns the seqs of each turn's messages."""
    made = []
    for number in range(log.turn_number + 1, log.turn_number + count + 1):
        output = f"file{number} " + "line of text\n" * 300
        made.append(log.turn(f"q{number}.", f"a{number}.", tools=[("read", {"file_path": "x.py"}, output)]))
    log.write()
    return made


def fork_at(log, turn, id, *, parent=True, **header):
    """As the host forks: the events through the end of that turn."""
    end = next(e["seq"] for e in log.events if e["type"] == "turn/end" and e["data"]["turn"] == turn)
    fork = LogBuilder(log.home, id, isSeeded=True, **({"parentSession": log.id} if parent else {}), **header)
    fork.events, fork.turn_number = log.events[: end + 1], turn
    fork.surface = [event["seq"] for event in fork.events if "surfaceOp" in event]
    fork.event("session/end-seed", {"inherited": True})
    fork.write()
    return fork


def settle(log, turn):
    """As the host writes a dropped turn to its log."""
    talk = [seq for seq, node in opened(log).log.nodes.items() if node.turn == turn]
    log.user("[Left out.]", "dsh-shears", {"v": 1, "parts": talk, "muted": [turn]}, replaces=(talk[0], talk[-1]))
    log.write()


def opened(log, **settings):
    return Workspace(log.home, Settings(**settings)).by_id(log.id)


def edit(log, request):
    return perform(opened(log), request)


def text(log):
    view = opened(log).view
    return "\n".join(message.text for message in content.messages(view.log, view.shown))


def turns_read(log):
    """By their whole prompts, which a digest's lines are not."""
    return [int(number) for number in re.findall(r"(?m)^q(\d+)\.$", text(log))]
