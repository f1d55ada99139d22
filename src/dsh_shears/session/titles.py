"""The titles of sessions that are listed without being opened. A title often quotes the first prompt."""

from dsh_shears.conversation.model import Listing
from dsh_shears.dsh.log.find import list_sessions
from dsh_shears.edits.history import History
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session import following
from dsh_shears.session.home import Home
from dsh_shears.view.plan import Plan


def shown(home: Home, session: str, title: str, parent: str | None = None) -> str:
    """With the session's replacements, those too that it has yet to inherit or follow; empty if they cannot be read."""
    try:
        source = next((name for name in (session, parent) if name and home.store.flags.get(name)), None)
        if source is None:
            return title
        own = {edit.id: edit for edit in home.store.edits(source)}
        later = following.copies(home, following.handoffs(home, own.values()), own, 0)
    except ShearsError:
        return ""
    return History([*own.values(), *later], lambda _: Plan()).effects().replacements.clipped(title)


def listings(home: Home, limit: int | None = None) -> list[Listing]:
    found = list_sessions(home.home, limit)
    for each in found:
        each.title = shown(home, each.id, each.title, each.parent)
    return found
