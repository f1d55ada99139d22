"""The titles of sessions that are listed without being opened. A title often quotes the first prompt."""

from dsh_shears.conversation.model import Listing
from dsh_shears.edits.history import History
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session import following
from dsh_shears.session.workspace import Workspace
from dsh_shears.view.plan import Plan


def shown(workspace: Workspace, session: str, title: str, parent: str | None = None) -> str:
    """With the session's replacements, those too that it has yet to inherit or follow; empty if they cannot be read."""
    try:
        source = next((name for name in (session, parent) if name and workspace.store.flags.get(name)), None)
        if source is None:
            return title
        own = {edit.id: edit for edit in workspace.store.edits(source)}
        later = following.copies(workspace, following.handoffs(workspace, own.values()), own, 0)
    except ShearsError:
        return ""
    return History([*own.values(), *later], lambda _: Plan()).effects().replacements.clipped(title)


def listings(workspace: Workspace, limit: int | None = None) -> list[Listing]:
    found = workspace.host.list_sessions(limit)
    for each in found:
        each.title = shown(workspace, each.id, each.title, each.parent)
    return found
