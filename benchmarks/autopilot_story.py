"""A long story through a small window on the real host, with its own compaction and with each mode of autopilot.

The story is made of random sentences, in Chinese, and the window is 64k tokens. Autopilot has its default amounts. The
loopback server refuses what a provider would, and counts a prefix as cached as far as it equals the previous request.
Notes and the host's summary are filler, of the size that was asked for and of a fixed size. They come at once, with no
reasoning. The bill is at Flash's peak prices. A cut's pause is the time from a prompt to its request, less the usual
time nearby. The user takes a moment to read each answer only when a cut is near, which keeps the run short.
"""

import argparse
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from autopilot import PEAK

from dsh_shears.conversation.model import Usage
from dsh_shears.conversation.prices import Prices

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.hosts import launch
from support.model import Model

WINDOW = 64_000
CARD = "我们来玩角色扮演。你是渡口客栈的掌柜沈三娘，我是修伞匠阿迟。永远不要替阿迟做决定。"
NEAR_A_CUT = 35_000  # tokens
NEARBY = 20  # requests on each side
WORDS = (
    ["沈三娘", "老周", "阿青", "哑巴船夫", "赶考的秀才", "卖药的婆婆", "县衙的捕头", "小满"],
    ["在渡口", "在后院的井边", "在柜台后面", "趁着夜色", "在雾里", "在阁楼上", "当着众人的面", "在河滩上"],
    ["藏起了", "修好了", "当掉了", "借走了", "认出了", "烧掉了", "捡到了", "交出了"],
    ["一把红伞", "半本账册", "那枚铜钥匙", "一封没有署名的信", "三两碎银", "一盏河灯", "旧船票", "一包桐油"],
)


def text(chars: int, pick: random.Random) -> str:
    made = ""
    while len(made) < chars:
        made += "".join(map(pick.choice, WORDS)) + f"，那是第{pick.randrange(9999)}天。"
    return made


class Teller(Model):
    """Keeps what each call cost, and when it came."""

    def __init__(self, summary_chars: int) -> None:
        super().__init__(self.write, record=False)
        self.summary_chars, self.pick, self.invalid = summary_chars, random.Random(0), 0
        self.calls: list[tuple[str, float, Usage]] = []
        self.without_card = 0

    def write(self, request) -> str | None:
        if request.kind != "summary":
            return text(500, self.pick) if request.kind == "agent" else None
        if request.session:
            return text(self.summary_chars, self.pick)
        notes, state = map(int, re.findall(r"(\d+) 字", request.prompt))
        return f"{text(notes, self.pick)}\n## 当前状况\n{text(state, self.pick)}"

    def respond(self, request):
        reply = super().respond(request)
        self.invalid += reply.status != 200
        return reply

    def usage(self, request, reply):
        came, usage = time.perf_counter(), super().usage(request, reply)
        counts = Usage(usage["input_tokens"], usage["output_tokens"], usage["cache_read_input_tokens"])
        self.calls.append((request.kind, came, counts))
        self.without_card += request.kind == "agent" and CARD not in request.text
        return usage


def tell(mode: str, turns: int, reading: float, summary_chars: int) -> str:
    plugin, pick, sent, size = mode != "stock", random.Random(1), [], []
    settings = {"autopilot": True, "autopilotMode": mode} if plugin else None
    with (
        tempfile.TemporaryDirectory() as scratch,
        Teller(summary_chars) as model,
        launch(Path(scratch, "dsh"), model, plugin=plugin, lean=True, settings=settings, window=WINDOW) as host,
    ):
        session = host.create_session("A story")
        for turn in range(turns):
            sent.append(time.perf_counter())
            end = host.prompt(session, f"我看见{text(30, pick)}" if turn else CARD)
            assert end.kind == "completed", end
            size.append(next(usage.total_input for kind, _, usage in reversed(model.calls) if kind == "agent"))
            time.sleep(reading * (size[-1] > NEAR_A_CUT))
        history = host.get("/api/shears/history", sessionId=session, limit=500).json["entries"] if plugin else []

    agent, others = ([call for call in model.calls if call[0] == kind] for kind in ("agent", "summary"))
    gaps = [1000 * (came - at) for (_, came, _), at in zip(agent, sent, strict=True)]
    cuts = [i for i in range(1, len(agent)) if size[i] < 0.8 * size[i - 1]]
    pauses = [gaps[i] - statistics.median(gaps[max(1, i - NEARBY) : i + NEARBY]) for i in cuts] or [0]
    answers, written = (
        sum(Prices().cost("deepseek-official", "deepseek-flash", usage, PEAK).cny for _, _, usage in calls)
        for calls in (agent, others)
    )
    cached = [usage.cache_read_tokens / usage.total_input for _, _, usage in others] or [0]
    return (
        f"{mode:6} ¥{answers + written:.2f}, of which ¥{written:.2f} for {len(others)} summary or notes calls "
        f"({statistics.mean(cached):.1%} cached on average, {min(cached):.1%} at least); {len(agent)} requests, "
        f"{model.invalid} refused, {model.without_card} without the opening card, {statistics.mean(size):,.0f} tokens "
        f"on average, {max(size):,} at most; {len(cuts)} cuts, pause {statistics.median(pauses):.0f} ms median, "
        f"{max(pauses):.0f} ms longest; {sum(each['kind'] == 'trim' for each in history)} digests in the latest "
        f"{len(history)} entries"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=5_000)
    parser.add_argument("--modes", nargs="+", default=["stock", "digest", "notes"])
    parser.add_argument("--reading", type=float, default=0.5, help="seconds between an answer and the next prompt")
    parser.add_argument("--summary-chars", type=int, default=3_000)
    args = parser.parse_args()
    for mode in args.modes:
        print(tell(mode, args.turns, args.reading, args.summary_chars), flush=True)


if __name__ == "__main__":
    main()
