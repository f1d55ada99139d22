"""What every edit must pass, undo and redo too. A check sees the views before and after, and refuses or warns."""

from collections.abc import Iterable, Iterator

from dsh_shears.conversation.item import Item
from dsh_shears.edits import registry
from dsh_shears.edits.edit import Change
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.session import copy_warnings, removal_warnings
from dsh_shears.session.session import Session
from dsh_shears.view.view import View


def check(session: Session, change: Change, after: View, size_before: int, size: int) -> Iterator[tuple[str, Phrase]]:
    """Each caution with its code. The sizes are those of the next request, in tokens."""
    before = session.view
    yield from change.cautions.items()
    if change.undos:
        yield "fold-undone", phrase("caution.fold-undone", ids=[each.undoes for each in change.undos])
    for check_of_kind in registry.CHECKS:
        yield from check_of_kind(session.now, after, change).items()
    if change.must_shrink and size >= size_before:
        raise ShearsError("not-smaller", before=size_before, after=size)
    if change.target and size > change.target:
        yield "over-target", phrase("caution.over-target", target=change.target)
    if size > size_before:
        yield from _growth(session, after, size)
    yield from removal_warnings.cautions(session, change, before, after)
    yield from copy_warnings.cautions(session, change, before, after)


def _growth(session: Session, after: View, size: int) -> Iterator[tuple[str, Phrase]]:
    if (window := session.log.window) and size > window:
        raise ShearsError("over-window", tokens=size, window=window)
    if (limits := session.policy.limits(session.log)) and size >= limits[0]:
        yield "compacts-again", phrase("caution.compacts-again", tokens=size, threshold=limits[0])

    def image_bytes(items: Iterable[Item]) -> int:
        return session.host.image_bytes(after.messages(item for item in items if item.role != "assistant"))

    # The real limit depends on the route, so this only warns. Each request is kept within it.
    was = {item.key for item in session.view.shown}
    back = image_bytes(item for item in after.shown if item.key not in was)
    if back and (total := image_bytes(after.shown)) > session.host.max_image_bytes:
        yield "too-many-images", phrase("caution.too-many-images", size=round(total / 10**6))
