"""Keeps a session going once a failed retry has brought compacted history back."""

from dsh_shears.session import autopilot
from dsh_shears.session.session import Session
from dsh_shears.view.view import View

FULL = 0.9  # of what a request may hold; the rest allows for our estimate and the host's instructions for a summary


def history_came_back(view: View) -> bool:
    """Whether a failed retry has undone a checkpoint, and what that covered has not been compacted again."""
    restored = any(slot != item.seq and not item.covers for slot, item in view.placed if not view.is_dropped(item))
    return restored and view.undone != view.edits.effects().undone


def make_room(session: Session) -> None:
    """The history that a failed retry puts back is one node, and the host summarizes a node whole or not at all.

    If it is too large for that call, only a digest lets the session go on.
    """
    window, route = session.log.window, session.log.route
    if window and route and history_came_back(session.view):
        room = window - (route.max_tokens or 0)
        if session.measure.total(session.view) > FULL * room:
            autopilot.cut_if_due(session, room, host_due=True)
