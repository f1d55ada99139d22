"""Fold events into the state of a session, as the host does. Reads no file.

The surface is the list of messages that the model reads. Only the host's `append` and `replace` change it.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from contextlib import suppress
from sys import intern

from msgspec.json import Decoder, encode
from msgspec.structs import replace

from dsh_shears.conversation.model import (
    Block,
    Compaction,
    Header,
    LogUsage,
    Message,
    Node,
    Offload,
    Route,
    Setup,
    Turn,
)
from dsh_shears.dsh.calls import json_object, may_have_changed
from dsh_shears.dsh.kinds import TYPED, nature
from dsh_shears.dsh.log import events, tasks
from dsh_shears.dsh.log.events import MessageEvent, decode
from dsh_shears.dsh.log.frames import damaged
from dsh_shears.dsh.log.signing import signing_of
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase
from dsh_shears.view import recall_tool

MAX_EVENTS = 2_000_000  # also the limit on the seqs that replacements cite, all told

_PROVENANCE = Decoder(events.Provenance)


class LogState:
    """`Transcript` says what the public fields hold."""

    header: Header

    def _clear(self) -> None:
        self.nodes: dict[int, Node] = {}
        self.surface: list[int] = []
        self.replacements: list[int] = []
        self.generation = 0
        self.turns: dict[int, Turn] = {}
        self.unanswered: dict[int, int] = {}
        self._tracker = tasks.TaskTracker()
        self.tasks = self._tracker.all
        self.resumed_turn = 0
        self.compactions: list[Compaction] = []
        self.title = ""
        self.last_window: int | None = None  # of the model that the last request went to
        self.last_route: Route | None = None
        self.picked: Route | None = None
        self.tools = ""
        self.setups = [Setup(-1)]
        self.offloads: list[tuple[int, Offload]] = []
        self.subagents: dict[str, str] = {}
        self.open_turn: int | None = None
        self.open_step: int | None = None
        self.last_seq = -1
        self.last_node = -1
        self.inherited_turn = 0
        self.inherited_seq = -1
        self.recalls: dict[int, str] = {}
        self.tool_calls: Counter[str] = Counter()
        self._calls: dict[str, Block] = {}  # of the latest answer, until each has its result
        self._turn = 0
        self._answered = 0  # the last turn with an answer, or with work that may have changed something
        self._spoke = 0  # the last turn with any text of the model's, if only on its way to a tool
        self._before_request = (-1, 0)  # the seq and time of the host's latest event on its way to a request
        self._cited = 0
        self._has_user = False
        self._places: dict[int, int] = {}
        self._commands: dict[str, str] = {}
        self._compacting: dict[str, Compaction] = {}

    def _added(self, node: Node, message: Message) -> None:
        """A message has joined the surface, in the place of `node.replaces`."""
        raise NotImplementedError

    def _changed(self, seq: int) -> None:
        """Images of a message were offloaded."""
        raise NotImplementedError

    def setup_at(self, seq: int) -> Setup:
        return self.setups[bisect_right(self.setups, seq, key=lambda setup: setup.seq) - 1]

    def _apply(self, line: bytes) -> None:
        kind, seq = events.identify(line)
        if seq != self.last_seq + 1:
            raise damaged(phrase("log.out-of-order", seq=seq, expected=self.last_seq + 1))
        if seq >= MAX_EVENTS:
            raise ShearsError("log-too-large", "events", limit=MAX_EVENTS)
        if kind in events.WORK_EVENTS:
            with suppress(ShearsError):
                self._work(events.read(kind, line).data)
        elif kind in events.DECODERS:
            event = events.read(kind, line)
            if isinstance(event, MessageEvent):
                self._message(seq, event, line)
            elif isinstance(event.data, events.Boundary):  # half of all events
                self._boundary(kind, seq, event.time, event.data)
            else:
                self._event(kind, seq, event.time, event.data)
        self.last_seq = seq

    def _event(self, kind: bytes, seq: int, time: int, data: events.Data) -> None:
        match data:
            case events.RequestHeader():
                self._request(seq, time, data.header)
            case events.RequestContext():
                self.last_window = data.context_window
                self._set_up(seq, time, window=self.last_window)
            case events.Config():
                self._pick(Route(data.provider, data.model))
            case events.Compacting():
                self._compaction(kind, seq, time, data)
            case events.Command():
                self._commands[data.command_id] = data.name
            case events.Offloads():
                self._offload(seq, time, data.targets)
            case events.Child():
                self._tracker.subagent(data, (call.name for call in self._calls.values()))
            case events.EndSeed():
                self._resume(seq, forked=data.inherited)
            case _ if kind == b"llm/retry-started":
                self._before_request = seq, time
        take_outline(self, data)

    def _message(self, seq: int, event: MessageEvent[events.MessageData | events.SourcedMessage], line: bytes) -> None:
        data = event.data
        found, usage = (data.message, data.usage) if isinstance(data, events.MessageData) else (data, None)
        role, content, source = intern(found.role), found.content, found.source
        reports = self._has_user or str(source.sender_session_id) in self.subagents
        node = Node(
            seq=seq,
            time=event.time,
            turn=self._turn,
            step=self.open_step or 0,
            role=role,
            id=found.id,
            kind=intern(source.kind),
            nature=nature(role, source.kind, source.form, reports=reports),
            size=len(line) - 1,
            calls=0,
            empty=not content and role not in ("user", "tool"),
        )
        if role == "assistant":
            node.calls = [block.type for block in content].count("tool-call")
            node.model = intern(source.model) if isinstance(source.model, str) else ""
            node.provider = intern(source.provider) if isinstance(source.provider, str) else ""
            node.usage, node.signing = usage, signing_of(source.replay_state)
            if any(block.type == "text" and block.text.strip() for block in content):
                self._spoke = self._turn
                self._answered = self._answered if node.calls else self._turn
            node.asked, node.asked_time = self._before_request
            if node.calls:
                self._calls = {block.id: block for block in content if block.name}
                for block in self._calls.values():
                    self.tool_calls[block.name] += 1
        elif call := self._calls.pop(found.tool_call_id, None):
            if call.name == recall_tool.NAME:
                self.recalls[seq] = call.arguments
            self._called(call.name, call.arguments, found)
        if isinstance(event.surface_op, str):
            self.surface.append(seq)
        else:
            self._replace(node, event.surface_op, line)
        self.nodes[seq] = node
        self.last_node = seq
        self._before_request = seq, event.time
        self._has_user |= source.kind in TYPED and self.header.origin != "subagent"
        self._added(node, Message(role, content, found.id, found.tool_call_id, found.is_error))

    def _called(self, tool: str, arguments: str, result: Message) -> None:
        if self._answered != self._turn and may_have_changed(tool, arguments, result):
            self._answered = self._turn
        if tool in tasks.TOOLS and not result.is_error:
            self._tracker.called(tool, json_object(arguments), result)

    def _work(self, data: events.Data) -> None:
        if isinstance(data, events.Dispatch):
            result = Message("tool", data.content, is_error=data.is_error)
            self._called(data.name, encode(data.arguments).decode(), result)
        else:
            self._tracker.take(data)

    def _place(self, seq: int) -> int:
        """A number that grows along the surface: a replacement takes over that of the first node it replaced."""
        return self._places.get(seq, seq)

    def _index(self, seq: int) -> int:
        index = bisect_left(self.surface, self._place(seq), key=self._place)
        if self.surface[index : index + 1] != [seq]:
            raise damaged(phrase("log.off-surface", seq=self.last_seq + 1, target=seq))
        return index

    def _replace(self, node: Node, op: events.Replace, line: bytes) -> None:
        first, last = self._index(op.start_seq), self._index(op.end_seq)
        if first > last:
            raise damaged(phrase("log.backwards", seq=node.seq))
        provenance = decode(_PROVENANCE, line)
        runs = [(run, run) if isinstance(run, int) else run for run in provenance.source_event_seqs]
        if not all(0 <= low <= high < node.seq for low, high in runs):
            raise damaged(phrase("log.cites-later", seq=node.seq))
        self._cited += sum(high - low + 1 for low, high in runs)
        if self._cited > MAX_EVENTS:
            raise ShearsError("log-too-large", "replaced", limit=MAX_EVENTS)
        node.replaces = tuple(self.surface[first : last + 1])
        replaced = set(node.replaces)
        node.cites = tuple(seq for low, high in runs for seq in range(low, high + 1) if seq not in replaced)
        node.source = (provenance.data.message or provenance.data).source
        self.surface[first : last + 1] = [node.seq]
        self._places[node.seq] = self._place(op.start_seq)
        self.replacements.append(node.seq)
        self.generation += 1
        if compaction := self._compacting.get(str(node.source.get("compactionId"))):
            compaction.checkpoint = node.seq

    def _boundary(self, kind: bytes, seq: int, time: int, data: events.Boundary) -> None:
        if kind == b"step/start":
            self.open_step, self._before_request = data.step, (seq, time)
        elif kind == b"step/end":
            self.open_step = None
        elif kind == b"turn/start":
            self._turn = self.open_turn = data.turn
            self.turns[data.turn] = self._tracker.turn = Turn(data.turn, time)
        else:
            self.open_turn = self.open_step = None
            if turn := self.turns.get(data.turn):
                turn.ended, turn.reason = time, data.reason.kind if data.reason else ""
                if self._answered != turn.number and (self._spoke, turn.reason) != (turn.number, "completed"):
                    self.unanswered[turn.number] = seq

    def _request(self, seq: int, time: int, request: events.Request) -> None:
        config = request.config
        self.last_route = Route(config.provider, config.model, config.max_tokens)
        self._pick(self.picked)
        tools = str(request.tools, "utf-8", "replace")
        self.tools = next((setup.tools for setup in reversed(self.setups) if setup.tools == tools), tools)  # held once
        self._set_up(seq, time, route=self.last_route, effort=str(config.reasoning_effort or ""), tools=self.tools)

    def _set_up(self, seq: int, time: int, **fields: object) -> None:
        self._before_request = seq, time
        if (setup := replace(self.setups[-1], **fields)) != self.setups[-1]:
            self.setups.append(replace(setup, seq=seq))

    def _pick(self, route: Route | None) -> None:
        last = self.last_route
        self.picked = None if route and last and (route.provider, route.model) == (last.provider, last.model) else route

    def _resume(self, seq: int, *, forked: bool) -> None:
        if forked:
            self.inherited_turn, self.inherited_seq = self._turn, seq
        self.resumed_turn = self._turn
        self._tracker.resume(forked=forked)
        while self._compacting:
            self._compacting.popitem()[1].open = False

    def _compaction(self, kind: bytes, seq: int, time: int, data: events.Compacting) -> None:
        name = data.compaction_id
        if kind == b"compaction/start":
            command = self._commands.get(data.source_command_id, "")
            self._compacting[name] = Compaction(id=name, seq=seq, time=time, turn=data.turn, command=command)
            self.compactions.append(self._compacting[name])
        elif kind == b"compaction/summary" and (compaction := self._compacting.get(name)):
            compaction.provider, compaction.model, compaction.usage = data.provider, data.model, data.usage
        elif kind == b"compaction/end" and (compaction := self._compacting.pop(name, None)):
            compaction.open, compaction.error = False, data.error

    def _offload(self, seq: int, time: int, targets: list[Offload]) -> None:
        for target in targets:
            self._index(target.seq)  # raises unless it is on the surface
            self.offloads.append((seq, target))
            self._changed(target.seq)
        self._before_request = seq, time
        self.generation += 1


def take_outline(log: LogState | LogUsage, data: events.Data) -> None:
    """Keep up the title and the subagents, which a count of usage needs as well as a fold."""
    if isinstance(data, events.Title):
        log.title = data.title
    elif isinstance(data, events.Child):
        log.subagents[str(data.child_id)] = str(data.label or "")
    elif isinstance(data, events.EndSeed) and data.inherited:
        log.subagents.clear()
