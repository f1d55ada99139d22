"""Replay sessions through the real host, with its own compaction and with autopilot: autopilot_host.py LOG...

Both start at 64k tokens, in an 80k window, so the host keeps its default 16%. The model repeats each recorded reply
and the tools their recorded output. The loopback server counts a request's prefix as cached as far as it equals the
previous request. The host's summary and the notes are filler of a fixed size, returned at once. The user reads
each answer for half a second, which no pause counts.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path

from dsh_shears.conversation.model import Message
from dsh_shears.demo.loopback import Call, Reply
from dsh_shears.dsh.log.reader import Log

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.hosts import launch
from support.model import Model

WINDOW, THRESHOLD = 80_000, 64_000
READING = 0.5  # seconds
RULES = ["Never commit without asking me first.", "所有注释都用英文写。", "Keep every line under 120 columns."]
RECORDED_TOOLS = """
import { readFileSync } from "node:fs";
export const inject = ["tools"];
export function apply(ctx) {
  const outputs = JSON.parse(readFileSync(process.env.RECORDED, "utf8"));
  ctx.on("agent/created", ({ agent }) => {
    for (const name of ["read", "write", "edit", "bash"]) {
      const { description, parameters } = ctx.tools.get(name, agent);
      const output = { schema: { type: "string" }, render: (_, text) => [{ type: "text", text }] };
      const execute = async (_, { callId }) => {
        const [text, failed] = outputs[callId];
        if (failed) throw new Error(text);
        return text;
      };
      agent.ctx.get("tools").register({ name, description, parameters, output, execute });
    }
  }, { global: true });
}
"""


class Meter(Model):
    """Keeps what each request cost, and when it came."""

    def __init__(self, summary_tokens: int) -> None:
        super().__init__(
            lambda r: "- " + "word " * int(summary_tokens / 1.35) if r.kind == "summary" else None, record=False
        )
        self.calls: list[tuple[str, float, dict[str, int], int]] = []
        self.reading = 0.0  # so far

    def usage(self, request, reply):
        usage = super().usage(request, reply)
        came = time.perf_counter() - self.reading
        self.calls.append((request.kind, came, usage, sum(rule in request.text for rule in RULES)))
        return usage


def reply_of(message: Message) -> Reply:
    calls = [Call(b.name, json.loads(b.arguments), b.id) for b in message.content if b.type == "tool-call"]
    return Reply(message.text, "".join(b.text for b in message.content if b.type == "reasoning"), calls=calls)


def replay(path: Path, mode: str, summary_tokens: int, price: float) -> str:
    log, autopilot = Log(path), mode != "stock"
    firsts = set()  # the requests that open a turn, whose usual gap is longer
    recorded = list(zip(log.nodes.values(), log.messages(log.nodes), strict=True))
    with tempfile.TemporaryDirectory() as scratch, Meter(summary_tokens) as model:
        outputs = Path(scratch, "outputs.json")
        outputs.write_text(json.dumps({m.tool_call_id: [m.text, m.is_error] for _, m in recorded if m.role == "tool"}))
        settings = (
            {"autopilot": True, "autopilotThreshold": str(THRESHOLD), "autopilotMode": mode} if autopilot else None
        )
        options = {"probes": {"recorded": RECORDED_TOOLS}, "env": {"RECORDED": str(outputs)}, "start": False}
        with launch(Path(scratch, "dsh"), model, plugin=autopilot, settings=settings, window=WINDOW, **options) as host:
            session = host.create_session("Replay")
            host.prompt(session, " ".join(RULES))
            for rule in RULES * autopilot:
                host.post("/api/shears/pins/put", {"sessionId": session, "text": rule})
            for _, turn in groupby(recorded, key=lambda pair: pair[0].turn):
                messages = [message for _, message in turn]
                replies = [reply_of(m) for m in messages if m.role == "assistant" and m.content]
                steps = [reply for reply in replies if reply.calls]
                model.queue(*steps, replies[-1] if replies and replies[-1].text and not replies[-1].calls else "OK")
                firsts.add(sum(call[0] == "agent" for call in model.calls))
                end = host.prompt(session, "\n".join(m.text for m in messages if m.role == "user") or "Go on.")
                assert end.kind == "completed", end
                time.sleep(READING)
                model.reading += READING
            pruned = len(host.events(session, "compaction/prune"))

    calls = [call for call in model.calls if call[0] != "title"]
    agent = [call for call in calls if call[0] == "agent"]
    size = [usage["input_tokens"] + usage["cache_read_input_tokens"] for _, _, usage, _ in agent]
    cost = sum(usage["input_tokens"] + price * usage["cache_read_input_tokens"] for _, _, usage, _ in calls)
    gaps = {i: 1000 * (agent[i][1] - agent[i - 1][1]) for i in range(1, len(agent))}
    usual = {first: statistics.median(gaps[i] for i in gaps if (i in firsts) == first) for first in (False, True)}
    pauses = [gap - usual[i in firsts] for i, gap in gaps.items() if size[i] < 0.8 * size[i - 1]]
    return (
        f"{mode:6} {len(agent)} requests, weighted input {cost:,.0f}, "
        f"largest request {max(size):,}, {len(calls) - len(agent)} summarizer calls, {len(pauses)} cuts "
        f"({pruned} prune events), pause {statistics.median(pauses):.0f} ms median, {max(pauses):.0f} ms longest, "
        f"rules word for word in the worst request {min(call[3] for call in agent)}/{len(RULES)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--modes", nargs="+", default=["stock", "digest", "notes"])
    parser.add_argument("--summary-tokens", type=int, default=2_000)
    parser.add_argument("--price", type=float, default=0.1, help="of a cached token, against an uncached one")
    args = parser.parse_args()
    for path in args.logs:
        print(path.parent.name)
        for mode in args.modes:
            print(" ", replay(path, mode, args.summary_tokens, args.price), flush=True)


if __name__ == "__main__":
    main()
