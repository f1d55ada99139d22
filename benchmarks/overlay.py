"""What the plugin adds to a request of 2,000 messages, timed inside the real host: python benchmarks/overlay.py

A probe stands on both sides of our two hooks, before the step and before the call, and adds up the time between.
It flushes the log first, as the host does at both places anyway. The host's own listeners fall in that time too.
So forks of one session are timed with no plugin, with no edits, and with 200 dropped turns, 20 rewrites, 3 pins and
an undone omit, and then with a replacement as well.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from dsh_shears.install.install import install

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.hosts import launch
from support.model import Model
from support.wire import Chat

PROBE = """
export const inject = ["sessions", "connection"];
export function apply(ctx) {
  let [started, spent, times, current] = [0, 0, [], undefined];
  const start = async (session) => { await ctx.sessions.flush(session); started = performance.now(); };
  ctx.on("system-prompt/assemble", (_, __, next) => {
    spent = performance.now() - started;
    return next();
  }, { global: true });
  ctx.on("llm/stream", (_, next) => (async function* () {
    times.push(spent + performance.now() - started);
    yield* next();
  })(), { global: true });
  let outside = false;
  const fetch = async () => {
    if (!outside) { // now, so that these come before the plugin's own
      outside = true;
      const first = { global: true, prepend: true };
      ctx.on("system-prompt/assemble", (_, { agent }, next) => start(agent.session).then(next), first);
      ctx.on("llm/stream", (options, next) => options.signal === current ? next() : (async function* () {
        current = options.signal;
        await start(ctx.sessions.get(options.sessionId));
        yield* next();
      })(), first);
    }
    return Response.json(times.splice(0));
  };
  ctx.connection.fetch.register({ path: "/api/probe/times", methods: ["GET"], requestBody: "buffered", fetch });
}
"""


def timed(chat: Chat, requests: int) -> list[float]:
    chat.host.prompt(chat.id, "The first request after an edit works the overlay out.")
    chat.host.get("/api/probe/times")
    for number in range(requests):
        chat.host.prompt(chat.id, f"Request {number}")
    return chat.host.get("/api/probe/times").json


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=200)
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Model(record=False) as model,
        launch(Path(scratch, "dsh"), model, plugin=False, probes={"probe": PROBE}, start=False) as host,
    ):
        chat = Chat(host, model)
        for number in range(1_000):
            host.prompt(chat.id, f"Question {number}. " + "Some words to fill it. " * 10)
        host.restart()
        results = {"no plugin": timed(chat.fork(), args.requests)}
        install(host.home, "web")
        host.restart()
        results["no edits"] = timed(chat.fork(), args.requests)
        chat = chat.fork()
        chat.post("drop", first=100, last=299)
        chat.post("omit", first=400, last=600)
        chat.post("undo")
        for turn in range(700, 720):
            chat.rewrite(turn, "My version.")
        for number in range(3):
            chat.post("pins/put", text=f"Rule {number}")
        results["edited"] = timed(chat, args.requests)
        chat.post("replace", old="Question 9", new="Riddle 9")
        results["replaced"] = timed(chat, args.requests)
    for name, times in results.items():
        p95 = statistics.quantiles(times, n=20)[-1]
        print(f"{name:9} {len(times)} requests: median {statistics.median(times):.2f} ms, p95 {p95:.2f} ms")


if __name__ == "__main__":
    main()
