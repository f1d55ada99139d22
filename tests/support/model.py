"""The demo's scripted model, made to remember its requests and to refuse what a provider would.

with Model() as model:                                   # give model.url to the host
    model.queue("Hi", Reply(calls=[Call("read", {"file_path": "a.py"})], reasoning="Look first."), "Done")
    model.queue(Reply(status=503), OVERFLOW)             # a retryable failure, a context overflow
    model.queue(Reply(reasoning="only"), kind="summary")
    model.script = lambda request: f"You said {request.prompt}"   # when the queue is empty; None = the default
    held = Reply("Half an ans", gate=Gate())             # streams its text, then hangs
    model.queue(held); ...; held.gate.wait(); ...; held.gate.release()
    model.last.messages, model.last.text, model.seen("summary")

A request that breaks a rule in `providers`, or does not fit `model.windows`, gets a 400; see `model.refused`.
"""

import itertools

from support.providers import Anthropic, DeepSeek, malformed

from dsh_shears.demo import loopback
from dsh_shears.demo.loopback import Reply

OVERFLOW = Reply("The request is over the maximum context length of this model.", status=400)


class Model(loopback.Model):
    def __init__(self, script=None, *, record=True):
        self.requests = []
        self.refused = []  # why
        self.windows = {}  # by model; one that is not listed takes any size
        self._deepseek, self._anthropic = DeepSeek(), Anthropic()
        self._record = record
        super().__init__(script)

    def seen(self, kind="agent", session=None):
        return [r for r in self.requests if r.kind == kind and session in (None, r.session)]

    @property
    def last(self):
        """The latest agent request."""
        return self.seen()[-1]

    def reset(self):
        """Forget the script, the queues and the requests, and let go of held replies."""
        self.script = None
        self.requests.clear()
        self.refused.clear()
        self._queues.clear()
        self._numbers = itertools.count(1)
        self.release_held()

    def respond(self, request):
        """The scripted answer, unless the provider would refuse the request."""
        body = request.body
        provider = self._anthropic if "claude" in body["model"] else self._deepseek
        if refusal := malformed(body["messages"]) or provider.refusal(body) or self._overflow(request):
            if self._record:
                self.requests.append(request)
                self.refused.append(refusal)
            return Reply(refusal, status=400)
        reply = self.answer(request)
        if reply.status == 200:
            provider.wrote(body, content_of(reply))
        return reply

    def _overflow(self, request):
        window = self.windows.get(request.body["model"])
        if window and (needed := sum(request.sizes) + request.body["max_tokens"]) > window:
            return f"This model's maximum context length is {window} tokens. However, you requested {needed} tokens."
        return None

    def answer(self, request):
        if self._record:
            self.requests.append(request)
        return super().respond(request)


def content_of(reply):
    """The blocks as a later request passes them back."""
    thinking = {"type": "thinking", "thinking": reply.reasoning, "signature": reply.signature}
    calls = [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments} for c in reply.calls]
    return [*[thinking] * bool(reply.reasoning), *[{"type": "text", "text": reply.text}] * bool(reply.text), *calls]
