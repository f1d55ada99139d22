"""The stand-ins that a model may be writing, which are not always those of the replacements now in force."""

import ntpath

from dsh_shears.conversation.transcript import last_asked
from dsh_shears.replacing.replacements import Replacements, Substitution
from dsh_shears.view.view import View


def read_through(view: View, asked: int | None = None) -> Replacements:
    """Those of a request, by default the latest. An edit at the very same event may be on either side of it."""
    asked = last_asked(view.log) if asked is None else asked
    before, after = (view.edits.before(seq).effects().substitutions for seq in (asked, asked + 1))
    return Replacements(tuple(step for step, in_force in after.items() if in_force or before.get(step)))


def left_behind(view: View, now: Replacements) -> list[tuple[str, Substitution]]:
    """The files to which it wrote the stand-in of a replacement that is `now` gone, and which it has not read since."""
    undone = view.effects.substitutions.keys() - {*now.steps}
    found: dict[str, list[tuple[str, Substitution]]] = {}
    for each in view.all_work if undone else ():
        name = ntpath.basename(each.target)
        if each.kind == "read":
            found.pop(name, None)
        elif each.kind == "change" and (steps := [step for step in undone if step.new in each.written]):
            then = read_through(view, view.log.nodes[each.seq].asked).steps
            found.setdefault(name, []).extend((each.target, step) for step in steps if step in then)
    return [each for some in found.values() for each in some]
