"""The `sdk` profile has no browser, no routes and no session controller. Edits and slash commands work there too."""

import json
from types import SimpleNamespace

from deepseek_harness import DeepSeekHarness
from faults.rig import until
from support.hosts import add_probe
from support.wire import turns_in

from dsh_shears.demo.host import OFF, model_row
from dsh_shears.install.install import install

# The SDK's protocol has no commands, so this front end runs the line in `command` and answers in `result`.
FRONT_END = """
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
export const inject = ['agents', 'commands']
export function apply(ctx) {
  const timer = setInterval(async () => {
    if (!existsSync('command')) return
    const line = readFileSync('command', 'utf8')
    rmSync('command')
    const done = await ctx.commands.execute(ctx.agents.list()[0], line, [], new AbortController().signal)
    writeFileSync('draft', JSON.stringify(done?.result ?? {}))
    renameSync('draft', 'result')
  }, 20)
  ctx.effect(() => () => clearInterval(timer))
}
"""


def test_commands_and_cli_edits_reach_the_model_with_no_browser(home, model, shears, tmp_path):
    def command(line):
        (tmp_path / "line").write_text(line)
        (tmp_path / "line").rename(tmp_path / "command")
        until((tmp_path / "result").exists)
        result = json.loads((tmp_path / "result").read_text(encoding="utf-8"))
        (tmp_path / "result").unlink()
        assert result["kind"] == "success", result
        return result["text"]

    def ask():
        assert session.run("Go on").finish_reason == "completed"
        return model.last

    install(home, "sdk")
    add_probe(SimpleNamespace(profile=home / "profiles" / "sdk"), "front-end", FRONT_END)
    (quiet := tmp_path / "quiet.yml").write_text(json.dumps([model_row(), *({"id": i, "disabled": True} for i in OFF)]))
    options = {"dsh_home": str(home), "cwd": str(tmp_path), "patches": (str(quiet),), "model": "deepseek-flash"}
    with DeepSeekHarness(**options, base_url=model.url, api_key="scripted", env={"NO_PROXY": "127.0.0.1"}) as harness:
        session = harness.start_session()
        for turn in range(1, 6):
            model.queue(f"answer-{turn}. " + f"Sentence {turn} goes on for a while. " * 300)
            session.run(f"question-{turn}.")
        assert "The next request is about" in command("/shears") and "1 changed" in command("/compare 1 2")
        command("/drop 1-2")
        shears("omit", session.id, "--from", 3)
        assert turns_in(ask()) == [4, 5] and "/drop" not in model.last.text
        command("/undo"), command("/undrop")
        before = ask()
        assert turns_in(before) == [1, 2, 3, 4, 5]
        command("/trim deep")
        assert len(ask().text) < len(before.text) / 2
