"""Trim: a digest in the place of older history, with no model call. A fit uses stubs first."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.tokens import parse_amount
from dsh_shears.edits import notes
from dsh_shears.edits.cut import LogEdit
from dsh_shears.edits.edit import Change, RangeRequest, Snapshot
from dsh_shears.edits.shrink import Shrink
from dsh_shears.locale.errors import ShearsError
from dsh_shears.params.declare import Amount, Arg
from dsh_shears.view import ranges

if TYPE_CHECKING:
    from dsh_shears.view.trimming import Cut


class Trim(LogEdit, frozen=True, kw_only=True, tag="trim"):
    pass


def _change(now: Snapshot, cut: "Cut") -> Change:
    if cut.digest is None:
        return Shrink().over(cut.plan, cut.items)
    change = Trim(notes=cut.notes).over(cut.plan, cut.items)
    change.talk_kept = cut.digest.talk_kept
    if cut.digest.loses_story:
        change.cautions |= notes.offer(now)
    return change


def plan_fit(now: Snapshot, target: int, *, spare: int = 0, slack: int = 0, kept: Sequence[Item] = ()) -> Change:
    """Land under `target` tokens. `kept` stays as it is. See `Trimmer.fit` for the rest."""
    from dsh_shears.view.trimming import Trimmer  # late: reading a session has no need of the digest

    keys = ranges.kept_by_setting(now.view) | {item.key for item in kept}
    change = _change(now, Trimmer(now.view, now.measure, long_above=target, kept=keys).fit(target, spare, slack))
    change.target = target
    return change


def latest_trim(now: Snapshot) -> str | None:
    """The latest that can be undone, leaving out any that a preview made along with other checkpoints."""
    view = now.view
    mixed = {item.edit for item in view.items if item.is_checkpoint and not item.is_digest}
    trims = (edit.id for edit in reversed(now.live()) if isinstance(edit, Trim))
    return next((name for name in trims if name in view.on_top and name not in mixed), None)


class TrimRequest(RangeRequest, frozen=True, kw_only=True):
    COMMAND = "trim"
    AT_MOST_ONE = ("mode", "keep", "fit", "first", "topic")

    mode: Annotated[Literal["normal", "deep", "notes"] | None, Arg(unnamed="in-slash")] = None
    keep: Amount = None
    fit: Amount = None
    size: Amount = None  # of the digest

    def plan(self, now: Snapshot) -> Change:
        from dsh_shears.view.trimming import Trimmer, chosen_size, digested

        view = now.view
        if self.size is not None and (self.fit is not None or self.mode == "notes"):
            raise ShearsError("invalid-body", "size-with-notes" if self.mode else "size-with-fit")
        if self.mode == "notes":
            from dsh_shears.edits.swapped_notes import plan_swap

            return plan_swap(now)
        if self.fit is not None:
            return plan_fit(now, parse_amount(self.fit, view.log.window))
        if turns := self.named_turns(view):
            items = ranges.in_turns(view, now.measure, turns)
        else:
            trimmer = Trimmer(view, now.measure)
            items = trimmer.older_than(
                trimmer.mode_keep(self.mode or "normal") if self.keep is None else parse_amount(self.keep, trimmer.talk)
            )
        change = _change(now, digested(view, items, chosen_size(now.measure, view, items, self.size), now.unlocked))
        change.pack = self.mode == "deep"
        return change
