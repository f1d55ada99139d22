"""The titles of sessions that are listed without being opened. A title often quotes the first prompt."""

from dsh_shears.conversation.model import Listing
from dsh_shears.dsh.log.find import list_sessions
from dsh_shears.edits.history import History
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session.home import Home
from dsh_shears.view.plan import Plan


def shown(home: Home, session: str, title: str) -> str:
    """With the session's replacements; empty if those cannot be read."""
    try:
        edits = home.store.edits(session) if home.store.flags.get(session) else []
    except ShearsError:
        return ""
    return History(edits, lambda _: Plan()).effects().replacements.clipped(title)


def listings(home: Home, limit: int | None = None) -> list[Listing]:
    """A fork or a subagent that was never opened has its parent's title, and no edits of its own yet."""
    found = list_sessions(home.home, limit)
    for each in found:
        if source := next((name for name in (each.id, each.parent) if name and home.store.flags.get(name)), None):
            each.title = shown(home, source, each.title)
    return found
