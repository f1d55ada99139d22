"""Start the real `dsh web` on a scratch home, with everything that calls out switched off, and drive it over HTTP."""

import base64
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit
from uuid import uuid4

from dsh_shears.install import launcher
from dsh_shears.install.profile import add_bundle
from dsh_shears.locale.errors import ShearsError

Json = dict[str, Any]
TIMEOUT = 120  # seconds, for a start, a turn or a stop on a busy machine
DRIVER = Path(__file__).with_name("driver")
WEB_PROFILE = {
    "private": True,
    "dependencies": {},
    "dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"]}},
}
OFF = (
    "deepseek-account",
    "llm-deepseek-account",
    "account-controller",
    "ui-settings-account",
    "otel",
    "session-telemetry-otel",
    "desktop-product-telemetry",
    "product-analytics",
    "web-search-deepseek",
    "web-deepseek-api",
    "web-fetch-http",
    "office-to-pdf",  # the wheel cannot import it
)
QUIET: list[Json] = [
    *({"id": row, "disabled": True} for row in OFF),
    {"id": "ui-plugin-manager", "config": {"registryProbeEnabled": False}},
    {"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}},  # the first-run notice is read
]


def executable() -> str:
    """The host that the `demo` extra brings."""
    if command := launcher.bundled():
        return command
    raise ShearsError("no-host")


def model_row(window: int = 1_000_000, others: Mapping[str, int] | None = None) -> Json:
    """A patch row that sets the model's context window, adds others by their windows, and retries without a pause."""
    model = {
        "id": "deepseek-flash",
        "name": "Scripted model",
        "contextWindow": window,
        "inputModalities": ["text", "image"],
        "systemPromptUpdate": "in-history",
        "toolUpdate": "addition-only",
    }
    more = [model | {"id": name, "contextWindow": n, "maxTokens": n // 16} for name, n in (others or {}).items()]
    retry = {"mode": "normal", "backoff": {"initialDelayMs": 5, "maxDelayMs": 20}}
    return {"id": "llm-deepseek", "config": {"models": [model, *more], "maxTokens": window // 16, "retryPolicy": retry}}


@dataclass(frozen=True)
class Response:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class TurnEnd:
    turn: int
    seq: int
    kind: str  # "completed", "aborted", "error", ...
    reason: Json  # whole, with the error if there was one


class Host:
    """One host process at a time on `home`. With no `model_url` it uses the provider and key of the environment."""

    def __init__(
        self,
        home: Path,
        workspace: Path,
        model_url: str | None,
        *,
        patches: Iterable[Json] = (),
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.home = home
        self.workspace = workspace
        self.profile = home / "profiles" / "web"
        self.patches = list(patches)  # read at each start
        self.env = {"DSH_HOME": str(home), "DSH_TELEMETRY_DISABLED": "1", "NO_PROXY": "127.0.0.1", **(env or {})}
        if model_url:
            self.env |= {"DEEPSEEK_BASE_URL": model_url, "DEEPSEEK_API_KEY": "scripted"}
        self.url = ""
        self.cookie = ""
        self.output: list[str] = []  # what the host has printed
        self.process: subprocess.Popen[str] | None = None
        self._executable = executable()
        workspace.mkdir(parents=True, exist_ok=True)
        self.profile.mkdir(parents=True, exist_ok=True)
        if not (manifest := self.profile / "package.json").exists():
            manifest.write_text(json.dumps(WEB_PROFILE, indent=2) + "\n", encoding="utf-8")
        add_bundle(self.profile, DRIVER)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> Self:
        overlay = self.home / "driver.patch.yml"
        overlay.write_text(json.dumps([*QUIET, *self.patches]), encoding="utf-8")
        self.url = ""
        self.process = subprocess.Popen(
            [self._executable, "--profile", "web", "--patch", str(overlay), "--no-open", "--port", "0"],
            cwd=self.workspace,
            env=os.environ | self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        try:
            ready = threading.Event()
            threading.Thread(target=self._listen, args=(self.process.stdout, ready), daemon=True).start()
            if not (ready.wait(TIMEOUT) and self.url):
                raise ShearsError("host-failed", "not-started", output=" ".join(self.output[-20:]))
            self.cookie = self.request("GET", f"/?{urlsplit(self.url).query}").headers["set-cookie"].split(";")[0]
        except BaseException:
            self.stop()
            raise
        return self

    def _listen(self, stream: Any, ready: threading.Event) -> None:
        with stream:
            for line in stream:
                self.output.append(line.rstrip())
                if not ready.is_set() and (found := re.search(r"http://127\.0\.0\.1:\d+/\?token=[\w-]+", line)):
                    self.url = found[0]
                    ready.set()
        ready.set()

    def stop(self) -> None:
        """Let the host shut down, then end whatever it left behind. Safe to call twice."""
        process, self.process = self.process, None
        if not (process and process.stdin):
            return
        try:
            process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10 if self.url else 0)
        finally:
            if sys.platform == "win32":
                process.kill()
            else:
                with suppress(ProcessLookupError, PermissionError):  # the group is already empty
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def watch(self) -> None:
        """Block until interrupted. It is an error for the host to end by itself."""
        while self.process and self.process.poll() is None:
            time.sleep(0.2)  # unlike a wait, a sleep can be interrupted on Windows
        raise ShearsError("host-failed", "stopped", output=" ".join(self.output[-20:]))

    def request(
        self, method: str, path: str, body: bytes | None = None, headers: Mapping[str, str | None] | None = None
    ) -> Response:
        """Send the cookie and a JSON content type. `headers` (lower case) overrides them; None leaves one out."""
        wanted = {"cookie": self.cookie, "content-type": "application/json", **(headers or {})}
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=TIMEOUT)) as connection:
            connection.request(method, path, body, {name: value for name, value in wanted.items() if value})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def post(self, path: str, body: object) -> Response:
        return self.request("POST", path, json.dumps(body).encode())

    def call(self, method: str, **args: object) -> Any:
        """One of the host's own remote methods, such as `session/rename`."""
        envelope = {"type": "client-request", "rpcId": str(uuid4()), "method": method, "payload": {"args": args}}
        response = self.post(f"/api/{method}", envelope)
        if response.status != 200 or not (result := response.json["result"])["ok"]:
            raise ShearsError("host-refused", "method", method=method, cause=response.body.decode())
        return result.get("value")

    def create_session(self, title: str | None = None, *, preset: str = "standard") -> str:
        workspace = self.call("workspace/create", request={"path": str(self.workspace)})["workspace"]["workspaceId"]
        request = {"workspaceId": workspace, "agentPreset": preset}
        session: str = self.call("session/create", request=request)["sessionId"]
        if title:
            self.call("session/rename", request={"sessionId": session, "title": title})
        return session

    def send(self, session: str, text: str, *, images: Sequence[bytes] = ()) -> None:
        """Submit a prompt, with any PNG images, and return at once."""
        pictures = [{"type": "image", "mediaType": "image/png", "data": base64.b64encode(i).decode()} for i in images]
        content = [{"type": "text", "text": text}, *pictures]
        request = {"requestId": str(uuid4()), "sessionId": session, "mode": "queue", "content": content}
        self.call("session/prompt", request=request)

    def events(self, session: str, type: str | None = None) -> list[Json]:
        """The host's own copy of the log, once the session is idle and flushed. It resumes a cold session."""
        response = self.post("/api/shears-driver/settle", {"sessionId": session, "type": type})
        if response.status != 200:
            raise ShearsError("host-refused", "session", session=session, cause=response.body.decode())
        return list(response.json)

    def wait(self, session: str) -> TurnEnd:
        """Wait until the session is idle, and say how its last turn ended."""
        end = self.events(session, "turn/end")[-1]
        return TurnEnd(end["data"]["turn"], end["seq"], end["data"]["reason"]["kind"], end["data"]["reason"])

    def cancel(self, session: str) -> None:
        self.call("session/cancel", request={"sessionId": session})
