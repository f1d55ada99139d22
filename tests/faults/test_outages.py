"""The engine cannot answer, or may not edit. A session with edits fails clearly, and the others carry on."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from pathlib import Path

import pytest
from faults.rig import failure_of, full_disk, linux, probe, status, until
from support.hosts import launch
from support.wire import Chat, starts_with, turns_in

from dsh_shears.demo.loopback import Call, Gate, Reply

pytestmark = linux


@pytest.mark.parametrize(("how", "cause"), [("broken", "No module named"), ("missing", "did not start")])
def test_with_no_engine_only_sessions_with_overlay_edits_fail(chat, rig, model, how, cause):
    plain, checkpointed = (Chat(chat.host, model).fill(3, steps=0) for _ in range(2))
    checkpointed.post("omit", first=2)
    chat.post("drop", first=2)
    with rig.down(how):
        message = failure_of(chat)
        assert "This session has edits" in message and cause in message and "shears doctor" in message
        assert turns_in(plain.ask()) == [1, 2, 3] and turns_in(checkpointed.ask()) == [1, 3]
        assert (status(chat.host).status, chat.refused("drop", first=1)["code"]) == (503, "engine-unavailable")
        assert chat.command("/drop 1")["kind"] == chat.command("/compact")["kind"] == "error"
        assert not model.seen("summary")
    request = chat.ask()
    assert turns_in(request) == [1, 3, 4] and "Are you there?" in request.text


def test_an_edit_made_while_the_engine_is_down_is_not_bypassed(chat, rig, shears):
    with rig.down():
        shears("omit", chat.id, "--from", 2)
        failure_of(chat)
        shears("undo", chat.id)
        assert turns_in(chat.ask()) == [1, 2, 3, 4]


def test_a_fork_made_while_the_engine_is_down_does_not_go_out_unedited(chat, rig, model):
    plain = Chat(chat.host, model).turn()
    chat.post("drop", first=2)
    with rig.down():
        fork = chat.fork()
        grandchild = fork.fork()
        assert "has edits" in failure_of(fork) and "has edits" in failure_of(grandchild)
        assert turns_in(plain.fork().ask()) == [1]
    assert turns_in(grandchild.ask()) == turns_in(fork.ask()) == [1, 3, 4]


def test_with_no_engine_a_stand_in_is_not_saved_and_no_subagent_goes_out_unedited(chat, rig, model):
    (path := chat.host.workspace / "app.env").write_text("KEY=secret")
    chat.post("replace", old="secret", new="hidden")
    work = Call("subagent", {"description": "Look", "prompt": "Look at it."})
    write = Call("write", {"file_path": "app.env", "content": "KEY=hidden"})
    gate = Gate()
    model.queue(Reply(calls=[Call("read", {"file_path": "app.env"})]), Reply(calls=[write, work], gate=gate))
    chat.host.send(chat.id, "Go on")
    gate.wait()
    with rig.down():
        gate.release()
        assert chat.host.wait(chat.id).kind == "error"
    assert path.read_text() == "KEY=secret" and {request.session for request in model.seen()} == {chat.id}
    assert chat.ask().text.count("could not be checked against the replaced texts") == 2


def test_a_hung_engine_is_replaced_and_holds_up_no_other_session(chat, rig, model):
    plain = Chat(chat.host, model).turn()
    chat.post("drop", first=2)
    pid = rig.pid
    os.kill(pid, signal.SIGSTOP)
    probe(chat.host, "watchTimers", ms=20_000)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(chat.ask)
        assert turns_in(plain.ask()) == [1] and not waiting.done()
        until(lambda: probe(chat.host, "expireTimer"))
        assert turns_in(waiting.result()) == [1, 3, 4]
    assert rig.pid != pid and not Path(f"/proc/{pid}").exists()


def test_a_full_disk_under_the_store_refuses_the_edit_and_keeps_the_earlier_ones(chat, rig):
    chat.post("drop", first=2)
    with full_disk(rig.pid, 0):
        for error in (chat.refused("drop", first=3), chat.refused("autopilot/set", enabled=True)):
            assert error["code"] == "store-unavailable" and "free space" in error["message"]
        assert turns_in(chat.ask()) == [1, 3, 4] and not chat.get("autopilot/status")["enabled"]
    assert chat.history() == [("drop", "active")]
    chat.post("drop", first=3)
    assert turns_in(chat.ask()) == [1, 4]


def test_a_fork_that_is_first_used_on_a_full_disk_goes_on_with_its_edits_once_there_is_room(chat, rig, home):
    chat.post("drop", first=2)
    with rig.down():
        fork, flags = chat.fork(), home / "shears" / "flags"
    before = {path: path.read_bytes() for path in flags.iterdir()}
    with full_disk(rig.pid, 0):
        assert "free space" in failure_of(fork) and "free space" in chat.refused("drop", first=3)["message"]
    assert {path: path.read_bytes() for path in flags.iterdir()} == before
    assert turns_in(fork.ask()) == [1, 3, 4]


def test_a_full_disk_under_the_log_is_reported_and_the_edit_is_saved_once_later(chat):
    before, log = chat.last, chat.log_bytes()
    with full_disk(chat.host.process.pid, len(log) + 40):
        outcome = chat.post("omit", first=2)
        assert outcome["warnings"]["not-saved"].startswith("Changed in memory, saving failed")
        assert (outcome["landed"], outcome["ranges"]) == (1, 1) and chat.log_bytes() == log
        error = chat.refused("omit", first=3)
        assert error["code"] == "not-saved" and "free space" in error["message"]
    assert turns_in(chat.ask()) == [1, 3, 4] and len(chat.host.events(chat.id, "compaction/summary")) == 1
    chat.post("undo")
    assert starts_with(chat.ask(), before)


def test_two_hosts_and_the_cli_share_one_home_and_only_the_owner_writes_the_log(chat, model, shears):
    before = chat.fill(4, lines=5).last
    second = launch(chat.host.home, model, plugin=False, lean=True, start=False)
    with second, ThreadPoolExecutor(6) as pool:
        elsewhere = copy(chat)
        elsewhere.host = second
        size = chat.log_path.stat().st_size
        assert elsewhere.post("omit", first=7)["state"] == "pending" and chat.log_path.stat().st_size == size
        edits = [
            *(pool.submit(shears, "drop", chat.id, "--from", turn) for turn in (1, 2)),
            *(pool.submit(elsewhere.post, "drop", first=turn) for turn in (3, 4)),
            *(pool.submit(chat.post, "drop", first=turn) for turn in (5, 6)),
        ]
        for edit in edits:
            edit.result()
        assert turns_in(chat.ask()) == [8]
        assert elsewhere.history() == [("drop", "active")] * 6 + [("omit", "active")]
        for _ in range(7):
            elsewhere.post("undo")
    assert starts_with(chat.ask(), before)
    logged = [event["seq"] for event in chat.host.events(chat.id)]
    assert logged == list(range(len(logged))) and shears.json("turns", chat.id)[-1]["turn"] == 10
