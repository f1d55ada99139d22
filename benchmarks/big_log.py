"""Have the real host write a large log: python benchmarks/big_log.py HOME [--mb 15] [--all-live]

A scripted model streams reasoning and answers, reads Python's own sources and writes files, in about the shares
that real sessions have. A third of the turns are in made-up Chinese. The host compacts as it does for users, at a
window of 1M tokens; with --all-live the window is so large that it never does. Prints the path of the log.
"""

import argparse
import itertools
import random
import sys
import sysconfig
from pathlib import Path
from pydoc_data.topics import topics

from dsh_shears.demo import loopback
from dsh_shears.demo.loopback import Call, Reply
from dsh_shears.dsh.host import DshHost

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.hosts import launch
from support.model import Model

# The scripted model needs no history. Sending it all would make the run quadratic, and changes nothing in the log.
LAST_MESSAGE_ONLY = """
export const inject = ["llm"];
export function apply(ctx) {
  ctx.on("llm/stream", (options, next) => {
    if (options.messages.length < 2) return next();
    const messages = [{ role: "user", content: [{ type: "text", text: "Go on." }], source: { kind: "user" } }];
    return ctx.llm.stream(Object.freeze({ ...options, messages }));
  }, { global: true, prepend: true });
}
"""


class Script:
    def __init__(self) -> None:
        self.random = random.Random(0)
        library = Path(sysconfig.get_path("stdlib"))
        self.files = sorted(path for path in library.glob("*.py") if path.stat().st_size > 20_000)
        self.english = " ".join(topics.values()).split()
        hanzi = [bytes([row, cell]).decode("gb2312") for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF)]
        self.words = ["，", "。"] + ["".join(self.random.sample(hanzi, 2)) for _ in range(3000)]
        self.zipf = list(itertools.accumulate(1 / rank for rank in range(3, len(self.words) + 3)))
        self.chinese, self.steps, self.written = False, 0, itertools.count()

    def prose(self, chars: int) -> str:
        chars = int(chars * self.random.uniform(0.3, 1.7))
        if self.chinese:
            return "".join(self.random.choices(self.words, cum_weights=self.zipf, k=chars // 5 + 1))
        start = self.random.randrange(len(self.english) - chars)
        return " ".join(self.english[start : start + chars // 6 + 1])

    def prompt(self) -> str:
        self.chinese, self.steps = self.random.random() < 1 / 3, self.random.randint(1, 16)
        return self.prose(150)

    def call(self) -> Call:
        path = self.random.choice(self.files)
        if self.random.random() < 0.25:
            start = self.random.randrange(15_000)
            content = path.read_text(encoding="utf-8")[start : start + self.random.randint(500, 5000)]
            return Call("write", {"file_path": f"part{next(self.written)}.py", "content": content})
        lines = {"offset": self.random.randint(1, 400), "limit": self.random.randint(10, 180)}
        return Call("read", {"file_path": str(path), **lines})

    def __call__(self, request) -> Reply | None:
        if request.kind != "agent":
            return Reply(self.prose(6000)) if request.kind == "summary" else None
        self.steps -= 1
        calls = [self.call() for _ in range(self.random.randint(1, 4))] if self.steps else []
        text = self.prose(400 if calls else 4000)
        return Reply(text, self.prose(3500), calls=calls, usage=None, delay=1e-9)  # any delay streams in small pieces


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a new folder, to be the host's home")
    parser.add_argument("--mb", type=float, default=15, help="compressed size")
    parser.add_argument("--all-live", action="store_true")
    args = parser.parse_args()
    script = Script()
    loopback.CHUNK = 8  # characters in a stream delta, about what DeepSeek sends
    options = {"window": 10**9 if args.all_live else 10**6, "probes": {"last-message-only": LAST_MESSAGE_ONLY}}
    quiet = [{"id": "session-log-deepseek", "disabled": True}]
    with (
        Model(script, record=False) as model,
        launch(args.home.resolve(), model, plugin=False, patches=quiet, start=False, **options) as host,
    ):
        session = host.create_session("A long session")
        while True:
            end = host.prompt(session, script.prompt())
            if end.kind != "completed":
                sys.exit(f"turn {end.turn} ended with {end.reason}")
            if (path := DshHost(args.home).locate(session)).stat().st_size >= args.mb * 1e6:
                break
    print(path)


if __name__ == "__main__":
    main()
