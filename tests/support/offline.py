"""Sessions with no host, for direct tests of planning: a written log, our store, and what the view then holds."""

import re
import shutil
from copy import copy

import pytest
from support.logs import LogBuilder
from support.logs import text as text_block

from dsh_shears.dsh.commit import Checkpoint, Slot, next_swaps
from dsh_shears.dsh.host import DshHost
from dsh_shears.edits.trim import Trim
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session import export_import
from dsh_shears.session.editing import carry_out, perform
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings
from dsh_shears.view import content, ranges, trimming
from dsh_shears.view.plan import Plan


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
    return Workspace(DshHost(log.home), Settings(**settings)).by_id(log.id)


def edit(log, request):
    return perform(opened(log), request)


def trim_keeping_output(log, turns):
    """As the panel makes it, with a text of its own for the digest."""

    def plan(now):
        items = ranges.in_turns(now.view, now.measure, turns)
        blocks = ["digest " * 80, trimming.kept_output(now.view, items)]
        return Trim().over(Plan([ranges.fold(now.view, items, "trim", blocks)]), items)

    return carry_out(opened(log), plan)


def text(log):
    view = opened(log).view
    return "\n".join(message.text for message in content.messages(view.log, view.shown))


def turns_read(log):
    """By their whole prompts, which a digest's lines are not."""
    return [int(number) for number in re.findall(r"(?m)^q(\d+)\.$", text(log))]


def land(log):
    """Write what is pending to the log, as the host does."""
    while swaps := next_swaps(opened(log).view, in_turn=True):
        for swap in swaps:
            ends = swap.shadowed[0], swap.shadowed[-1]
            if isinstance(swap, Checkpoint):
                log.compact(*ends, list(map(text_block, swap.blocks)), id=swap.compaction_id)
            elif isinstance(swap, Slot):
                log.user(list(map(text_block, swap.blocks)), swap.source["kind"], swap.source, replaces=ends)
            else:
                sent, old = swap.message, log.events[swap.message.seq]["data"]["message"]
                said = sent.content[0] if sent.content else old["content"]
                log.result(old["toolCallId"], said, replaces=ends, cites=[] if sent.content else [sent.seq])
        log.write()


def copied(log, home):
    """The same log in another home."""
    twin = copy(log)
    twin.home, twin.path = home, home / log.path.relative_to(log.home)
    twin.events, twin.surface = list(log.events), list(log.surface)
    shutil.copytree(log.path.parent, twin.path.parent, dirs_exist_ok=True)
    return twin


def exported(log):
    return export_import.export(opened(log)).text.encode()


def imported(log, data, settings=None, **options):
    return export_import.import_edits(Workspace(DshHost(log.home), settings or Settings()), data, **options)


def refusal(action, *args, **options):
    with pytest.raises(ShearsError) as caught:
        action(*args, **options)
    return caught.value.key.removeprefix("error.")
