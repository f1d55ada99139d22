"""Fuzz the log reader: pip install atheris; python tests/fuzz/fuzz_log.py CORPUS_FOLDER -max_total_time=120

Whatever a file holds, reading it either works or raises ShearsError, and following it as it grows gives the same
result as reading it once. The first byte of an input picks plain text, text to compress, or zstd as it is.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))
with atheris.instrument_imports(include=["dsh_shears"]):
    from support.logs import LogBuilder, frame, image, line, text

    from dsh_shears.conversation.tokens import message_parts
    from dsh_shears.dsh.host import DshHost
    from dsh_shears.dsh.log.reader import Log
    from dsh_shears.locale.errors import ShearsError


def sample(home):
    built = LogBuilder(home, system="s")
    seqs = built.turn([text("剪 \ud83d"), image(), {"type": "new", "id": 1}], tools=[("read", {}, "x")])
    built.event("image/offload", {"targets": [{"seq": seqs[0], "imageIndexes": [0]}]})
    built.event("command/run", {"commandId": "c", "name": "compact"})
    built.title("t")
    built.compact(built.compact(seqs[0], seqs[2]), seqs[3])
    return line(built.header), b"".join(map(line, built.fork("child").events))


def read(path, follower=None):
    try:
        log = follower or Log(path, message_parts)
        log.refresh()
    except ShearsError:
        return None
    assert len(set(log.surface)) == len(log.surface)
    return log.surface, log.nodes, log.turns, log.messages(log.nodes), log.measures(log.nodes), log.raw(log.nodes)


def check(home, data):
    mode, body = data[0] % 3 if data else 0, data[1:]
    if mode == 1:
        lines = body.splitlines(keepends=True)
        body = b"".join(frame(b"".join(lines[at : at + 5])) for at in range(0, len(lines), 5))
    path = LogBuilder(home, plain=mode == 0).path
    path.parent.mkdir(parents=True, exist_ok=True)
    follower = None
    path.write_bytes(body[: len(body) // 2])
    with suppress(ShearsError):
        follower = Log(path, message_parts)
    with path.open("ab") as file:
        file.write(body[len(body) // 2 :])
    assert not follower or read(path, follower) == read(path)
    read(path)
    assert len(DshHost(home).list_sessions()) == 1
    assert DshHost(home).resolve("latest") == path
    path.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header, events = sample(Path(scratch))
        corpus = Path(sys.argv[1])
        corpus.mkdir(exist_ok=True)
        for mode, body in enumerate([header + events, header + events, frame(header) + frame(events)]):
            (corpus / f"seed{mode}").write_bytes(bytes([mode]) + body)
        atheris.Setup(sys.argv, lambda data: check(Path(scratch), data))
        atheris.Fuzz()
