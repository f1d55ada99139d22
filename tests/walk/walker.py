"""Drives the product as a user does, through routes and the CLI, and has every model call judged."""

import io
import itertools
import json
import os
import time
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest import mock

from support.hosts import png
from support.model import OVERFLOW
from support.sent import as_received
from support.wire import Chat
from walk.actor import Actor
from walk.disk import Notes
from walk.judge import judge
from walk.record import Entry, Record, Turn
from walk.wording import CAST, KEY, Wording

from dsh_shears.cli.main import run
from dsh_shears.demo.loopback import Call, Gate, Reply

REFUSALS = {"covered", "protected", "nothing-to-do", "not-smaller", "over-window"}
SENTENCES = (*("请继续写下去，永远不要用英文。", "Go on with src/app.py", "🙂\u2028") * 3, f"Use this key:\n{KEY}")
# How a turn can end, and what the host then calls it.
ENDINGS = {
    "answer": "completed",
    "answer at the second call": "completed",
    "output limit": "max-tokens",
    "stop": "aborted",
    "stop while thinking": "aborted",
    "error": "error",
    "overflow and error": "error",
}


class Screen(io.StringIO):
    encoding = "utf-8"


@dataclass(eq=False)
class Session:
    chat: Chat
    record: Record
    autopilot: bool = False
    may_write: bool = True
    model: str | None = None  # where it is known
    home: Path | None = None  # another one, which has no host


class Walker:
    def __init__(self, host, model, rng):
        self.host, self.model, self.rng = host, model, rng
        self.skew = 0  # seconds by which the CLI's clock is wrong
        self.clocks_agreed = True  # throughout the family
        self.bad_settings = False
        self.just_made = None  # the id of the last entry, if nothing has happened since
        self.calls = Counter()
        self._numbers = itertools.count(1)
        self.actor = model.script = Actor(self)

    def begin_a_family(self):
        self.family, self.children = [], []  # the sessions that stem from one first prompt, and their subagents
        self.wording, self.notes = Wording(), Notes(self.host.workspace / "notes.txt")
        self.skew, self.clocks_agreed = 0, self.host.env.get("CLOCK_SKEW", "0") == "0"
        self.enter(Session(Chat(self.host, self.model), Record()))
        self.host.select_model(self.chat.id, "deepseek-flash")

    @property
    def chat(self):
        return self.session.chat

    @property
    def record(self):
        return self.session.record

    def mark(self, letter):
        return f"{letter}{next(self._numbers)}x"

    def mention(self):
        return self.wording.mention(self.rng.choice(CAST))

    def enter(self, session):
        self.session, self.just_made = session, None
        session.record.follow()
        if session not in self.family:
            self.family.append(session)

    def child_behind(self, request):
        """A subagent's id is known from its first request."""
        if self.children and not self.children[-1].id and request.session not in (None, self.chat.id):
            self.children[-1].id = request.session
        return next((child for child in self.children if child.id and child.id == request.session), None)

    def some_turns(self):
        """Often recent ones, since old ones tend to lie under a checkpoint."""
        count = len(self.record.turns)
        first = self.rng.randrange(max(0, count - self.rng.choice([5, count])), count)
        return self.record.turns[first : first + self.rng.choice([1, 1, 2, 3, 9])]

    def cli(self, command, *arguments):
        """The command's JSON, or None if it refused."""
        out, err, real = Screen(), Screen(), time.time_ns
        with (
            redirect_stdout(out),
            redirect_stderr(err),
            mock.patch("time.time_ns", lambda: real() + self.skew * 10**9),
            mock.patch("time.time", lambda: real() / 10**9 + self.skew),
            mock.patch.dict(os.environ, DSH_HOME=str(self.session.home or self.host.home)),
        ):
            code = run([command, "--json", *map(str, arguments)])
        assert code in (0, 1) and "Unexpected" not in err.getvalue(), err.getvalue()
        print(err.getvalue(), end="")
        return None if code else json.loads(out.getvalue())

    def ask(self, route, body, command=None, *, refusals=()):
        """Make an edit through a route, or half the time through the CLI. Returns its outcome if it changed anything.

        The CLI gives no code for a refusal, so the route is then asked for one.
        """
        by_cli = command and (self.session.home or self.rng.random() < 0.5)
        outcome = self.cli(command[0], self.chat.id, *command[1:]) if by_cli else None
        if self.session.home and not outcome:
            return None
        print(f"  {'cli' if outcome else 'route'} {route} {str(body)[:200]}", end=" -> ")
        if not outcome:
            response = self.chat.try_post(route, **body)
            if response.status != 200:
                print(code := response.json["error"]["code"])
                assert code in {*REFUSALS, *refusals} or (code == "bad-settings" and self.bad_settings), response.json
                return None
            outcome = response.json.get("outcome", response.json)
        print(outcome["state"], outcome["id"])
        assert not {"not-saved", "not-committed", "partly-applied"} & {*outcome["warnings"]}, outcome
        return None if outcome["state"] == "unchanged" else outcome

    def edit(self, route, body, command=None, *, effect, about=(), refusals=()):
        """Ask for an edit and, if it is made, record its `effect(state, id)`."""
        if outcome := self.ask(route, body, command, refusals=refusals):
            self.record.add(Entry(outcome["id"], effect, [*about], route))
            self.just_made = outcome["id"]
        return outcome

    def reading(self, *lengths):
        """A step that reads new files with that many lines."""
        marks, calls = [self.mark("f") for _ in lengths], []
        for mark, lines in zip(marks, lengths, strict=True):
            name = f"file-{mark[1:-1]}.txt"
            text = "".join(f"line {line}: the value_of_{line} is kept here\n" for line in range(lines))
            (self.host.workspace / name).write_text(f"{mark}\n{text}", encoding="utf-8")
            calls.append(Call("read", {"file_path": name}))
        return lambda turn, _: turn.outputs.update(marks) or calls

    def new_turn(self, number):
        return Turn(number, self.mark("q"), self.mark("a"), self.mark("m"), self.mention(), self.session.may_write)

    def prompt(self, *steps, ending="answer", image=False, may_stop=False, send=None):
        """One turn. A step is a function of the turn and the request, which gives the model's tool calls.

        Returns its requests. With `may_stop` it may instead fail with nothing sent, and then there are none.
        `send(turn)` takes the place of typing the prompt.
        """
        record, turn = self.record, self.new_turn(len(self.record.turns) + 1)
        print(f"prompt {turn.number} in {self.chat.id}: {turn.prompt} {turn.mention}, {len(steps)} steps, {ending}")
        gate = self._script(turn, steps, ending)
        if send:
            send(turn)
        else:
            text = f"{turn.prompt} {turn.mention} {self.rng.choice(SENTENCES)}"
            self.host.send(self.chat.id, text, images=[png()] * image)
        if gate:
            gate.wait()
            time.sleep(0.1)  # for the host to take in what was streamed
            self.host.cancel(self.chat.id)
        end = self.host.wait(self.chat.id)
        self.just_made = None
        self.actor.replies.clear()
        if self.session.autopilot:
            record.condensed.update(record.turns)
        requests = self.check(turn)
        if may_stop and not requests:
            assert "recover" in end.reason["error"]["message"], end
            turn.answered = False
        else:
            assert requests and (end.turn, end.kind) == (turn.number, ENDINGS[ending]), end
            assert self.session.model in (None, requests[-1].body["model"])
            self.session.model = requests[-1].body["model"]
        if self.session.autopilot:
            record.condensed.add(turn)
        turn.sent = [as_received(request) for request in requests]
        record.turns.append(turn)
        return requests

    def _script(self, turn, steps, ending):
        """Returns the gate at which the last reply hangs, if the user is to stop it."""
        gate, rest = Gate() if ENDINGS[ending] == "aborted" else None, "回答。" * self.rng.randint(0, 300)
        turn.answered = ENDINGS[ending] in ("completed", "max-tokens")

        def take(step, words, thought, request):
            turn.thoughts.add(thought)
            return Reply(words, reasoning=f"{thought} Think.", calls=step(turn, request))

        def answer(request):
            text = f"{turn.answer} {self.wording.echo(request.text, self.record.state.steps)} {rest}"
            stop = "max_tokens" if ending == "output limit" else None
            return Reply(text * (ending != "stop while thinking"), f"{turn.musing} Hm.", stop=stop, gate=gate)

        refused = Reply("No.", status=400)
        failures = {
            "answer at the second call": [Reply(status=503)],
            "error": [refused],
            "overflow and error": [OVERFLOW, refused],
        }
        replies = self.actor.replies
        replies += [partial(take, step, self.rng.choice(["", "Looking."]), self.mark("t")) for step in steps]
        replies += [*(lambda _, reply=reply: reply for reply in failures.get(ending, ())), answer]
        return gate

    def check(self, turn=None):
        """Judge the disk and the model calls since the last check. Returns the requests of `turn`, which made them."""
        requests, own = [request for request in self.model.requests if request.kind != "title"], []
        self.model.requests.clear()
        for request in requests:
            if child := self.child_behind(request):
                judge(request, child.record, self.wording, child.turn)
            else:
                judge(request, self.record, self.wording, turn)
                own += [request] * (request.kind == "agent")
            self.calls["subagent" if child else request.kind] += 1
        self.notes.check(self.record.state.steps)
        assert not [why for why in self.model.refused if "context length" not in why]
        return own
