"""Shrink: a short stub in the place of each old tool result."""

from typing import Annotated

from dsh_shears.edits.cut import LogEdit
from dsh_shears.edits.edit import Change, Request, Snapshot
from dsh_shears.edits.images import plan_images
from dsh_shears.locale.errors import ShearsError
from dsh_shears.params.declare import Arg


class Shrink(LogEdit, frozen=True, kw_only=True, tag="shrink"):
    pass


class ShrinkRequest(Request, frozen=True, kw_only=True):
    COMMAND = "shrink"

    seqs: Annotated[list[int] | None, Arg("SEQ", flag="seq", unnamed="in-slash")] = None  # only these messages
    images: bool = False  # images instead of tool output

    def plan(self, now: Snapshot) -> Change:
        if self.images:
            return plan_images(now, self.seqs)
        from dsh_shears.view.trimming import Trimmer  # late: reading a session has no need of the digest

        nodes = now.view.log.nodes
        if wrong := [seq for seq in self.seqs or () if seq not in nodes or nodes[seq].role != "tool"]:
            raise ShearsError("invalid-target", "no-result", seq=wrong[0])
        if self.seqs is None:
            cut = Trimmer(now.view, now.measure).shrink()
        else:  # `keepOutput` does not bind what the user names
            cut = Trimmer(now.view, now.measure, kept=set()).shrink(set(self.seqs))
        return Shrink().over(cut.plan, cut.items)
