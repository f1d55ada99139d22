"""Warnings about what an edit takes away: files whose history the model loses, work that goes on, and copies of it."""

from collections.abc import Iterable, Iterator

from dsh_shears.conversation.exchange import Exchange
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Task
from dsh_shears.conversation.protection import standing
from dsh_shears.edits.edit import Change
from dsh_shears.locale.phrase import Phrase, phrase, some
from dsh_shears.session.delegated import delegated
from dsh_shears.session.session import Session
from dsh_shears.text.clipping import clip
from dsh_shears.view.view import View

LABEL_CHARS = 60


def cautions(session: Session, change: Change, before: View, after: View) -> Iterator[tuple[str, Phrase]]:
    """Each with its code. A digest, a summary or a stub takes nothing away, since recall still reads the original."""
    gone = _gone(before, after)
    tried, turns = before.work(gone), {item.turn for item in gone}
    work, by_others = [each for each in tried if not each.failed], delegated(session, turns)
    changed = _files(each for each in work if each.kind == "change")
    changed_by_others = map(after.text_again, _files(each for each in by_others.work if each.kind == "change"))
    if files := list(dict.fromkeys([*changed, *changed_by_others])):
        yield "hides-changes", phrase("caution.hides-changes", files=some(files))
    tasks, code = by_others.tasks, "still-running"
    if change.stops_work:
        tasks, code = delegated(session, change.stops_work).tasks, "stops-work"
        if any(each.kind == "command" for each in (*tried, *by_others.work)):
            yield "ran-commands", phrase("caution.ran-commands")
    if running := [_named(after, task) for task in tasks if not task.stays]:
        yield code, phrase(f"caution.{code}", tasks=running)
    if staying := [_named(after, task) for task in tasks if task.stays]:
        yield "stays", phrase("caution.stays", tasks=staying)
    if read := _files(each for each in work if each.kind == "read" and each.target not in changed):
        whole = (item for item in after.shown if not item.is_stub)
        known = {each.target for each in successful_work(after, whole) if each.kind == "read" and each.result}
        if unknown := [name for name in read if name not in known]:
            yield "only-read", phrase("caution.only-read", files=some(unknown))
    if (gone or after.rewrites.keys() - before.rewrites.keys()) and (
        tools := session.host.tools_with_copies(after.log.tools, work)
    ):
        yield "out-of-reach", phrase("caution.out-of-reach", tools=tools)
    if not change.must_shrink and (orphans := _without_prompt(change, after)):
        yield "no-prompt", phrase("caution.no-prompt", turn=min(orphans))


def successful_work(view: View, items: Iterable[Item]) -> list[Exchange]:
    return [each for each in view.work(items) if not each.failed]


def _named(view: View, task: Task) -> Phrase:
    return phrase(f"task.{task.kind}", label=clip(view.text_again(task.label or task.id), LABEL_CHARS))


def _gone(before: View, after: View) -> list[Item]:
    """The messages that the model could read or recall before, and can no longer."""
    if after.dropped.keys() <= before.dropped.keys() and after.omitted <= before.omitted:
        return []
    reachable = (item for item in before.originals(before.items) if not before.is_dropped(item))
    return [item for item in reachable if after.is_dropped(item) or item.key in after.omitted]


def _without_prompt(change: Change, after: View) -> set[int]:
    """The turns that are left with no prompt. One that carries on a failed turn has none of its own."""
    gone = {item.turn for item in change.removed}
    following = {turn + 1 for turn in gone} - gone
    said = [item for item in after.shown if item.turn in following and not standing(item)]
    return {item.turn for item in said} - {item.turn for item in said if item.role == "user"}


def _files(work: Iterable[Exchange]) -> list[str]:
    return list(dict.fromkeys(each.target for each in work if each.target))
