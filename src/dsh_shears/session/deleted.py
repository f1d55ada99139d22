"""Tells a deleted session from one that is only out of sight.

The host keeps no record of a deletion, and a log that is not found may be on another disk. So a session counts as
deleted only if the folder that held it is provably the same one, and can be read.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from dsh_shears.dsh.log import find
from dsh_shears.session.workspace import Workspace
from dsh_shears.store.store import Place

Fate = Literal["deleted", "archived", "unplaced", "unreachable", "replaced"]


def present(workspace: Workspace, places: Iterable[Place]) -> dict[str, str]:
    """The folder of each session, in any root that this home uses or has used."""
    root = workspace.root or find.sessions_root(workspace.home)
    found = find.inventory(root)
    for other in {*find.other_roots(workspace.home), *(place.log.parents[2] for place in places)} - {root}:
        if os.path.isdir(other):  # noqa: PTH112 (it never raises)
            found = find.inventory(other) | found
    return found


def fates(workspace: Workspace, missing: list[str], places: dict[str, Place]) -> dict[str, Fate]:
    """Of sessions that are in no root. Those whose log is still where it was are left out."""
    archived, seen = find.archived(workspace.home), workspace.store.seen()
    found: dict[str, Fate] = {}
    crowded = {places[name].log.parents[1] for name in missing if name in places and places[name].company}
    for name in missing:
        place = places.get(name)
        if not (place and os.path.lexists(find.reachable(str(place.log.parent)))):
            found[name] = "archived" if name in archived else _fate(place, seen, crowded) if place else "unplaced"
    return found


def _fate(place: Place, seen: dict[str, int], crowded: set[Path]) -> Fate:
    """`crowded` are the folders in which a missing session had others beside it."""
    folder = Path(find.reachable(str(place.log.parents[1])))
    try:
        names, inode = {each.name for each in folder.iterdir() if each.is_dir()}, folder.stat().st_ino
    except OSError:
        return "unreachable"
    older = {name for name, stamp in seen.items() if stamp <= place.stamp} - {place.log.parent.name}
    if older & names:  # a session that was beside it still is
        return "deleted"
    # Inodes are reused: if all its old neighbours are gone and other sessions are here, the folder may be a new one.
    swept = bool(names) and place.log.parents[1] in crowded
    return "deleted" if inode and str(inode) == place.inode and not swept else "replaced"
