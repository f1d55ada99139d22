"""The edits that the walk can make: one small function each, which returns something true if it took effect.

A new kind of edit needs one more. It calls `walk.edit` with its route, its command, and its effect on `record.State`.
"""

import json
from base64 import b64encode

from walk.judge import HIDEABLE
from walk.lore import WORDS, Lore
from walk.record import condense
from walk.wording import shown

WEIGHTS, PRELUDES = {}, {}
REWRITE = "我的版本"


def operation(weight, *prelude):
    """The operations of the prelude give it something to work on, as long as it has never taken effect."""

    def register(function):
        WEIGHTS[function], PRELUDES[function] = weight, prelude
        return function

    return register


def _span(name, turns):
    """A range as a route's body and as a command."""
    first, last = turns[0].number, turns[-1].number
    return {"first": first, "last": last}, (name, "--from", first, "--to", last)


def _earlier(walk):
    """The turns before the latest that the model reads. Of that one, a range edit takes at most some steps."""
    state = walk.record.state
    read = [turn.number for turn in walk.record.turns if turn not in state.dropped | state.omitted]
    return walk.record.turns[: max(read, default=1) - 1]


@operation(10)
def drop(walk):
    turns = walk.some_turns()
    new = {*turns} - walk.record.state.dropped
    return walk.edit("drop", *_span("drop", turns), effect=lambda state, _: state.dropped.update(new), about=new)


@operation(6, drop)
def undrop(walk):
    dropped = walk.record.state.dropped
    start = walk.rng.choice([turn for turn in walk.record.turns if turn in dropped] or walk.record.turns).number - 1
    turns = walk.record.turns[start : start + walk.rng.randint(1, 3)]
    back, aside = dropped & {*turns}, walk.record.state.aside
    if len(back) == 1 and back <= aside:
        return walk.edit("undrop", *_span("undrop", turns), effect=choosing(*back), about=back)
    back -= aside
    return walk.edit(
        "undrop", *_span("undrop", turns), effect=lambda s, _: s.dropped.difference_update(back), about=back
    )


def choosing(turn):
    def effect(state, _):
        state.chosen[turn.first or turn] = turn
        state.dropped.discard(turn)

    return effect


@operation(8)
def choose(walk):
    if not (aside := walk.record.state.aside):
        return None
    turn = walk.rng.choice([turn for turn in walk.record.turns if turn in aside][-3:])
    command = ("attempts", "--choose", turn.number)
    return walk.edit("choose", {"turn": turn.number}, command, effect=choosing(turn), about=[turn])


def _put(walk, turn, own, text, effect):
    message = walk.chat.prompt_id(turn.number) if own else walk.chat.answer_id(turn.number)
    command = ("rewrite", "--turn", turn.number, "--text", text, *["--user"] * own)
    return walk.edit("edits/put", {"messageId": message, "text": text}, command, effect=effect, about=[turn])


@operation(8)
def rewrite(walk):
    """A prompt keeps its name, as the editor shows it."""
    turn, mark = walk.some_turns()[0], walk.mark("w")
    own = not turn.answered or walk.rng.random() < 0.3
    old = turn.prompt if own else turn.answer
    text = f"{mark} {REWRITE} {shown(turn.mention, walk.record.state.steps) * own}".strip()
    return _put(walk, turn, own, text, lambda state, _: state.rewritten.update({(turn, old): mark}))


@operation(3, rewrite)
def restore(walk):
    if not (found := [*walk.record.state.rewritten]):
        return None
    turn, old = walk.rng.choice(found)
    return _put(walk, turn, old == turn.prompt, "", lambda state, _: state.rewritten.pop((turn, old), None))


def _pin(mark):
    """Two pins of one text are still two, and a pin that is made again is the same one under a new id."""
    pin = object()
    return lambda state, name: state.pins.update({pin: (mark, name)})


@operation(3)
def pin_text(walk):
    text = f"{(mark := walk.mark('p'))} 规则 {walk.mention()}"
    return walk.edit("pins/put", {"text": text}, ("pin", "--text", text), effect=_pin(mark))


@operation(3)
def pin_message(walk):
    turn = walk.some_turns()[0]
    answer = turn.answered and walk.rng.random() < 0.5
    mark = walk.record.state.said(turn)[answer]
    body = {"messageId": walk.chat.answer_id(turn.number)} if answer else {"turn": turn.number}
    command = ("pin", "--turn", turn.number, *["--answer"] * answer)
    return walk.edit("pins/put", body, command, effect=_pin(mark), about=[turn])


@operation(4, pin_text)
def unpin(walk):
    if not (pins := walk.record.state.pins):
        return None
    pin, (_, name) = walk.rng.choice([*pins.items()])
    about = next(entry.about for entry in walk.record.entries if entry.id == name)
    return walk.edit("pins/delete", {"id": name}, ("unpin", name), effect=lambda s, _: s.pins.pop(pin, 0), about=about)


def _some_lore(walk):
    word = walk.rng.choice([*WORDS, None])
    return walk.mark("l"), word, walk.rng.choice([0, 1, 2, 5, *[None] * 4 * bool(word)])


@operation(4)
def pin_lore(walk):
    mark, word, depth = _some_lore(walk)
    body = {"text": mark, "when": [word] if word else None, "depth": depth}
    command = ("pin", "--text", mark, *["--when", word] * bool(word), *["--depth", depth] * (depth is not None))
    return walk.edit("pins/put", body, command, effect=lambda s, id: s.lore.update({mark: Lore(id, word, depth)}))


@operation(4)
def import_lorebook(walk):
    made = [_some_lore(walk) for _ in range(3)]
    entries = [
        {"content": mark, "key": [word], "constant": not word, "position": 0 if depth is None else 4, "depth": depth}
        for mark, word, depth in made
    ]
    (file := walk.host.workspace / "book.json").write_text(json.dumps({"entries": entries}))

    def effect(state, _):
        state.lore.update({mark: Lore(None, word, depth) for mark, word, depth in made})

    return walk.edit("pins/import", {"file": b64encode(file.read_bytes()).decode()}, ("lore", file), effect=effect)


@operation(4, pin_lore)
def unpin_lore(walk):
    if not (single := [(mark, each.id) for mark, each in walk.record.state.lore.items() if each.id]):
        return None
    mark, name = walk.rng.choice(single)
    return walk.edit("pins/delete", {"id": name}, ("unpin", name), effect=lambda s, _: s.lore.pop(mark, 0))


@operation(10)
def omit(walk):
    turns = walk.some_turns()
    whole = {*turns} & {*_earlier(walk)}

    def effect(state, _):
        state.omitted |= whole
        state.condensed.update(turns)

    return walk.edit("omit", *_span("omit", turns), effect=effect, about=turns)


@operation(5)
def trim(walk):
    ((flag, value),) = walk.rng.choice([{"mode": "normal"}, {"mode": "deep"}, {"keep": "10%"}, {"fit": "14k"}]).items()
    turns = walk.record.turns
    return walk.edit("trim/run", {flag: value}, ("trim", f"--{flag}", value), effect=condense(turns), about=turns)


@operation(4)
def trim_range(walk):
    turns = walk.some_turns()
    return walk.edit("trim/run", *_span("trim", turns), effect=condense(turns), about=turns)


@operation(6)
def shrink(walk):
    turns = walk.record.turns
    outputs = {mark for turn in turns for mark in turn.outputs}
    return walk.edit("shrink", {}, ("shrink",), effect=lambda state, _: state.optional.update(outputs), about=turns)


@operation(4)
def switch_a_tool(walk):
    tool = walk.rng.choice(HIDEABLE)
    how = "show" if tool in walk.record.state.hidden else "hide"

    def effect(state, _):
        (state.hidden.add if how == "hide" else state.hidden.discard)(tool)

    return walk.edit("tools/switch", {how: [tool]}, ("tools", f"--{how}", tool), effect=effect)


@operation(1)
def shrink_images(walk):
    """The text around them must stay."""
    return walk.edit(
        "shrink", {"images": True}, ("shrink", "--images"), effect=lambda *_: None, about=walk.record.turns
    )


@operation(8)
def review(walk):
    """Tick rows of the panel, as a user does, and apply the preview."""
    rng, turns = walk.rng, walk.record.turns
    rows = walk.chat.get("overview")["groups"]
    opened = rng.choice(rows)
    if opened["kind"] == "turn" and opened["steps"] > 1:
        rows = [row for row in rows if row is not opened] + walk.chat.get("steps", turn=opened["first_turn"])
    choices, chosen, earlier = {}, {"summarize": set(), "digest": set(), "omit": set()}, _earlier(walk)
    for row in rows:
        if not row["protected"] and rng.random() < 0.4:
            covered = turns[row["first_turn"] - 1 : row["last_turn"]]
            whole = row["kind"] == "turn" and row["state"] != "partial" and covered[0] in earlier
            choices[row["key"]] = action = rng.choice(["summarize", "summarize", "digest", *["omit"] * whole])
            chosen[action].update(covered)
    result = walk.chat.preview(choices)
    walk.check()
    if "error" in result:
        expected = {"protected", "nothing-to-do", "not-smaller", "summary-larger", "covered"}
        assert result["error"]["code"] in expected or walk.bad_settings, result
        return None

    def effect(state, _):
        state.omitted |= chosen["omit"]
        state.condensed |= chosen["digest"]
        for turn in chosen["summarize"]:  # the summarizer is shown no reasoning, and only the ends of long output
            state.optional |= {turn.musing} | turn.thoughts | turn.outputs

    print(f"  {choices}")
    about = set().union(*chosen.values())
    done = walk.edit("preview/apply", {"previewId": result["preview"]["id"]}, effect=effect, about=about)
    if done:
        walk.record.copied.update(mark for turn in chosen["summarize"] for mark in turn.recalled)
    return done


@operation(12)
def undo_last(walk):
    outcome = walk.ask("undo", {}, ("undo",))
    if outcome:
        assert walk.just_made in (None, outcome["id"]), "a bare undo passed over the last thing that the user did"
        walk.record.undo(outcome["id"])
        walk.just_made = None
    return outcome


@operation(12)
def undo_any(walk):
    """The list is read for its ids alone, since the host's compactions are in it too."""
    names = [entry["id"] for entry in walk.chat.get("history", limit=500)["entries"] if entry["undoable"]]
    name = names and walk.rng.choice(names)
    if outcome := name and walk.ask("undo", {"id": name}, ("undo", name)):
        walk.record.undo(name)
        walk.just_made = None
    return outcome


@operation(6, undo_last)
def redo(walk):
    """It may pass over an edit that would now change nothing."""
    if outcome := walk.ask("redo", {}, ("redo",), refusals={"changed"}):
        record = walk.record
        at = next(at for at, entry in enumerate(record.undone) if entry.id in outcome["detail"])
        for entry in record.undone[at + 1 :]:
            assert record.copy(entries=[*record.entries, entry]).outline() == record.outline(), entry
        record.redo(record.undone[at], outcome["id"])
        walk.record.follow()
        walk.just_made = outcome["id"]
    return outcome


@operation(3)
def compact(walk):
    done = walk.chat.command("/compact")["kind"] == "success"
    walk.check()
    walk.just_made = None
    return done


@operation(1)
def autopilot(walk):
    on = not walk.session.autopilot
    done = walk.chat.try_post("autopilot/set", enabled=on, threshold="26k", target="16k").status == 200
    assert done or walk.bad_settings
    walk.session.autopilot ^= done
    return done
