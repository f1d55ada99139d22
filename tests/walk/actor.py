"""The walk's model. Each reply is a function of the request, so it can write down what it has just read."""

from collections import deque
from threading import Lock

from walk.record import marks_in


class Actor:
    def __init__(self, walk):
        self._walk = walk
        self.replies = deque()  # for the turn in hand
        self.waiting = Lock()  # held until the record has the edit that began the turn

    def __call__(self, request):
        with self.waiting:
            walk = self._walk
        child = walk.child_behind(request)
        if request.kind == "summary":
            # It repeats every mark, so that a leak into its input stays in sight and nothing else is lost.
            names = walk.wording.echo(request.text, (child or walk.session).record.state.steps)
            return f"Summary: {' '.join(sorted(marks_in(request.text)))} {names}"
        replies = child.replies if child else self.replies
        return replies.popleft()(request) if replies and request.kind == "agent" else None
