"""JSON-RPC with the bridge, one message a line on stdio. Each side may call the other.

Handlers run one at a time, under one lock. A handler gives the lock up while it waits for the bridge, so a summary
that takes minutes holds up no other session's request.
"""

import itertools
import sys
import threading
import traceback
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import IO, TypeVar

import msgspec

from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Failure

T = TypeVar("T")


class Incoming(msgspec.Struct):
    id: int | None = None
    method: str = ""
    params: msgspec.Raw = msgspec.Raw(b"{}")
    result: msgspec.Raw = msgspec.Raw(b"null")
    error: Failure | None = None


def failure(error: Exception) -> Failure:
    if isinstance(error, ShearsError):
        return Failure.of(error)
    traceback.print_exception(error, file=sys.stderr)
    return failure(ShearsError("internal", "thrown", cause=f"{type(error).__name__}: {error}"))


class _SlowError(Exception):
    """An inline method has slow work after all, so it starts again on a thread."""


class Caller:
    """One request from the bridge, and the way back to the host while it is being served."""

    def __init__(self, peer: "Peer", number: int) -> None:
        self._peer, self._number = peer, number
        self.cancelled = False  # the caller has gone away
        self.inline = False  # nothing is read from the bridge until it is answered

    def ask(self, method: str, result: type[T], **params: object) -> T:
        return msgspec.json.decode(self._peer.ask(self._number, method, params), type=result)

    def do(self, method: str, **params: object) -> None:
        """`ask`, for a service with no result."""
        self._peer.ask(self._number, method, params)

    @contextmanager
    def unlocked(self) -> Iterator[None]:
        """Let other calls run meanwhile. Touch no session inside. An inline method must have changed nothing yet."""
        if self.inline:
            raise _SlowError
        with self._peer.unlocked():
            yield
        self._peer.write({"method": "working"})  # the bridge takes a long silence for a hang

    def emit(self, value: object) -> None:
        self._peer.write({"method": "emit", "during": self._number, "params": value})


class Peer:
    def __init__(
        self, output: IO[bytes], handle: Callable[[str, msgspec.Raw, Caller], object], after: Callable[[], None]
    ) -> None:
        """`after` runs once each reply has gone out."""
        self._output, self._handle, self._after = output, handle, after
        self._lock = threading.Lock()
        self._numbers = itertools.count(1)
        self._waiting: dict[int, SimpleQueue[Incoming]] = {}
        self._calls: dict[int, Caller] = {}

    def write(self, message: dict[str, object]) -> None:
        self._output.write(msgspec.json.encode({"jsonrpc": "2.0", **message}) + b"\n")
        self._output.flush()

    @contextmanager
    def unlocked(self) -> Iterator[None]:
        self._lock.release()
        try:
            yield
        finally:
            self._lock.acquire()

    def ask(self, during: int, method: str, params: dict[str, object]) -> msgspec.Raw:
        number = next(self._numbers)
        replies = self._waiting[number] = SimpleQueue()
        self.write({"id": number, "method": method, "during": during, "params": params})
        with self.unlocked():
            reply = replies.get()
        if reply.error:
            code = reply.error.code
            case = reply.error.key.removeprefix(f"error.{code}").removeprefix(".")
            raise ShearsError(code, case, **reply.error.details)
        return reply.result

    def serve(self, lines: Iterable[bytes], inline: Container[str]) -> None:
        """Until the bridge closes the pipe. `inline` methods never call back, so they seldom need a thread."""
        decode = msgspec.json.Decoder(Incoming).decode
        for line in lines:
            message = decode(line)
            if message.id is None:
                if call := self._calls.get(msgspec.json.decode(message.params)["id"]):
                    call.cancelled = True
            elif not message.method:
                self._waiting.pop(message.id).put(message)
            else:
                call = self._calls[message.id] = Caller(self, message.id)
                call.inline = message.method in inline
                if call.inline:
                    self._answer(message.id, message)
                if not call.inline:  # also once `_answer` has found it too slow
                    threading.Thread(target=self._answer, args=(message.id, message), daemon=True).start()

    def _answer(self, number: int, message: Incoming) -> None:
        with self._lock:
            try:
                self.write({"id": number, "result": self._handle(message.method, message.params, self._calls[number])})
            except _SlowError:
                self._calls[number].inline = False
                return
            except Exception as error:
                self.write({"id": number, "error": failure(error)})
            del self._calls[number]
            self._after()
