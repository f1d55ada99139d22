"""The engine process: what it does for each call from the bridge."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from dsh_shears.bridge.rpc import Caller, Peer
from dsh_shears.dsh import quotes
from dsh_shears.dsh.host import DshHost
from dsh_shears.dsh.last_run import HostRun
from dsh_shears.locale.errors import ShearsError
from dsh_shears.server import commands, own_tools, routes
from dsh_shears.server.guard import calls
from dsh_shears.server.operations import Context
from dsh_shears.server.request_hooks import RequestHooks
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import judge
from dsh_shears.view.overlay import overlay


class Hello(HostRun, kw_only=True):
    home: str


class SessionCall(Struct, rename="camel"):
    session_id: str
    purpose: str | None = None
    tag: int | None = None
    name: str = ""
    input: Any = ""


class Engine:
    host: DshHost
    workspace: Workspace

    def __init__(self) -> None:
        self.hooks = RequestHooks()

    def hello(self, hello: Hello) -> None:
        """The first call, and again whenever the settings or what is known of the host change."""
        host = DshHost(Path(hello.home))
        judged = judge(hello.settings, host.home)
        old, new = getattr(self, "workspace", None), Workspace(host, judged.settings)
        if old and old.folder == new.folder:
            old.settings = judged.settings
        else:
            self.host, self.workspace = host, new
            new.store.allow_upgrade()
            if old:
                old.close()
            with suppress(ShearsError):  # each call that needs the store reports its trouble
                new.store.flags.restore(new.store.sessions())
        self.workspace.bad_settings = judged.error
        self.host.connect(msgspec.convert(hello, HostRun, from_attributes=True), judged.settings)

    def handle(self, method: str, raw: msgspec.Raw, call: Caller) -> object:
        if method == "hello":
            self.hello(msgspec.json.decode(raw, type=Hello))
            return None
        context = Context(self.workspace, call)
        if method == "http":
            return routes.serve(msgspec.json.decode(raw, type=routes.Http), context)
        params = msgspec.json.decode(raw, type=SessionCall)
        if method == "command":
            return commands.run(context, params.session_id, params.name, params.input)
        session = self.workspace.by_id(params.session_id)
        if method == "beforeCall":
            return self.hooks.before_call(session, call, params.purpose, params.tag)
        if method == "tooManyImages":
            return self.hooks.too_many_images(session, params.input)
        if method == "beforeStep":
            session.running = True
            return self.hooks.before_step(session, call)
        if method == "afterTurn":
            self.hooks.after_turn(session, call)
            return None
        if method == "tools":
            return self.hooks.tools(session, call)
        if method == "beforeTool":
            return calls.check(session, call, params.name, params.input if isinstance(params.input, dict) else {})
        if method == "runTool":
            return own_tools.run(session, call, params.name, params.input)
        view = session.view
        if method == "title":
            text = quotes.title_input(params.input, view.entries(view.shown))
            return {"text": text, "replacing": bool(view.replacements)}
        if method == "reference":
            if not overlay(view, pins=False).swaps:
                return params.input
            return quotes.reference(params.input, session.id, view.entries(view.shown))
        raise ShearsError("stale-install")


def serve(lines: Iterable[bytes]) -> None:
    engine = Engine()
    Peer(sys.stdout.buffer, engine.handle, engine.hooks.write_audit).serve(lines, ("hello", "beforeCall"))
