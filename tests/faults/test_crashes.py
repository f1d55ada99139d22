"""kill -9 of the engine, the CLI and the host at each stage of an edit. It is applied once or not at all."""

import json
import signal
from contextlib import suppress
from http.client import HTTPException

import pytest
import zstandard
from faults.rig import linux, probe
from support.wire import Chat, starts_with, turns_in

pytestmark = linux
IN_THE_STORE = [("planned", False), ("flagged", False), ("uncommitted", False), ("committed", True)]


def assert_omitted(chat, before, applied):
    """Turn 2 is omitted once, and can be brought back; or nothing has happened."""
    request = chat.ask()
    assert turns_in(request) == ([1, 3, 4] if applied else [1, 2, 3, 4])
    assert request.text.count("left out") == len(chat.host.events(chat.id, "compaction/summary")) == applied
    assert chat.history() == [("omit", "active")] * applied
    if applied:
        chat.post("undo")
    assert starts_with(chat.ask(), before)


@pytest.mark.parametrize(("stage", "applied"), [*IN_THE_STORE, ("sent-append", True), ("flushed", True)])
def test_the_engine_is_killed(chat, rig, stage, applied):
    before = chat.last
    rig.arm(stage)
    assert chat.refused("omit", first=2)["code"] == "engine-unavailable" and rig.fired
    assert_omitted(chat, before, applied)


@pytest.mark.parametrize(("stage", "applied"), IN_THE_STORE)
def test_the_cli_is_killed(chat, rig, stage, applied):
    before = chat.last
    rig.arm(stage)
    assert rig.cli("omit", chat.id, "--from", 2).returncode == -signal.SIGKILL
    assert_omitted(chat, before, applied)


def test_the_engine_is_killed_as_it_writes_a_pending_edit_inside_a_turn(chat, rig, shears):
    before = chat.last
    shears("omit", chat.id, "--from", 2)
    rig.arm("sent-append")
    assert_omitted(chat, before, True)
    assert rig.fired


def test_a_flag_that_a_crash_left_up_comes_down_again(chat, rig):
    rig.arm("flagged")
    chat.refused("drop", first=2)
    chat.post("pins/delete", id=chat.post("pins/put", text="Use tabs.")["id"])
    with rig.down():
        assert turns_in(chat.ask()) == [1, 2, 3, 4]


@pytest.mark.parametrize("stage", ["committed", "appended", "flushed"])
def test_the_host_is_killed(chat, rig, stage):
    before, host = chat.last, chat.host
    if stage == "appended":
        probe(host, "dieBeforeFlush")
    else:
        rig.arm(stage, "host")
    with suppress(OSError, HTTPException):
        chat.try_post("omit", first=2)
    assert host.process.wait(60) == -signal.SIGKILL
    host.restart()
    assert_omitted(chat, before, True)


def tear(path, size, lines):
    """Of all that follows `size`, leave that many whole lines and a piece of the next, in an unfinished frame."""
    data = path.read_bytes()
    batch = zstandard.ZstdDecompressor().decompressobj(read_across_frames=True).decompress(data[size:])
    kept = b"".join(batch.splitlines(keepends=True)[: lines + 1])[:-10]
    frame = zstandard.ZstdCompressor(write_checksum=True).compressobj()
    path.write_bytes(data[:size] + frame.compress(kept) + frame.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK))
    return [json.loads(line)["type"] for line in kept.splitlines()[:-1]]


def test_a_log_torn_anywhere_in_our_batch_opens_and_the_edit_is_whole_or_counted(shared_host, model, shears):
    cases = []
    for lines in range(7):
        chat = Chat(shared_host, model).fill(5, lines=130)
        size = chat.log_path.stat().st_size
        cases.append((chat, chat.last, size, lines))
        chat.post("omit", first=2, last=4)
    shared_host.stop()
    torn = [tear(chat.log_path, size, lines) for chat, _, size, lines in cases]
    assert torn[-1][2:] == ["user/message", "compaction/end", "compaction/prune", "user/message"]
    shears("pin", cases[1][0].id, "--text", "No compaction is running.")
    shears("undo", cases[1][0].id)
    shared_host.start()

    for chat, before, _, lines in cases:
        request = chat.ask()
        (entry,) = [entry for entry in chat.get("history")["entries"] if entry["kind"] == "omit"]
        assert entry["state"] == "active" and request.text.count("left out") == 1
        left = sum(f"{word}-{turn}" in request.text for word in ("question", "answer") for turn in (2, 3, 4))
        assert entry["partial"] == (0 < entry["landed"] < entry["planned"]) == bool(left), lines
        chat.post("undo", id=entry["id"])
        assert starts_with(chat.ask(), before)
    shared_host.restart()
    for chat, *_ in cases:
        assert chat.command("/compact")["kind"] == "success"
