"""What an edit writes to the host's log. Changing a field here changes the store's format."""

from msgspec import Struct

from dsh_shears.conversation.item import Key, RangeOp


class PlannedRange(Struct, omit_defaults=True):
    """One range that becomes a checkpoint."""

    op: RangeOp
    covers: list[Key]  # groups
    at: Key  # the text takes this one's place
    blocks: list[str]
    # The same range in original messages, which stay the same in a fork and whatever covers them:
    seqs: tuple[int, int] | None = None  # the first and the last; format 1 did not keep them
    skips: list[int] = []  # those in between that it leaves in place

    @property
    def is_omit(self) -> bool:
        return self.op == "omit"


class Plan(Struct, omit_defaults=True):
    """What an edit writes to the host's log. It applies whole or not at all."""

    folds: list[PlannedRange] = []
    stubs: list[tuple[Key, str]] = []

    def keys(self) -> set[Key]:
        return {key for fold in self.folds for key in fold.covers} | {key for key, _ in self.stubs}
