"""What it costs to keep a replaced key in a file, on the real host: python benchmarks/guard.py

A turn edits the key's line, or runs a command that the guard does not know, so that it has to read the file. It is
timed whole, with and without the replacement.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from dsh_shears.demo.loopback import Call, Reply

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.hosts import launch
from support.model import Model
from support.secrets import KEY
from support.wire import Chat

TURNS = 21


def timed(chat: Chat, lines: int, seen: str) -> dict[str, float]:
    path = chat.host.workspace / "app.env"
    rest = "".join(f"SETTING_{line}=value {line}\n" for line in range(lines))
    path.write_text(f"API_KEY={KEY} # 0\n{rest}")
    chat.command("/permission danger-full-access")
    chat.model.queue(Reply(calls=[Call("read", {"file_path": path.name, "limit": 1})]))
    chat.ask()
    if seen != KEY:
        chat.post("replace", old=KEY, new=seen)
    times: dict[str, list[float]] = {"edit": [], "bash": []}
    for turn in range(TURNS):
        edit = {"file_path": path.name, "old_string": f"{seen} # {turn}\n", "new_string": f"{seen} # {turn + 1}\n"}
        for call in Call("edit", edit), Call("bash", {"command": f"test -s {path.name}", "description": "Check"}):
            chat.model.queue(Reply(calls=[call]))
            started = time.perf_counter()
            chat.ask()
            times[call.name].append(time.perf_counter() - started)
    assert path.read_text() == f"API_KEY={KEY} # {TURNS}\n{rest}"
    return {name: statistics.median(each) * 1000 for name, each in times.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Model() as model, launch(Path(scratch, "dsh"), model) as host:
        timed(Chat(host, model), 20, "[KEY]")  # to warm up
        for lines in 20, 2_000, 40_000:
            plain, replaced = (timed(Chat(host, model), lines, seen) for seen in (KEY, "[KEY]"))
            print(f"{lines:6} lines:", *(f"{name} {plain[name]:.0f} -> {replaced[name]:.0f} ms" for name in plain))


if __name__ == "__main__":
    main()
