"""Operations of the walk in which the model takes a turn, whether it ends well or not."""

from walk.operations import choosing, operation
from walk.record import marks_in
from walk.replacing import replace_the_key
from walk.wording import shown

from dsh_shears.demo.loopback import Call

ERRORS = ("error", "overflow and error")


def _reads(walk):
    rng = walk.rng
    return [walk.reading(*rng.choices([2, 60, 150], k=rng.randint(1, 2))) for _ in range(rng.choice([0, 0, 1, 1, 3]))]


def writing_back(walk, tool=None):
    return [walk.notes.read, walk.notes.write_back(tool or walk.rng.choice(["write", "edit"]))]


@operation(0)
def prompt(walk):
    (ending,) = walk.rng.choices(["answer", "stop", "answer at the second call", "output limit"], [16, 2, 1, 1])
    return walk.prompt(*_reads(walk), ending=ending, image=walk.rng.random() < 0.1)


@operation(2)
def stop_while_it_thinks(walk):
    return walk.prompt(*_reads(walk), ending="stop while thinking")


@operation(2)
def fail_a_call(walk):
    return walk.prompt(*_reads(walk), ending=walk.rng.choice(ERRORS))


@operation(3)
def read_so_much_that_the_host_prunes(walk):
    return "middle pruned" in walk.prompt(walk.reading(450, 450), walk.reading(450))[-1].text


def _write_back(walk, tool):
    """It counts only if the model read a stand-in, and could save it."""
    walk.prompt(*writing_back(walk, tool))
    return walk.record.turns[-1].acted and any(not marks_in(old) for old, _ in walk.record.state.steps)


@operation(3, replace_the_key)
def write_what_it_read(walk):
    return _write_back(walk, "write")


@operation(3, replace_the_key)
def edit_what_it_read(walk):
    return _write_back(walk, "edit")


def recalling(walk, arguments):
    """Returns the result, or None if the tool was not offered. It is part of a request, and is judged there."""
    first, second = walk.prompt(lambda *_: [Call("shears_recall", arguments)])[-2:]
    text = "".join(part["text"] for result in second.results for part in result["content"])
    walk.record.turns[-1].recalled = marks_in(text)
    if walk.record.state.steps or walk.record.since:
        walk.record.turns[-1].withdrawn = None
    return text if any(tool["name"] == "shears_recall" for tool in first.body["tools"]) else None


def assert_begins_the_turn(recalled, prompt):
    """The text of a hand-off comes before the prompt, and may fill the first page."""
    assert prompt in recalled or ("So far:" in recalled and '"page": 2' in recalled), recalled


@operation(6)
def recall(walk):
    (turn, *_), state = walk.some_turns(), walk.record.state
    arguments = walk.rng.choice([{"turn": turn.number}, {"turn": turn.number}, {"query": "Go on"}, {"query": "回答"}])
    if (text := recalling(walk, arguments)) is None:
        return False
    if state.said(turn) != [turn.prompt, turn.answer] and f' turn="{turn.number}" ' in text:
        walk.record.turns[-1].withdrawn = True
    if "turn" in arguments and turn not in state.dropped | state.omitted:
        assert_begins_the_turn(text, state.said(turn)[0])
    return True


def ask_again(walk, steps, ending="answer"):
    """With the same prompt, or with a new one that keeps its name as the editor shows it."""
    record, last = walk.record, walk.record.turns[-1]
    first, body = last.first or last, {"turn": last.number, "anyway": True}
    if not (preview := walk.ask("retry", body | {"dry": True})):
        return None
    begun = [child for child in walk.children if child.runs(walk) and child.record.parent is record]
    begun = [child for child in begun if first in (child.begun_in, child.begun_in.first)]
    assert not begun or "stops-work" in preview["warnings"], preview

    def send(turn):
        turn.first, turn.mention, turn.background = first, last.mention, last.background
        if walk.rng.random() < 0.5:
            turn.prompt = record.state.said(last)[0]
        else:
            body["text"] = f"{turn.prompt} {shown(turn.mention, record.state.steps)} Once more."
        for child in begun:
            child.process = None
        with walk.actor.waiting:
            assert walk.edit("retry", body, effect=choosing(turn), about=[turn])

    walk.prompt(*steps, ending=ending, send=send)
    if not (record.turns[-1].answered or record.turns[-1].acted):
        record.entries.pop()  # so the earlier attempt is read again
    if walk.children:
        assert running(walk) == {child.id for child in walk.children if child.runs(walk)}
    return True


def running(walk):
    return {item["sessionId"] for item in walk.host.call("session/list", _request={})["items"] if item["running"]}


def _some_work(walk):
    return walk.rng.choice([[], [walk.reading(60)], [walk.reading(60)], writing_back(walk)])


@operation(7)
def retry(walk):
    return ask_again(walk, _some_work(walk), walk.rng.choice(["answer", "answer", "answer", "output limit"]))


@operation(2)
def stop_a_retry_while_it_thinks(walk):
    return ask_again(walk, _some_work(walk), "stop while thinking") and not walk.record.turns[-1].acted


@operation(2)
def fail_a_retry(walk):
    return ask_again(walk, _some_work(walk), walk.rng.choice(ERRORS)) and not walk.record.turns[-1].acted
