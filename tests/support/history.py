"""Builds entries for the pure layers, one call a message."""

import json

from dsh_shears.context.entry import CHECKPOINT, PROMPT, Entry
from dsh_shears.log.model import Block, Message


class History(list):
    """A list of entries. Seqs count from 1, and each `user` opens a turn."""

    turn = 0

    def _add(self, kind, role, blocks, **fields):
        self.append(Entry(len(self) + 1, self.turn, 0, kind, Message(role, blocks, **fields)))
        return self

    def user(self, text):
        self.turn += 1
        return self._add(PROMPT, "user", [Block("text", text)])

    def injected(self, text, kind="agent-instructions"):
        return self._add(kind, "user", [Block("text", text)])

    def summary(self, text):
        return self.injected(text, CHECKPOINT)

    def answer(self, text, reasoning=""):
        return self._add("model", "assistant", [Block("reasoning", reasoning), Block("text", text)])

    def call(self, tool, arguments, output, *, error=False, remark=""):
        """A call and, unless `output` is None, its result. Every call has the same id, as with some providers."""
        raw = arguments if isinstance(arguments, str) else json.dumps(arguments)
        self._add("model", "assistant", [Block("text", remark), Block("tool-call", id="c", name=tool, arguments=raw)])
        if output is not None:
            self._add("tool", "tool", [Block("text", output)], tool_call_id="c", is_error=error)
        return self

    def bash(self, command, output="ok"):
        return self.call("bash", {"command": command}, output)

    def read(self, path, text):
        body = "\n".join(f"{number}: {line}" for number, line in enumerate(text.split("\n"), 1))
        return self.call("read", {"file_path": path}, f"<path>{path}</path>\n<content>\n{body}\n</content>")

    def edit(self, path, old, new):
        return self.call("edit", {"file_path": path, "old_string": old, "new_string": new}, "updated")
