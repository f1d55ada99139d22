"""Reading a log's file: as it grows, when it is torn or damaged, and at its limits."""

import hashlib
import json
import random
import tracemalloc

import pytest
import zstandard
from support.logs import LogBuilder, frame, line

from dsh_shears.conversation.tokens import message_parts
from dsh_shears.dsh.log import fold, frames
from dsh_shears.dsh.log import reader as session
from dsh_shears.dsh.log.reader import Log
from dsh_shears.locale.errors import ShearsError


@pytest.fixture(params=["zstd", "plain"])
def built(home, request):
    built = LogBuilder(home, plain=request.param == "plain")
    built.turn("one")
    built.write()
    return built


def noise(size, seed=0):
    return random.Random(seed).randbytes(size // 2).hex()


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def refusal(call, *args):
    with pytest.raises(ShearsError) as raised:
        call(*args)
    assert "\n" not in str(raised.value)
    return raised.value


def peak_memory(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_refresh_reads_only_what_is_new(built):
    log = Log(built.path)
    with built.path.open("r+b") as file:
        file.write(b"spoilt")
    seqs = built.turn("two")
    built.write()
    log.refresh()
    assert (log.surface, log.epoch, log.messages(seqs)[0].text) == (built.surface, 0, "two")


def test_a_write_seen_at_any_byte_is_read_once_it_is_whole(built):
    log = Log(built.path)
    built.turn("two")
    for byte in built.batch():
        append(built.path, bytes([byte]))
        log.refresh()
        assert log.surface == built.surface[: len(log.surface)]
    assert (log.torn, log.nodes, log.fingerprint()) == (False, Log(built.path).nodes, Log(built.path).fingerprint())
    assert log.surface == built.surface


def test_a_torn_frame_is_read_up_to_the_tear(built):
    turns = [built.turn(noise(100_000, seed)) for seed in range(6)]
    append(built.path, built.batch()[:-2000])
    log = Log(built.path)
    assert log.torn
    assert turns[4][1] <= log.last_node < turns[5][0]
    assert json.loads(log.raw(turns[4])[0]) == built.events[turns[4][0]]


@pytest.mark.parametrize("kept", [3, 200_000])
def test_a_torn_frame_may_be_taken_back_and_written_anew(built, kept):
    whole, other = built.path.read_bytes(), built.fork("other")
    other.events.pop()
    other.written = built.written
    built.turn("lost", noise(500_000))
    batch = built.batch()
    append(built.path, batch[:kept])
    log = Log(built.path)
    seqs = other.turn("written anew", noise(500_000))
    built.path.write_bytes(whole + other.batch())
    log.refresh()
    assert (log.torn, log.surface, log.messages(seqs)[0].text) == (False, other.surface, "written anew")


@pytest.mark.parametrize(("how", "turns"), [("rename", 3), ("overwrite", 3), ("overwrite", 0)])
def test_another_file_in_its_place_is_read_from_the_start(built, tmp_path, how, turns):
    log = Log(built.path)
    other = LogBuilder(tmp_path, "other", plain=built.plain)
    for _ in range(turns):
        other.turn(noise(999))
    if how == "rename":
        other.write().replace(built.path)
    else:
        built.path.write_bytes(other.write().read_bytes())
    log.refresh()
    assert (log.epoch, log.header.id, log.surface) == (1, "other", other.surface)


def test_damage_is_reported_at_every_refresh_until_it_is_mended(built):
    log, good = Log(built.path), built.path.read_bytes()
    built.turn("two")
    batch = built.batch()
    append(built.path, batch + b"damage\n")
    assert [refusal(log.refresh).code, refusal(log.refresh).code] == ["bad-log"] * 2
    built.path.write_bytes(good + batch)
    log.refresh()
    assert log.surface == built.surface


def test_a_log_that_is_gone_or_empty_says_so(built):
    log = Log(built.path)
    built.path.write_bytes(b"")
    assert refusal(log.refresh).code == refusal(Log, built.path.parent).code == "bad-log"
    built.path.unlink()
    assert refusal(log.refresh).code == "session-not-found"


def test_a_flipped_bit_is_never_read_as_other_text(home):
    built = LogBuilder(home)
    seqs = built.turn("one", "two")
    good = built.write().read_bytes()
    for at in range(len(good)):
        built.path.write_bytes(good[:at] + bytes([good[at] ^ 16]) + good[at + 1 :])
        try:
            log = Log(built.path)
        except ShearsError:
            continue
        assert log.torn or [message.text for message in log.messages(seqs)] == ["one", "two"]


def test_the_magic_number_inside_a_frame_is_not_a_frame(home):
    built = LogBuilder(home)
    built.write()
    built.event("other/event", "MAGIC")
    built.turn("one")
    data = b"".join(map(line, built.events)).replace(b"MAGIC", zstandard.FRAME_HEADER)
    stored = zstandard.FRAME_HEADER + b"\0\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data
    append(built.path, stored)
    assert Log(built.path).surface == built.surface


@pytest.mark.parametrize(("version", "word"), [(0, "older"), (3, "older"), (5, "newer")])
def test_other_formats_are_named(home, version, word):
    error = refusal(Log, LogBuilder(home, version=version, createdAt="shaped otherwise").write())
    assert (error.code, word in str(error)) == ("unsupported-format", True)


def test_folded_messages_and_exact_lines_come_back_in_the_order_asked(built):
    turns = []
    for seed in range(8):
        turns.append(built.turn(noise(90_000, seed), f"answer {seed}"))
        built.write()
    built.compact(turns[0][0], turns[6][1])
    log = Log(built.write())
    seqs = [turns[index][1] for index in (7, 5, 0, 5)]
    assert [message.text for message in log.messages(iter(seqs))] == ["answer 7", "answer 5", "answer 0", "answer 5"]
    assert log.raw(seqs) == [line(built.events[seq])[:-1] for seq in seqs]
    assert log.fingerprint() == hashlib.sha256(built.path.read_bytes()).hexdigest()


def test_a_context_too_large_to_hold_is_measured_in_one_pass_and_bounded_memory(built, monkeypatch):
    monkeypatch.setattr(session, "HELD_BYTES", 200_000)
    turns = [built.turn(f"prompt {seed}", noise(50_000 + seed)) for seed in range(200)]
    built.write()
    assert peak_memory(lambda: Log(built.path)) < 4_000_000
    log = Log(built.path, message_parts)
    expected = [message_parts(message) for message in log.messages(log.surface)]
    built.path.unlink()
    assert log.measures(log.surface) == expected
    assert log.messages(turns[0][:1])[0].text == "prompt 0"


def test_an_endless_line_is_refused_in_bounded_memory(home):
    path = LogBuilder(home).write()
    with path.open("ab") as file, zstandard.ZstdCompressor(1).stream_writer(file) as writer:
        for _ in range(300):
            writer.write(b"x" * (1 << 20))
    assert peak_memory(lambda: refusal(Log, path)) < 80 << 20
    assert "64 MiB" in str(refusal(Log, path))


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [(frames, "MAX_LOG_BYTES", 5000), (frames, "MAX_LINE_BYTES", 5000), (fold, "MAX_EVENTS", 12)],
)
def test_a_log_past_a_limit_is_refused(built, monkeypatch, module, limit, value):
    monkeypatch.setattr(module, limit, value)
    log = Log(built.path)
    built.turn("x" * 3_000_000)
    built.write()
    assert refusal(log.refresh).code == "log-too-large"


def test_deep_nesting_and_half_a_line_are_damage(home):
    for name, data in {"deep": b'{"data":' + b"[" * 100_000 + b"\n", "half": b'{"type":'}.items():
        path = LogBuilder(home, name).write()
        append(path, frame(data))
        assert refusal(Log, path).code == "bad-log"
