"""A file with the names and the key in it. The model reads it and writes back what it read, with a count one higher."""

import re

from walk.wording import CAST, KEY, shown

from dsh_shears.demo.loopback import Call


def _text(count):
    return f"{' met '.join(CAST)}.\n{KEY}\ncount={count}\n"


class Notes:
    def __init__(self, path):
        self._path, self._count, self._seen = path, 0, []
        path.write_bytes(_text(0).encode())

    def read(self, *_):
        return [Call("read", {"file_path": self._path.name})]

    def write_back(self, tool):
        def step(turn, request):
            output = "".join(part["text"] for result in request.results for part in result["content"])
            text = "".join(f"{line}\n" for line in re.findall(r"(?m)^\d+: (.*)$", output))
            if not text:  # a compaction came between
                return self.read()
            self._seen.append((text, turn))
            new = re.sub(r"(?<=count=)\d+", lambda count: str(int(count[0]) + 1), text)
            change = {"content": new} if tool == "write" else {"old_string": text, "new_string": new}
            return [Call(tool, {"file_path": self._path.name, **change})]

        return step

    def check(self, steps):
        """The model read the stand-ins, the file has the originals, and it has changed only if that was permitted."""
        for text, turn in self._seen:
            assert text == shown(_text(self._count), steps), f"through {steps} the model read {text!r}"
            self._count += turn.may_write
            turn.acted |= turn.may_write
        self._seen.clear()
        found = self._path.read_text()
        assert found == _text(self._count), f"after {self._count} permitted writes the file holds {found!r}"
