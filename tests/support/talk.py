"""Short conversations as entries, for tests of the pure layers."""

import json

from dsh_shears.context.entry import PROMPT, Entry
from dsh_shears.log.model import Block, Message


class Talk(list):
    """A list of entries that numbers its own seqs, turns and steps. Every method returns the list."""

    turn = step = 0

    def add(self, role, kind, *blocks, **fields):
        self.append(Entry(len(self) + 1, self.turn, self.step, kind, Message(role, list(blocks), **fields)))
        return self

    def user(self, text, kind=PROMPT):
        if kind == PROMPT:
            self.turn, self.step = self.turn + 1, 0
        return self.add("user", kind, Block("text", text))

    def answer(self, text, reasoning=""):
        self.step += 1
        return self.add("assistant", "model", Block("reasoning", reasoning), Block("text", text))

    def tool(self, name, result, error=False, **arguments):
        self.step += 1
        call = Block(
            "tool-call", id=f"c{len(self) + 1}", name=name, arguments=json.dumps(arguments, ensure_ascii=False)
        )
        self.add("assistant", "model", call)
        return self.add("tool", "tool", Block("text", result), tool_call_id=call.id, is_error=error)
