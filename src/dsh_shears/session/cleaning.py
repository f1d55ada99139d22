"""Remove what we still hold for deleted sessions: edits, previews and packs."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from msgspec import Struct

from dsh_shears.conversation.model import Fate
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.session import ancestry, saved_originals, titles
from dsh_shears.session.workspace import Workspace
from dsh_shears.store.flags import Flag
from dsh_shears.store.store import Holding, Place, Store, now
from dsh_shears.text.clipping import clip

TITLE_CHARS = 60


class Leftover(Struct, kw_only=True):
    session: str
    title: str = ""  # as it was at its last edit
    reason: Fate | Literal["fork"]  # `fork`: one may still inherit from it
    words: Phrase  # the reason and the figures
    entries: int
    packs: int
    bytes: int

    @property
    def label(self) -> str:
        return f"{self.session} {clip(self.title, TITLE_CHARS)}".strip()


class Cleaning(Struct, kw_only=True):
    dry: bool
    words: Phrase  # the totals
    removed: list[Leftover]  # with `dry`, those that would be
    kept: list[Leftover]  # their logs were not found either


def clean(workspace: Workspace, *, dry: bool = False, only: Collection[str] | None = None) -> Cleaning:
    """With `only`, just those sessions, and we take the user's word that they were deleted."""
    if not dry:
        workspace.require_editable()
    store, packs = workspace.store, saved_originals.packs(workspace.folder)
    holdings, places = store.holdings(), store.places()
    names = {*holdings, *packs}
    present, fates = workspace.host.look_for(names, places, store.seen()) if names else ({}, {})
    if unknown := set(only or ()) - fates.keys():
        raise ShearsError("invalid-session", "not-leftover", session=min(unknown))
    needed = _still_inherited_from(workspace, present, {name: holdings.get(name, Holding()) for name in fates}, places)
    result = Cleaning(dry=dry, words=phrase("clean.nothing"), removed=[], kept=[])
    for name, fate in fates.items():
        row = _leftover(name, "fork" if name in needed else fate, holdings.get(name, Holding()), packs.get(name, []))
        row.title = titles.shown(workspace, name, places[name].title) if name in places else ""
        wanted = fate == "deleted" if only is None else name in only
        (result.removed if wanted and name not in needed else result.kept).append(row)
    if result.removed:
        size = _kilobytes(sum(each.bytes for each in result.removed))
        result.words = phrase("clean.would" if dry else "clean.done", n=len(result.removed), size=size)
    if result.removed and not dry:
        _remove(workspace, [each.session for each in result.removed], holdings, packs)
    return result


def _kilobytes(size: int) -> int:
    return -(-size // 1000)


def _leftover(name: str, reason: Fate | Literal["fork"], held: Holding, packs: list[Path]) -> Leftover:
    size = held.bytes + sum(pack.stat().st_size for pack in packs)
    why = phrase(f"clean.reason.{reason}")
    words = phrase("clean.row", reason=why, n=held.entries, packs=len(packs), size=_kilobytes(size))
    return Leftover(session=name, reason=reason, words=words, entries=held.entries, packs=len(packs), bytes=size)


def _still_inherited_from(
    workspace: Workspace, present: dict[str, str], gone: dict[str, Holding], places: dict[str, Place]
) -> set[str]:
    """A fork or a later session copies the edits when it is opened, so open it. If that fails, it still needs them."""
    needed: set[str] = set()
    gone = {name: held for name, held in gone.items() if held.stored}
    for source in gone:
        for name in present.keys() & workspace.store.handed_off_from(source):
            try:
                workspace.by_id(name)
            except ShearsError:
                needed.add(source)
    with_own_edits = set(workspace.store.sessions())
    for name, folder in present.items() if gone else ():
        if name in with_own_edits:
            continue
        sources = {each for each in gone if each not in places or places[each].log.parents[1] == Path(folder).parent}
        try:
            if not (start := workspace.host.fork_start(folder)):
                continue
            sources = {each for each, held in gone.items() if held.family in (start, None)}
            if sources:
                workspace.store.flags.restore([ancestry.family_flag(start)])
                workspace.by_id(name)
        except ShearsError:
            needed |= sources
    return needed


def _remove(workspace: Workspace, names: list[str], holdings: dict[str, Holding], packs: dict[str, list[Path]]) -> None:
    """The rows go last, so a run that is cut short lists the same sessions again."""
    store = workspace.store
    with store.guard():
        for name in names:
            for pack in packs.get(name, ()):
                pack.unlink(missing_ok=True)
    if stored := [name for name in names if name in holdings]:
        with store.transaction():
            for name in stored:
                _leave_tombstone(store, name, holdings[name])
            store.forget(stored)
        store.compact()


def _leave_tombstone(store: Store, name: str, held: Holding) -> None:
    """Flags with a revision that the store lacks: the session and its unopened forks stop if they come back."""
    flag = store.flags.get(name) or Flag(required=bool(held.entries), revision=0)
    if held.entries:
        store.flags.set(name, Flag(flag.required, max(flag.revision, store.revision(name))))
        if held.family:
            store.flags.set(ancestry.family_flag(held.family), Flag(required=True, revision=now()))
    elif not flag.required:
        store.flags.remove(name)
