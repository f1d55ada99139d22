"""Operations of the walk that replace a text, and the one that then looks for it in the reply of every route."""

from walk.operations import operation
from walk.wording import CAST, KEY, shown

from dsh_shears.server.operations import OPERATIONS

GIVE_ORIGINALS = {"export"}


def _replace(walk, old, new):
    made, step = walk.wording.made, (old, new)
    place = len(made)
    if step in made:
        return None
    made.append(step)
    command = ("replace", "--", old, new)
    return walk.edit("replace", {"old": old, "new": new}, command, effect=lambda s, _: s.replaced.update({place: step}))


def _unreplaced(walk, texts):
    return [text for text in texts if text not in dict(walk.record.state.steps)]


@operation(3)
def replace_a_mark(walk):
    marks = _unreplaced(walk, sorted({mark for turn in walk.some_turns() for mark in turn.outputs | turn.thoughts}))
    return marks and _replace(walk, walk.rng.choice(marks), walk.mark("r"))


@operation(3)
def replace_the_key(walk):
    return _unreplaced(walk, [KEY]) and _replace(walk, KEY, f"[KEY {len(walk.wording.made)}]")


@operation(2)
def rename(walk):
    """Someone gets a new name, and may have had another before."""
    old = shown(walk.rng.choice(CAST), walk.record.state.steps)
    return _replace(walk, old, f"Zed{len(walk.wording.made)}y")


@operation(4)
def rename_in_a_chain(walk):
    """Someone gets the name that another has given up, so a text that passes twice reads wrong."""
    if not {*CAST} - {*_unreplaced(walk, CAST)}:
        rename(walk)
    steps, unchanged = walk.record.state.steps, _unreplaced(walk, CAST)
    free = [name for name in CAST if name not in (shown(each, steps) for each in CAST)]
    return unchanged and free and _replace(walk, walk.rng.choice(unchanged), walk.rng.choice(free))


@operation(2, rename_in_a_chain, replace_the_key)
def read_every_route(walk):
    """A new route that needs a parameter of a new name is refused, and fails here until it is given one."""
    rng, chat, steps = walk.rng, walk.chat, walk.record.state.steps
    answered = [turn.number for turn in walk.record.turns if turn.answered]
    if not (steps and answered):
        return None
    a, b = rng.choices(answered, k=2)
    values = {"turn": a, "a": a, "b": b, "messageId": chat.answer_id(a), "limit": 500}
    values |= {"id": rng.choice(chat.get("history")["entries"])["id"], "query": rng.choice(["Go on", "key", "count"])}
    past = {"at": rng.choice(chat.get("timeline")["requests"])["seq"]}
    for route, declared in OPERATIONS.items():
        if declared.method == "GET" and route not in GIVE_ORIGINALS:
            names = declared.params.__struct_encode_fields__
            for more in [{}, past] if "at" in names else [{}]:
                reply = str(chat.get(route, **{name: values[name] for name in names if name in values}, **more))
                walk.wording.check_hidden(reply, steps, f"the reply of {route}")
                # A past request has passed through the replacements of its time.
                if not (more or route == "request/sent" or walk.record.since):
                    walk.wording.check_names(reply, steps)
                walk.calls["route"] += 1
    return True
