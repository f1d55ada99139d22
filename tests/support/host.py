"""The demo's host, with what only a test does to it.

host = Host(home, workspace, model.url, patches=[model_row(window=128_000)])
install(home, "web")                       # optional; the profile exists once the Host does
with host:                                 # start() ... stop()
    session = host.create_session()
    end = host.prompt(session, "Hello")    # waits; the log is on disk. end.turn == 1, end.kind == "completed"
    host.send(session, "Look", images=[png]); host.cancel(session); host.wait(session).kind == "aborted"
    host.fork(session, turn=1); host.command(session, "/compact"); host.events(session)
    host.get("/api/shears/edits/status").json; host.post("/api/shears/edits/put", {...}).status
    host.url                               # with the token, for a browser
    host.kill(); host.restart()
"""

from collections.abc import Sequence
from urllib.parse import urlencode

from dsh_shears.demo import host
from dsh_shears.demo.host import Json, Response, TurnEnd


class Host(host.Host):
    def kill(self) -> None:
        """`kill -9` the host alone; its children have until the next `stop` or `restart` to notice."""
        if self.process:
            self.process.kill()
            self.process.wait()

    def restart(self) -> None:
        self.stop()
        self.start()

    def get(self, path: str, **query: object) -> Response:
        return self.request("GET", f"{path}?{urlencode(query)}" if query else path)

    def prompt(self, session: str, text: str, *, images: Sequence[bytes] = ()) -> TurnEnd:
        self.send(session, text, images=images)
        return self.wait(session)

    def select_model(self, session: str, model: str, *, provider: str = "deepseek-official") -> None:
        """For the session's next request. The host also makes it the default of new sessions."""
        self.call("session/selectModel", request={"sessionId": session, "provider": provider, "model": model})

    def fork(self, session: str, turn: int | None = None) -> str:
        """A new session that holds this one through `turn`, or through its last finished turn."""
        request: Json = {"sessionId": session}
        if turn is not None:
            request["atSeq"] = {end["data"]["turn"]: end["seq"] for end in self.events(session, "turn/end")}[turn]
        return str(self.call("session/fork", request=request)["sessionId"])

    def command(self, session: str, line: str) -> Json | None:
        """Run a slash command and return its `{kind, text}`, or None if there is no such command."""
        done = self.call("commands/execute", agentId=session, line=line, submittedAttachments=[])
        self.events(session, "turn/end")
        return dict(done["result"]) if done else None
