"""Tells a deleted session from one that is only out of sight.

The host keeps no record of a deletion, and a log that is not found may be on another disk. So a session counts as
deleted only if the folder that held it is provably the same one, and can be read.
"""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from dsh_shears.conversation.model import Fate
from dsh_shears.dsh.log.find import SessionFolders, inventory, reachable
from dsh_shears.store.store import Place


def look_for(
    folders: SessionFolders, sessions: Collection[str], places: Mapping[str, Place], seen: Mapping[str, int]
) -> tuple[dict[str, str], dict[str, Fate]]:
    """It looks in every root that this home uses or has used. A log that is still where it was is not missing."""
    present = inventory(folders.root)
    for other in {*folders.possible_roots(), *(place.log.parents[2] for place in places.values())} - {folders.root}:
        if os.path.isdir(other):  # noqa: PTH112 (it never raises)
            present = inventory(other) | present
    missing, archived = sorted(set(sessions) - present.keys()), folders.archived()
    shared = {places[name].log.parents[1] for name in missing if name in places and places[name].company}
    fates: dict[str, Fate] = {}
    for name in missing:
        place = places.get(name)
        if not (place and os.path.lexists(reachable(str(place.log.parent)))):
            fates[name] = "archived" if name in archived else _fate(place, seen, shared) if place else "unplaced"
    return present, fates


def _fate(place: Place, seen: Mapping[str, int], shared: set[Path]) -> Fate:
    """`shared` are the workspace folders in which a missing session had others beside it."""
    folder = Path(reachable(str(place.log.parents[1])))
    try:
        names, inode = {each.name for each in folder.iterdir() if each.is_dir()}, folder.stat().st_ino
    except OSError:
        return "unreachable"
    older = {name for name, stamp in seen.items() if stamp <= place.stamp} - {place.log.parent.name}
    if older & names:  # a session that was beside it still is
        return "deleted"
    # Inodes are reused: if all its old neighbours are gone and other sessions are here, the folder may be a new one.
    maybe_new = bool(names) and place.log.parents[1] in shared
    return "deleted" if inode and str(inode) == place.inode and not maybe_new else "replaced"
