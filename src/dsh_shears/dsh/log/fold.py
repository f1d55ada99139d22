"""Fold events into the state of a session, as the host does. Reads no file.

The surface is the list of messages that the model reads. Only the host's `append` and `replace` change it.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from sys import intern
from typing import Any

from msgspec.json import Decoder, encode
from msgspec.structs import replace

from dsh_shears.conversation.model import Block, Compaction, Header, Message, Node, Offload, Route, Setup, Turn
from dsh_shears.dsh.calls import json_object, may_have_changed
from dsh_shears.dsh.kinds import TYPED, nature
from dsh_shears.dsh.log import events, tasks
from dsh_shears.dsh.log.events import Event, MessageEvent, decode
from dsh_shears.dsh.log.frames import damaged
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase
from dsh_shears.view import recall_tool

MAX_EVENTS = 2_000_000  # also the limit on the seqs that replacements cite, all told

_CITING = Decoder(events.Citing)


class LogState:
    header: Header

    def _clear(self) -> None:
        self.nodes: dict[int, Node] = {}  # every message event ever, in seq order
        self.surface: list[int] = []
        self.replacements: list[int] = []
        self.generation = 0  # counts the events that changed a message already on the surface
        self.turns: dict[int, Turn] = {}
        self.unanswered: dict[int, int] = {}
        self._tracker = tasks.TaskTracker()
        self.tasks = self._tracker.all
        self.resumed_turn = 0
        self.compactions: list[Compaction] = []
        self.title = ""
        self.last_window: int | None = None  # of the model that the last request went to
        self.last_route: Route | None = None
        self.picked: Route | None = None  # a model that the user has picked, until a request goes to it
        self.model_choice = -1  # the latest event in which the user picked a model, which may not be routed yet
        self.tools = ""  # the latest tool definitions, as JSON text
        self.setups = [Setup(-1)]  # one for each change
        self.offloads: list[tuple[int, Offload]] = []  # each with the seq of its event
        self.subagents: dict[str, str] = {}  # the label of each that this session started, by its id
        self.open_turn: int | None = None
        self.open_step: int | None = None
        self.last_seq = -1
        self.last_node = -1
        self.inherited_turn = 0  # in a fork, the last turn that came from its parent
        self.inherited_seq = -1  # in a fork, the event that ends what came from its parent
        self.recalls: dict[int, str] = {}  # for each result of our recall tool, the arguments of its call
        self.tool_calls: Counter[str] = Counter()  # by the name of the tool
        self._calls: dict[str, Block] = {}  # of the latest answer, until each has its result
        self._turn = 0
        self._answered = 0  # the last turn with an answer, or with work that may have changed something
        self._spoke = 0  # the last turn with any text of the model's, if only on its way to a tool
        self._ready = (-1, 0)  # the seq and time of the latest event that the host logs on its way to a request
        self._cited = 0
        self._has_user = False
        self._places: dict[int, int] = {}
        self._commands: dict[str, str] = {}
        self._compacting: dict[str, Compaction] = {}
        self._offloaded: dict[int, set[int]] = {}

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
        if kind in events.MESSAGE_EVENTS:
            self._message(seq, events.message_event(kind, line), line)
        elif known := _HANDLERS.get(kind):
            known[1](self, seq, decode(known[0], line))
        elif work := _WORK.get(kind):
            with suppress(ShearsError):  # no edit needs it, so another shape must not keep a session from opening
                work[1](self, decode(work[0], line).data)
        self.last_seq = seq

    def _message(self, seq: int, event: MessageEvent[events.Carried | events.Sourced], line: bytes) -> None:
        data = event.data
        found, usage = (data.message, data.usage) if isinstance(data, events.Carried) else (data, None)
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
            node.usage = usage
            if any(block.type == "text" and block.text.strip() for block in content):
                self._spoke = self._turn
                self._answered = self._answered if node.calls else self._turn
            node.asked, node.asked_time = self._ready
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
        self._ready = seq, event.time
        self._has_user |= source.kind in TYPED and self.header.origin != "subagent"
        self._added(node, Message(role, content, found.id, found.tool_call_id, found.is_error))

    def _called(self, tool: str, arguments: str, result: Message) -> None:
        if self._answered != self._turn and may_have_changed(tool, arguments, result):
            self._answered = self._turn
        if tool in tasks.TOOLS and not result.is_error:
            self._tracker.called(tool, json_object(arguments), result)

    def _dispatch(self, call: events.Dispatch) -> None:
        self._called(call.name, encode(call.arguments).decode(), Message("tool", call.content, is_error=call.is_error))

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
        citing = decode(_CITING, line)
        runs = [(run, run) if isinstance(run, int) else run for run in citing.source_event_seqs]
        if not all(0 <= low <= high < node.seq for low, high in runs):
            raise damaged(phrase("log.cites-later", seq=node.seq))
        self._cited += sum(high - low + 1 for low, high in runs)
        if self._cited > MAX_EVENTS:
            raise ShearsError("log-too-large", "replaced", limit=MAX_EVENTS)
        node.replaces = tuple(self.surface[first : last + 1])
        replaced = set(node.replaces)
        node.cites = tuple(seq for low, high in runs for seq in range(low, high + 1) if seq not in replaced)
        node.source = (citing.data.message or citing.data).source
        self.surface[first : last + 1] = [node.seq]
        self._places[node.seq] = self._place(op.start_seq)
        self.replacements.append(node.seq)
        self.generation += 1
        if compaction := self._compacting.get(str(node.source.get("compactionId"))):
            compaction.checkpoint = node.seq

    def _turn_start(self, seq: int, event: Event[events.Boundary]) -> None:
        self._turn = self.open_turn = event.data.turn
        self.turns[self._turn] = self._tracker.turn = Turn(self._turn, event.time)

    def _turn_end(self, seq: int, event: Event[events.Boundary]) -> None:
        self.open_turn = self.open_step = None
        if turn := self.turns.get(event.data.turn):
            turn.ended = event.time
            turn.reason = event.data.reason.kind if event.data.reason else ""
            if self._answered != turn.number and (self._spoke, turn.reason) != (turn.number, "completed"):
                self.unanswered[turn.number] = seq

    def _step_start(self, seq: int, event: Event[events.Boundary]) -> None:
        self.open_step = event.data.step
        self._ready = seq, event.time

    def _retry(self, seq: int, event: Event[events.Data]) -> None:
        self._ready = seq, event.time

    def _step_end(self, seq: int, event: Event[events.Boundary]) -> None:
        self.open_step = None

    def _request_header(self, seq: int, event: Event[events.RequestHeader]) -> None:
        config = event.data.header.config
        self.last_route = Route(config.provider, config.model, config.max_tokens)
        self._pick(self.picked)
        tools = str(event.data.header.tools, "utf-8", "replace")
        self.tools = next((setup.tools for setup in reversed(self.setups) if setup.tools == tools), tools)  # held once
        self._set_up(
            seq, event.time, route=self.last_route, effort=str(config.reasoning_effort or ""), tools=self.tools
        )

    def _request_context(self, seq: int, event: Event[events.RequestContext]) -> None:
        self.last_window = event.data.context_window
        self._set_up(seq, event.time, window=self.last_window)

    def _set_up(self, seq: int, time: int, **fields: object) -> None:
        self._ready = seq, time
        if (setup := replace(self.setups[-1], **fields)) != self.setups[-1]:
            self.setups.append(replace(setup, seq=seq))

    def _subagent(self, seq: int, event: Event[events.Child]) -> None:
        for name, label in event.data.named().items():
            self.subagents[name] = label
            self._tracker.subagent(name, label, (call.name for call in self._calls.values()))

    def _model_selection(self, seq: int, event: Event[events.Config]) -> None:
        self.model_choice = seq
        self._pick(Route(event.data.provider, event.data.model))

    def _pick(self, route: Route | None) -> None:
        last = self.last_route
        self.picked = None if route and last and (route.provider, route.model) == (last.provider, last.model) else route

    def _title(self, seq: int, event: Event[events.Title]) -> None:
        self.title = event.data.title

    def _end_seed(self, seq: int, event: Event[events.EndSeed]) -> None:
        if event.data.inherited:
            self.inherited_turn, self.inherited_seq = self._turn, seq
            self.subagents.clear()
        self.resumed_turn = self._turn
        self._tracker.resume(forked=event.data.inherited)
        while self._compacting:
            self._compacting.popitem()[1].open = False

    def _command(self, seq: int, event: Event[events.Command]) -> None:
        self._commands[event.data.command_id] = event.data.name

    def _compaction_start(self, seq: int, event: Event[events.Compacting]) -> None:
        data = event.data
        command = self._commands.get(data.source_command_id, "")
        compaction = self._compacting[data.compaction_id] = Compaction(
            id=data.compaction_id, seq=seq, time=event.time, turn=data.turn, command=command
        )
        self.compactions.append(compaction)

    def _compaction_summary(self, seq: int, event: Event[events.Compacting]) -> None:
        data = event.data
        if compaction := self._compacting.get(data.compaction_id):
            compaction.provider, compaction.model = data.provider, data.model
            compaction.usage = data.usage

    def _compaction_end(self, seq: int, event: Event[events.Compacting]) -> None:
        if compaction := self._compacting.pop(event.data.compaction_id, None):
            compaction.open, compaction.error = False, event.data.error

    def _offload(self, seq: int, event: Event[events.Offloads]) -> None:
        for target in event.data.targets:
            self._index(target.seq)
            self._offloaded.setdefault(target.seq, set()).update(target.image_indexes)
            self.offloads.append((seq, target))
            self._changed(target.seq)
        self._ready = seq, event.time
        self.generation += 1


_BOUNDARY, _COMPACTING = Decoder(Event[events.Boundary]), Decoder(Event[events.Compacting])
_HANDLERS: dict[bytes, tuple[Decoder[Any], Callable[[LogState, int, Any], None]]] = {
    b"turn/start": (_BOUNDARY, LogState._turn_start),
    b"turn/end": (_BOUNDARY, LogState._turn_end),
    b"step/start": (_BOUNDARY, LogState._step_start),
    b"step/end": (_BOUNDARY, LogState._step_end),
    b"llm/retry-started": (Decoder(Event[events.Data]), LogState._retry),
    b"subagent/catalog": (Decoder(Event[events.Child]), LogState._subagent),
    b"request/header": (Decoder(Event[events.RequestHeader]), LogState._request_header),
    b"request/context": (Decoder(Event[events.RequestContext]), LogState._request_context),
    b"model/selection": (Decoder(Event[events.Config]), LogState._model_selection),
    b"session/title": (Decoder(Event[events.Title]), LogState._title),
    b"session/end-seed": (Decoder(Event[events.EndSeed]), LogState._end_seed),
    b"command/run": (Decoder(Event[events.Command]), LogState._command),
    b"compaction/start": (_COMPACTING, LogState._compaction_start),
    b"compaction/summary": (_COMPACTING, LogState._compaction_summary),
    b"compaction/end": (_COMPACTING, LogState._compaction_end),
    b"image/offload": (Decoder(Event[events.Offloads]), LogState._offload),
}
_JOB = Decoder(Event[events.Job])
_WORK: dict[bytes, tuple[Decoder[Any], Callable[[LogState, Any], None]]] = {
    b"tool/ptc-dispatch": (Decoder(Event[events.Dispatch]), LogState._dispatch),
    b"agent/inbox/spliced": (Decoder(Event[events.Inbox]), lambda log, data: log._tracker.inbox(data)),
    b"job/registered": (_JOB, lambda log, data: log._tracker.job(data)),
    b"job/settled": (_JOB, lambda log, data: log._tracker.job(data)),
    b"team/member": (Decoder(Event[events.Teammate]), lambda log, data: log._tracker.teammate(data)),
    b"goal/change": (Decoder(Event[events.GoalChange]), lambda log, data: log._tracker.goal(data)),
}
