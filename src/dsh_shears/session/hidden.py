"""Warnings about what an edit takes away: files whose history the model loses, and copies that we cannot reach."""

from collections.abc import Iterable, Iterator

from dsh_shears.conversation.exchange import Exchange, unfolded
from dsh_shears.conversation.item import Item
from dsh_shears.dsh.calls import tools_with_copies
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.view.view import View

NAMED_FILES = 5


def cautions(before: View, after: View) -> Iterator[tuple[str, Phrase]]:
    """Each with its code. A digest, a summary or a stub takes nothing away, since recall still reads the original."""
    gone = _gone(before, after)
    work = done(before, gone)
    changed = _files(each for each in work if each.kind == "change")
    if changed:
        yield "hides-changes", phrase("caution.hides-changes", files=_listed(changed))
    if read := _files(each for each in work if each.kind == "read" and each.target not in changed):
        whole = (item for item in after.shown if item.op != "shrink")
        known = {each.target for each in done(after, whole) if each.kind == "read" and each.result}
        if unknown := [name for name in read if name not in known]:
            yield "only-read", phrase("caution.only-read", files=_listed(unknown))
    if (gone or after.rewrites.keys() - before.rewrites.keys()) and (tools := tools_with_copies(after.log.tools, work)):
        yield "out-of-reach", phrase("caution.out-of-reach", tools=tools)


def done(view: View, items: Iterable[Item]) -> list[Exchange]:
    """The work among the items that did not fail."""
    work = [item for item in items if item.calls or item.role == "tool" or item.nature == "request"]
    return [each for each in unfolded(view.log.exchanges(view.entries(work))) if not each.failed]


def _gone(before: View, after: View) -> list[Item]:
    """The messages that the model could read or recall before, and can no longer."""
    if after.dropped.keys() <= before.dropped.keys() and after.omitted <= before.omitted:
        return []
    reachable = (item for item, _ in before.originals(before.items, omitted=False) if not before.is_dropped(item))
    return [item for item in reachable if after.is_dropped(item) or item.key in after.omitted]


def _files(work: Iterable[Exchange]) -> list[str]:
    return list(dict.fromkeys(each.target for each in work if each.target))


def _listed(files: list[str]) -> object:
    more = len(files) - NAMED_FILES
    return phrase("caution.more-files", files=files[:NAMED_FILES], n=more) if more > 0 else files
