"""Slash commands, and the ACP button's route, beside other plugins."""

import re

import pytest
from support.wire import Chat

OTHER_PLUGIN = """
export const inject = ['commands', 'tools']
export function apply(ctx) {
  ctx.commands.register({ name: 'undo', description: 'Theirs', handler: () => ({ kind: 'success', text: 'theirs' }) })
  let mode = 'ok'
  let dispose
  ctx.commands.register({ name: 'acp', description: 'Set up', input: { hint: 'mode' }, handler: ({ rawInput }) => {
    mode = rawInput.trim()
    dispose ??= ctx.tools.register({
      name: 'acp_status', description: 'Status', parameters: { type: 'object', properties: {} },
      output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
      execute: async () => {
        if (mode === 'fail') throw new Error('no index')
        return mode === 'hang' ? new Promise(() => {}) : '<b>42% used</b>'
      },
    })
    return { kind: 'success' }
  } })
}
"""


@pytest.fixture(scope="module")
def shared_options():
    return {"lean": True, "probes": {"other-plugin": OTHER_PLUGIN}}


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model).fill(2, lines=200)


def run(chat, line):
    result = chat.command(line)
    assert result["kind"] == "success", result
    return result["text"]


def test_commands_edit_the_context_and_stay_out_of_it(chat):
    chat.fill(4, lines=200)
    assert "turns 2-3, 5" in run(chat, "/drop 2 - 3，5")
    run(chat, "/undrop 3")
    run(chat, "/pin Use tabs.")
    assert "Use tabs." in run(chat, "/pin")
    text = chat.ask().text
    assert [turn for turn in range(1, 7) if f"question-{turn}" in text] == [1, 3, 4, 6]
    assert "Use tabs." in text and "/drop" not in text and "tokens" not in text
    run(chat, "/undrop")
    run(chat, "/trim deep")
    assert "file-2 line 150" not in chat.ask().text
    assert {entry["by"] for entry in chat.get("history")["entries"]} == {"command"}


def test_reports_are_plain_text(chat):
    report = run(chat, "/shears")
    assert f"{chat.get('state')['tokens']:,} tokens" in report and "tool output" in report
    assert run(chat, "/compare 1 2").splitlines()[1:] == ["- answer-1.", "+ answer-2."]
    assert re.fullmatch(r".*not “five”.\nUsage: /drop \[TURNS] .*", chat.command("/drop five")["text"])
    assert "no turn 9" in chat.command("/drop 9")["text"]


def test_a_chinese_session_is_answered_in_chinese(shared_host, model):
    chat = Chat(shared_host, model).turn("请帮我读这个文件").turn("请再读另一个文件").turn("谢谢，请继续")
    assert run(chat, "/drop 1～2").startswith("已屏蔽第 1-2 轮：")
    assert "工具输出" in run(chat, "/shears")


def test_another_plugin_keeps_its_command_and_ours_is_still_reachable(chat):
    run(chat, "/drop 1")
    assert run(chat, "/undo") == "theirs" and chat.history() == [("drop", "active")]
    run(chat, "/shears undo")
    assert chat.history() == [("drop", "undone")]


def test_acp_status_runs_only_when_the_tool_is_there(shared_host, model):
    chat = Chat(shared_host, model).turn()
    assert chat.get("acp/status") == {"available": False}
    assert chat.refused("acp/run")["code"] == "acp-absent"
    chat.command("/acp ok")
    assert chat.get("acp/status") == {"available": True}
    assert chat.post("acp/run") == {"text": "<b>42% used</b>"}
    chat.command("/acp fail")
    error = chat.refused("acp/run")
    assert error["code"] == "acp-failed" and "no index" in error["message"]
    chat.command("/acp hang")
    assert chat.refused("acp/run")["code"] == "acp-timeout"
