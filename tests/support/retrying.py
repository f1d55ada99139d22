"""Short ways to script a model and to retry, for the tests of retry."""

from dsh_shears.demo.loopback import Call, Gate, Reply

REFUSED = Reply("No.", status=400)


def ended(chat):
    """Waits for the turn that a retry began."""
    chat.turns = chat.host.wait(chat.id).turn
    return chat.last


def retried(chat, **options):
    chat.model.queue(f"answer-{chat.turns + 1}.")
    chat.post("retry", **options)
    return ended(chat)


def call(tool, /, **arguments):
    return Reply(calls=[Call(tool, arguments)])


def write(name):
    return call("write", file_path=name, content="x")


def held(text="Still at it."):
    return Reply(text, gate=Gate())


def warnings(chat, route="retry", **options):
    return chat.post(route, dry=True, **options)["warnings"]


def delegate(task):
    return call("subagent", description=task, prompt=task)


def script(chat, own, children):
    """The replies for this session, and for each subagent by its task. One may be a function of the request."""
    tasks = {chat.id: own}

    def reply(request):
        if request.kind != "agent":
            return None
        asked = (replies for task, replies in children.items() if task in request.text.splitlines())
        replies = tasks.setdefault(request.session, next(asked, []))
        step = replies.pop(0) if replies else None
        return step(request) if callable(step) else step

    chat.model.script = reply
