"""Operations of the walk that delegate. A subagent writes back the notes, and then hangs until it may go on."""

from collections import deque

from faults.rig import until
from walk.operations import operation, pin_text, switch_a_tool
from walk.replacing import rename_in_a_chain, replace_the_key
from walk.turns import ask_again, running, writing_back

from dsh_shears.demo.loopback import Call, Gate, Reply


class Child:
    def __init__(self, walk, tool):
        self.id = self.record = self.begun_in = None  # until it is started
        self.process, self.turn, self.replies = walk.host.process, walk.new_turn(0), deque()
        self._walk, self._tool, self._report = walk, tool, walk.mark("s")
        self._work = writing_back(walk)
        self.turn.outputs.add(self._report)

    def runs(self, walk):
        return self.process is walk.host.process

    def plan(self, *steps):
        """The reply at which it then hangs will read the notes."""
        gate = self.gate = Gate()
        self.replies += [lambda request, step=step: Reply(calls=step(self.turn, request)) for step in steps]
        self.replies.append(lambda _: Reply(calls=self._work[0](), gate=gate))

    def go_on(self):
        held = self.gate
        self.plan(self._work[1])
        held.release()
        self.gate.wait()

    def steps(self):
        """For the turn that starts it, and reads its report."""
        walk, read = self._walk, self._walk.reading(2)

        def names(request):
            return walk.wording.echo(request.text, walk.record.state.steps)

        def report(_, request):
            return [
                Call("send_message", {"agent_id": walk.chat.id, "message": f"Done: {self._report} {names(request)}"})
            ]

        def start(turn, request):
            self.record, self.begun_in, turn.acted = walk.record.subagent(forked="fork" in self._tool), turn, True
            if walk.session.autopilot:
                self.record.condensed.update(self.record.turns)
            turn.outputs |= {self.turn.prompt, self._report}
            self.plan(*self._work, report)
            walk.children.append(self)
            return [Call(self._tool, {"description": "Look", "prompt": f"{self.turn.prompt} {names(request)}"})]

        return [start, lambda turn, request: self.gate.wait() or read(turn, request)]


def _any_child(walk):
    return Child(walk, walk.rng.choice(["subagent", "subagent_fork"]))


def _has_much_to_follow(walk):
    state = walk.record.state
    return bool(state.steps and (state.hidden or state.pins))


@operation(2, replace_the_key, switch_a_tool)
def delegate(walk):
    return walk.prompt(*Child(walk, "subagent").steps()) and _has_much_to_follow(walk)


@operation(2, rename_in_a_chain, pin_text)
def delegate_to_a_fork(walk):
    return walk.prompt(*Child(walk, "subagent_fork").steps()) and _has_much_to_follow(walk)


@operation(1)
def delegate_in_a_retry(walk):
    return ask_again(walk, _any_child(walk).steps(), walk.rng.choice(["answer", "error"]))


@operation(1)
def retry_while_a_subagent_runs(walk):
    return walk.prompt(*_any_child(walk).steps()) and ask_again(walk, [])


@operation(4, delegate, rename_in_a_chain)
def let_a_subagent_go_on(walk):
    """It is to follow what its parent has edited and undone meanwhile."""
    children = [child for child in walk.children if child.runs(walk) and child.record.parent is walk.record]
    if children:
        walk.rng.choice(children).go_on()
        walk.check()
    return children


def let_all_finish(walk):
    """Each one's end begins a turn in its parent, which the record does not follow."""
    walk.model.reset()
    until(lambda: not running(walk))
    for session in walk.family:
        walk.host.wait(session.chat.id)
    walk.model.reset()
    walk.model.script = walk.actor
