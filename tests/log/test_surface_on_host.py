"""Our fold of a log equals the host's own surface: the same seqs, and the same messages."""

import json

import msgspec
import pytest
from support.hosts import chat, png

from dsh_shears.conversation.model import Message
from dsh_shears.demo.host import model_row
from dsh_shears.demo.loopback import Call, Gate, Reply
from dsh_shears.dsh.host import DshHost
from dsh_shears.dsh.log.reader import Log

PROBE = """
export const inject = ["connection", "sessionController", "systemPrompt"];
export function apply(ctx) {
  const route = (name, answer) => ctx.effect(() => ctx.connection.fetch.register({
    path: `/api/probe/${name}`, methods: ["POST"], requestBody: "buffered",
    fetch: async (request) => Response.json(await answer(await request.json())),
  }));
  route("surface", async ({ sessionId }) => {
    const { session } = (await ctx.sessionController.resolveAgent(sessionId)).agent;
    const { nodes, contentGeneration } = session.surface;
    return { nodes, generation: contentGeneration, messages: session.deriveMessages() };
  });
  let remove;
  route("instruct", ({ text }) => {
    remove?.();
    remove = text ? ctx.systemPrompt.section({ name: "probe", order: 5, text }) : undefined;
    return {};
  });
}
"""


@pytest.fixture(scope="module")
def shared_options():
    row = model_row()
    row["config"] |= {"maxImagesPerRequest": 2, "imageOffloadCountQuantum": 1}
    return {"plugin": False, "lean": True, "compact_at": 30_000, "probes": {"probe": PROBE}, "patches": [row]}


@pytest.fixture
def agreed(shared_host):
    """Compare a log that has followed the session, and one read afresh, with the host."""
    followers = {}

    def agreed(session):
        last_seq = shared_host.events(session)[-1]["seq"]
        theirs = shared_host.post("/api/probe/surface", {"sessionId": session}).json
        messages = json.dumps(theirs["messages"], ensure_ascii=False).replace("\ud83d", "\ufffd")
        fresh = Log(DshHost(shared_host.home).locate(session))
        follower = followers.setdefault(session, fresh)
        follower.refresh()
        for log in (fresh, follower):
            assert (log.surface, log.generation, log.last_seq) == (theirs["nodes"], theirs["generation"], last_seq)
            sent = [seq for seq in log.surface if not log.nodes[seq].empty]
            assert log.messages(sent) == msgspec.json.decode(messages, type=list[Message])
            assert log.epoch == 0
        return fresh

    return agreed


def live(log):
    return [log.nodes[seq] for seq in log.surface]


def test_tools_reasoning_and_awkward_text(shared_host, model, agreed):
    awkward = "剪刀\u2028\u0085\0 half \ud83d"
    (shared_host.workspace / "note.txt").write_text("第一行\nsecond", encoding="utf-8")
    calls = [Call("read", {"file_path": "note.txt"}), Call("read", {"file_path": "missing.txt"})]
    model.queue(Reply(reasoning="Look.", calls=calls), awkward)
    log = agreed(chat(shared_host, "Read it"))
    asking, found, missing, answer = log.messages(log.surface[-4:])
    assert (log.nodes[log.surface[-4]].calls, found.is_error, missing.is_error) == (2, False, True)
    assert found.tool_call_id == asking.content[1].id
    assert answer.text == awkward.replace("\ud83d", "\ufffd")
    assert (log.window, log.route.model) == (1_000_000, "deepseek-flash")
    assert "read" in [tool["name"] for tool in json.loads(log.tools)]
    assert log.nodes[log.last_node].usage.cache_read_tokens > 1000


def test_manual_and_automatic_compactions(shared_host, agreed):
    session = chat(shared_host, "word " * 4000, "more " * 4000)
    agreed(session)
    shared_host.command(session, "/compact")
    agreed(session)
    for prompt in ("last " * 12_000, "next " * 12_000, "and then"):
        shared_host.prompt(session, prompt)
        log = agreed(session)
    manual, *automatic = [compaction for compaction in log.compactions if compaction.checkpoint]
    assert (manual.command, manual.turn, manual.open) == ("compact", None, False)
    assert manual.checkpoint in log.nodes[automatic[0].checkpoint].replaces
    assert automatic[0].turn > 2
    assert log.surface != sorted(log.surface)
    assert "word " * 4000 in [message.text for message in log.messages(log.nodes[manual.checkpoint].replaces)]


def test_pruned_tool_results(shared_host, model, agreed):
    (shared_host.workspace / "long.txt").write_text("a line of a long file, to be pruned later on\n" * 900)
    model.queue(*[Reply(calls=[Call("read", {"file_path": "long.txt"})]) for _ in range(3)], "Done")
    log = agreed(chat(shared_host, "Read it three times", "Go on"))
    pruned = next(log.nodes[seq] for seq in log.replacements if log.nodes[seq].role == "tool")
    short, original = log.messages([pruned.seq, *pruned.replaces])
    assert short.id == original.id
    assert len(short.text) < len(original.text) / 2


def test_forks(shared_host, agreed):
    parent = chat(shared_host, "word " * 4000, "more " * 4000)
    shared_host.command(parent, "/compact")
    shared_host.prompt(parent, "three")
    child = shared_host.fork(parent)
    agreed(child)
    shared_host.prompt(child, "four")
    grandchild = shared_host.fork(child)
    shared_host.prompt(grandchild, "five")
    logs = [agreed(session) for session in (parent, child, grandchild)]
    assert [log.inherited_turn for log in logs] == [0, 3, 4]
    assert [log.header.parent_session for log in logs] == [None, parent, child]


def test_turns_that_do_not_complete(shared_host, model, agreed):
    gate = Gate()
    model.queue(Reply("Half an ans", gate=gate), Reply("No.", status=400), Reply(stop="max_tokens"))
    session = shared_host.create_session()
    shared_host.send(session, "one")
    gate.wait()
    shared_host.cancel(session)
    shared_host.wait(session)
    for prompt in ("two", "three", "four"):
        agreed(session)
        shared_host.prompt(session, prompt)
    log = agreed(session)
    assert [turn.reason for turn in log.turns.values()] == ["aborted", "error", "max-tokens", "completed"]
    assert [(node.turn, node.role) for node in live(log) if node.empty] == [(3, "assistant")]


def test_images_and_their_offload(shared_host, agreed):
    session = shared_host.create_session()
    for colours in ([(1, 0, 0), (2, 0, 0)], [(3, 0, 0)]):
        assert shared_host.prompt(session, "Look", images=[png(colour) for colour in colours]).kind == "completed"
        log = agreed(session)
    blocks = [block for message in log.messages(log.surface) for block in message.content]
    assert [block.offloaded for block in blocks if block.type == "image"] == [True, False, False]


def test_system_updates(shared_host, agreed):
    session = chat(shared_host, "one")
    for text in ("Answer in verse.", ""):
        assert shared_host.post("/api/probe/instruct", {"text": text}).status == 200
        shared_host.prompt(session, "word " * 3000)
        log = agreed(session)
    assert [node.turn for node in live(log) if node.role == "system"] == [1, 2, 3]
    shared_host.command(session, "/compact")
    shared_host.prompt(session, "after")
    agreed(session)


def test_a_torn_tail_that_the_host_repairs(shared_host, agreed):
    session = chat(shared_host, "one", "two")
    path = DshHost(shared_host.home).locate(session)
    shared_host.stop()
    path.write_bytes(path.read_bytes()[:-9])
    log = Log(path)
    assert log.torn
    shared_host.start()
    shared_host.prompt(session, "three")
    log.refresh()
    assert (log.torn, log.nodes) == (False, agreed(session).nodes)


def test_the_list_shows_a_rename_at_once_and_latest_skips_a_blank_session(shared_host):
    session = chat(shared_host, "one", title="First name")
    shared_host.call("session/rename", request={"sessionId": session, "title": "新的名字"})
    shared_host.events(session)
    shared_host.events(shared_host.create_session())
    assert {listing.id: listing.title for listing in DshHost(shared_host.home).list_sessions()}[session] == "新的名字"
    assert DshHost(shared_host.home).resolve("latest") == DshHost(shared_host.home).locate(session)
