"""Shrink images: a line that names each, in its place. The text around them stays, and the log is left alone."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.model import Block
from dsh_shears.conversation.turns import TurnRange
from dsh_shears.edits.edit import Change, Edit, Fork, Snapshot, Status, active_unless
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.locale.words import Language, render
from dsh_shears.view.effects import Effects, ShrunkImages
from dsh_shears.view.view import View


class ImageLines(Struct, frozen=True):
    language: Language

    def __call__(self, block: Block) -> Block:
        if block.type != "image":
            return block
        about = block.attachment or {}
        size = f"{about['width']}×{about['height']}" if about.get("width") and about.get("height") else None
        named = [str(each) for each in (about.get("name") or about.get("mediaType"), size) if each]
        return Block("text", render(self.language, "model.image-removed", about=named))


class ShrinkImages(Edit, frozen=True, kw_only=True, tag="images"):
    LAPSES_AS = "shrunk_images"

    images: dict[int, int]  # how many, by the seq of their message
    turns: TurnRange
    language: Language

    def affect(self, effects: Effects) -> None:
        effects.images[self.id] = ShrunkImages(frozenset(self.images), ImageLines(self.language))

    def inherit(self, fork: Fork) -> Self | None:
        images = {seq: count for seq, count in self.images.items() if seq <= fork.seq}
        return replace(self, images=images, turns=(self.turns[0], min(self.turns[1], fork.turn))) if images else None

    def status(self, now: Snapshot) -> Status:
        over = [now.view.over.get(item.id) for item in self.originals(now.view)]
        return active_unless(over[0].edit if over[0] and all(over) else None)

    def again(self, now: Snapshot, then: View) -> Change:
        return plan_images(now, list(self.images))

    def subject(self) -> Phrase:
        return phrase("subject.images", n=sum(self.images.values()))

    def extent(self) -> TurnRange:
        return self.turns

    def originals(self, view: View) -> list[Item]:
        return [view.layout.item(seq) for seq in self.images]


def plan_images(now: Snapshot, seqs: Sequence[int] | None) -> Change:
    """By default all but those of the latest turn, unless that turn failed: one of them may be why."""
    view = now.view
    pictured = [item for item, parts in zip(view.shown, now.measure.parts(view.shown), strict=True) if parts[3]]
    counts = (
        sum(block.type == "image" and not block.offloaded for block in message.content)
        for message in view.messages(pictured)
    )
    found = {item.origin: (item.turn, count) for item, count in zip(pictured, counts, strict=True) if count}
    if seqs is None:
        latest = next(reversed(list(view.log.turns.values())), None)
        seqs = [
            seq for seq, (turn, _) in found.items() if latest and (turn < latest.number or latest.reason == "error")
        ]
    if missing := [seq for seq in seqs if seq not in found]:
        raise ShearsError("invalid-target", "no-image", seq=missing[0])
    if not seqs:
        raise ShearsError("nothing-to-do", "latest-images" if found else "no-images", seqs=list(found))
    turns = [found[seq][0] for seq in seqs]
    images = {seq: found[seq][1] for seq in sorted(seqs)}
    edit = ShrinkImages(images=images, turns=(min(turns), max(turns)), language=view.language)
    return Change("shrink", edit.subject(), edit)
