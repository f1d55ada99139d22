"""Warnings about the copies that an edit does not reach: earlier hand-offs and forks, and an uploaded log."""

from collections.abc import Iterator
from math import inf

from dsh_shears.edits.edit import Change
from dsh_shears.locale.phrase import Phrase, phrase, some
from dsh_shears.replacing.replacements import Replacements
from dsh_shears.session import titles
from dsh_shears.session.session import Session
from dsh_shears.view.view import View


def cautions(session: Session, change: Change, before: View, after: View) -> Iterator[tuple[str, Phrase]]:
    """A hand-off's text is a copy, which the user has reviewed, in the log of another session."""
    replaced, turns = before.replacements != after.replacements, _changed_turns(change, before, after)
    later = session.store.handed_off_from(session.id) if replaced or turns else {}
    added = Replacements(tuple(step for step in after.replacements.steps if step not in before.replacements.steps))
    if not (later or added):
        return
    if added and (upload := session.host.log_upload()) != "off":
        yield "log-upload", phrase("caution.upload-held" if upload == "held" else "caution.upload-on")
    listed = titles.listings(session.workspace)
    names = {each.id: phrase("subject.titled", title=added.clipped(each.title), id=each.id) for each in listed}
    later = {name: handoff for name, handoff in later.items() if name in names}

    undone = change.edit and session.edits.get(change.edit.undoes)
    made = undone.stamp if undone else inf
    if reached := [names[name] for name, handoff in later.items() if replaced and handoff.stamp < made]:
        yield "handed-off", phrase("caution.handed-off.replace", sessions=some(reached))
    began = min((session.log.turns[turn].started for turn in turns), default=inf)
    if copies := [names[name] for name, handoff in later.items() if handoff.time >= began]:
        yield "handed-off", phrase("caution.handed-off", sessions=some(copies))
    if forks := [names[each.id] for each in listed if added and each.parent == session.id and not each.subagent]:
        yield "earlier-forks", phrase("caution.earlier-forks", sessions=some(forks))


def _changed_turns(change: Change, before: View, after: View) -> set[int]:
    turns = {*after.dropped.keys() - before.dropped.keys()}
    turns |= {item.turn for item in change.removed if item.key in after.omitted}
    rewrites = after.effects.rewrites.items()
    return turns | {each.turn for name, each in rewrites if before.effects.rewrites.get(name) != each}
