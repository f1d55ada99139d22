"""Hand-off: the entry with which a new session carries on an older one, and can recall its edited history.

It has no request of its own. `server.handoff` has the host start the session, and records this in it.
"""

from collections.abc import Callable, Iterable
from typing import Self

from msgspec.structs import replace

from dsh_shears.edits.edit import Edit, Snapshot, WholeSessionEdit
from dsh_shears.edits.history import Undo
from dsh_shears.edits.replace import replacements_to_hand_on
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.view.effects import Effects

BY = "handoff"  # the author of each entry that a new session starts with


class Handoff(WholeSessionEdit, frozen=True, kw_only=True, tag="handoff"):
    LAPSES_AS = "handoffs"

    source: str  # the id of the older session

    def affect(self, effects: Effects) -> None:
        effects.earlier_sessions.append(self.source)

    def handed_on(self, effects: Effects) -> Self:
        return self

    def subject(self) -> Phrase:
        return phrase("subject.handoff", session=self.source)


def first_entries(old: Snapshot, source: str, signed: Callable[[Edit], Edit]) -> list[Edit]:
    """The history that the new session starts with. Each entry has a stamp of its own, which keeps them in order."""
    link, view = signed(Handoff(source=source)), old.view
    along = [*replacements_to_hand_on(old), *filter(None, (edit.handed_on(view.effects) for edit in old.live()))]
    along += [signed(Undo(target=edit.id)) for edit in along if edit.id in view.undone]
    return [
        replace(edit, by=BY, time=link.time, stamp=stamp, at=0, inherited=bool(edit.undoes))
        for stamp, edit in enumerate([link, *along], link.stamp)
    ]


def links(edits: Iterable[Edit]) -> list[Handoff]:
    """Undone ones too: an undo ends recall, but what was handed off or recalled is still there."""
    return [edit for edit in edits if isinstance(edit, Handoff)]


def went_along(edits: Iterable[Edit]) -> set[str]:
    """The entries that a hand-off copied. They are the new session's own, so no undo in the old one reaches them."""
    return {edit.id for edit in edits if edit.by == BY}
