"""Operations of the walk that hand a session off, and then go back and forth between the two."""

from copy import copy
from dataclasses import replace

from walk import operations, replacing
from walk.mishaps import switch_permission
from walk.operations import operation
from walk.record import marks_in
from walk.turns import assert_begins_the_turn, recalling, writing_back


@operation(2)
def hand_off(walk):
    """The user adds a line to the draft, and the new session's first turn tries to write."""
    old, steps = walk.session, walk.record.state.steps
    response = old.chat.try_post("handoff/draft", source=walk.rng.choice(["digest", "digest", "summary"]))
    walk.check()
    if walk.bad_settings or response.status != 200:
        assert walk.bad_settings or response.json["error"]["code"] == "nothing-to-do", response.json
        return None
    draft = response.json["text"]
    assert marks_in(draft) <= old.record.expected()[1], draft
    walk.wording.check_hidden(draft, steps, "the draft")
    walk.wording.check_names(draft, steps)
    text = f"So far:\n{walk.wording.copied(draft, steps)}\nMind {walk.mark('h')}."
    walk.enter(replace(old, chat=copy(old.chat), record=old.record.hand_off()))

    def send(turn):
        turn.background = marks_in(text)
        goal = f"{turn.prompt} {turn.mention} Go on."
        walk.chat.id = old.chat.post("handoff/start", text=text, goal=goal)["session"]

    walk.prompt(*writing_back(walk), send=send)
    links = {row["id"] for row in walk.chat.get("history", limit=500)["entries"] if row["kind"] == "handoff"}
    (walk.record.entries[0].id,) = links - {entry.id for entry in walk.record.entries}
    return True


@operation(1)
def hand_off_read_only(walk):
    return (not walk.session.may_write or switch_permission(walk)) and hand_off(walk)


def _older(walk):
    return next((each for each in reversed(walk.family) if each.record in walk.record.since), None)


def hand_off_if_none_was(walk):
    return not _older(walk) and hand_off(walk)


def _in_the_older_session(walk, *edits):
    new = walk.session
    walk.enter(_older(walk))
    done = walk.rng.choice(edits)(walk)
    walk.enter(new)
    return done


@operation(4, hand_off_if_none_was)
def replace_in_the_older_session(walk):
    return _older(walk) and _in_the_older_session(walk, replacing.rename_in_a_chain, replacing.replace_the_key)


@operation(3, hand_off_if_none_was, replace_in_the_older_session)
def undo_in_the_older_session(walk):
    return _older(walk) and _in_the_older_session(walk, operations.undo_last, operations.undo_any, operations.redo)


@operation(4, hand_off_if_none_was)
def recall_the_older_session_and_edit_it(walk):
    if not (older := _older(walk)):
        return None
    turn, state = walk.rng.choice(older.record.turns[-4:]), older.record.state
    text = recalling(walk, {"turn": turn.number, "session": older.chat.id})
    if older.record in walk.record.state.follows and turn not in state.dropped | state.omitted:
        assert_begins_the_turn(text, state.said(turn)[0])
    return _in_the_older_session(walk, operations.drop, operations.rewrite, operations.omit)
