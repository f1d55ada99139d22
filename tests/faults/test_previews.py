"""What ends a preview and what does not, and that its model call ends with it."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from faults.rig import linux, probe, reload_plugin, until
from support.host import Host
from support.wire import Chat, turns_in

from dsh_shears.demo.loopback import Gate, Reply

SUMMARIZE = {"t1": "summarize"}


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model).fill(3, lines=60)


@pytest.fixture
def held(model):
    model.queue(reply := Reply("The start of a summary", gate=Gate()), kind="summary")
    return reply.gate


def assert_ended(chat, name, reason):
    assert chat.get("preview/status", previewId=name) == {"alive": False, "reason": reason}
    assert chat.refused("preview/apply", previewId=name)["details"]["reason"] == reason
    assert not chat.host.events(chat.id, "compaction/start")


def replace_first_prompt(chat):
    seq = chat.get("turn", turn=1)["messages"][0]["seq"]
    probe(chat.host, "replace", sessionId=chat.id, seq=seq, text="From another plugin.")


def model_connections(model):
    """How many connections to the loopback model are open at both ends."""
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return sum(row[1].endswith(f":{urlsplit(model.url).port:04X}") and row[3] == "01" for row in rows)


def test_another_plugin_replacing_history_ends_a_preview(chat):
    name = chat.preview(SUMMARIZE)["preview"]["id"]
    replace_first_prompt(chat)
    assert_ended(chat, name, "changed")
    assert "From another plugin." in chat.ask().text and turns_in(chat.last, "answer") == [1, 2, 3]


def test_another_plugin_replacing_history_stops_a_summary_in_flight(chat, held):
    with ThreadPoolExecutor() as pool:
        creating = pool.submit(chat.preview, SUMMARIZE)
        held.wait()
        replace_first_prompt(chat)
        assert creating.result()["error"]["details"]["reason"] == "changed"
    held.release()
    assert "The start of" not in chat.ask().text


def test_another_plugin_replacing_history_makes_a_pending_edit_stale(chat, shears):
    shears("omit", chat.id, "--from", 1)
    probe(chat.host, "replace", sessionId=chat.id, seq=chat.host.events(chat.id, "user/message")[0]["seq"], text="Its.")
    assert turns_in(chat.ask(), "answer") == [1, 2, 3] and ("omit", "stale") in chat.history()


def test_a_summary_outlives_a_change_of_model_and_keeps_the_name_of_its_own(chat, select_model):
    name = chat.preview(SUMMARIZE)["preview"]["id"]
    select_model(chat, "another")
    assert chat.ask().body["model"] == "another"
    chat.post("preview/apply", previewId=name)
    assert chat.get("history")["entries"][0]["route"] == "deepseek-official/deepseek-flash"


@pytest.mark.parametrize("restart", [reload_plugin, Host.restart], ids=["plugin", "host"])
def test_a_paid_and_edited_summary_outlives_a_restart(chat, model, restart):
    name = chat.preview(SUMMARIZE)["preview"]["id"]
    name = chat.post("preview/revise", previewId=name, texts={"r0": "My own words."})["id"]
    restart(chat.host)
    assert chat.get("preview/get")["preview"]["id"] == name
    chat.post("preview/apply", previewId=name)
    assert "My own words." in chat.ask().text and turns_in(chat.last) == [2, 3] and len(model.seen("summary")) == 1


@linux
def test_a_range_that_was_paid_for_outlives_an_engine_killed_during_the_next(chat, model, rig):
    chat.fill(1)
    choices = {"t1": "summarize", "t3": "summarize"}
    model.queue("The first.", second := Reply("The sec", gate=Gate()), "The second.", kind="summary")
    with ThreadPoolExecutor() as pool:
        creating = pool.submit(chat.preview, choices)
        second.gate.wait()
        os.kill(rig.pid, signal.SIGKILL)
        assert creating.result()["error"]["code"] == "engine-unavailable"
    first, last = until(lambda: chat.preview(choices).get("preview"))["ranges"]
    assert "The first." in first["text"] and "The second." in last["text"] and len(model.seen("summary")) == 3


@linux
@pytest.mark.parametrize("how", ["cancel", "killed engine"])
def test_the_model_call_is_closed_with_its_preview(chat, held, model, rig, how):
    body = json.dumps({"sessionId": chat.id, "choices": [{"key": "t1", "action": "summarize"}]})
    with closing(HTTPConnection(urlsplit(chat.host.url).netloc)) as browser:
        headers = {"cookie": chat.host.cookie, "content-type": "application/json"}
        browser.request("POST", "/api/shears/preview/create", body, headers)
        with browser.getresponse() as lines:
            assert "progress" in json.loads(lines.readline())
            held.wait()
            assert model_connections(model) == 1
            if how == "killed engine":
                os.kill(rig.pid, signal.SIGKILL)
                assert json.loads(lines.readlines()[-1])["error"]["code"] == "engine-unavailable"
    until(lambda: not model_connections(model))
    assert chat.history() == [] and len(model.seen("summary")) == 1


def test_acp_status_says_when_the_tool_mode_allows_no_direct_call(shared_host, model):
    probe(shared_host, "addTool", name="acp_status")
    native, restricted = (Chat(shared_host, model, shared_host.create_session(preset=p)) for p in ("standard", "ptc"))
    native.ask(), restricted.ask()
    assert native.post("acp/run") == {"text": "It ran."}
    assert restricted.get("acp/status") == {"available": True}
    assert restricted.refused("acp/run")["code"] == "acp-restricted"
