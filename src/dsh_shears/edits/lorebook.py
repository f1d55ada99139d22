"""A lorebook: many pins that come, and are undone, as one entry. Each can still be changed or removed by itself."""

from collections import defaultdict
from typing import Annotated, Self

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.turns import TurnRange
from dsh_shears.edits import world_info
from dsh_shears.edits.edit import Cautions, Change, Fork, Request, Snapshot, WholeSessionEdit
from dsh_shears.edits.pin import latest_turn
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.params.declare import ROUTE_ONLY, Arg
from dsh_shears.text.clipping import clip
from dsh_shears.view.effects import Effects, Pinned
from dsh_shears.view.pinning import RECENT
from dsh_shears.view.view import View

TITLE_CHARS = 60


class Lore(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    text: str
    when: tuple[str, ...] = ()
    depth: int | None = None
    title: str = ""


class Lorebook(WholeSessionEdit, frozen=True, kw_only=True, tag="lorebook"):
    LAPSES_AS = "pins"

    title: str
    entries: list[Lore]
    after: int  # the turn that those with neither words nor a depth follow

    def _named(self) -> dict[str, Lore]:
        return {f"{self.id}-{number}": entry for number, entry in enumerate(self.entries, 1)}

    def own(self, effects: Effects) -> list[Lore]:
        """The entries that are in force as it brought them."""
        pins = effects.pins
        return [entry for name, entry in self._named().items() if name in pins and pins[name].edit == self.id]

    def affect(self, effects: Effects) -> None:
        for name, entry in self._named().items():
            effects.pins[name] = Pinned(
                edit=self.id, text=entry.text, after=self.after, when=entry.when, depth=entry.depth, title=entry.title
            )

    def inherit(self, fork: Fork) -> Self:
        return replace(self, after=min(self.after, fork.turn))

    def handed_on(self, effects: Effects) -> Self | None:
        return replace(self, entries=own, after=0) if (own := self.own(effects)) else None

    def again(self, now: Snapshot, then: View) -> Change:
        return replace(self, entries=self.own(then.effects)).as_change(now.view)

    def as_change(self, view: View) -> Change:
        """Without the entries that are pinned already."""
        pinned = {(pin.text, pin.when, pin.depth) for pin in view.effects.pins.values()}
        new = {key: entry for entry in self.entries if (key := (entry.text, entry.when, entry.depth)) not in pinned}
        book = replace(self, entries=list(new.values()))
        return Change("lorebook", book.subject(), book if new else None)

    def subject(self) -> Phrase:
        return phrase("subject.lorebook", n=len(self.entries), title=self.title)

    def rules(self, effects: Effects) -> list[TurnRange]:
        return [(0, 0)] if self.own(effects) else []

    def undo_cautions(self, now: Snapshot) -> Cautions:
        pins = now.view.pins
        changed = [name for name in self._named() if name in pins and pins[name].edit != self.id]
        return {"lore-changed": phrase("caution.lore-changed", pins=changed)} if changed else {}

    def words(self, view: View) -> str:
        return view.text("\n\n".join(entry.text for entry in self.entries))


class LorebookRequest(Request, frozen=True, kw_only=True):
    COMMAND = "lore"

    file: Annotated[bytes, Arg(unnamed="always", stem="name")]
    name: Annotated[str, ROUTE_ONLY] = ""  # of the file; it stands in if the book has no title

    def plan(self, now: Snapshot) -> Change:
        book = world_info.read(self.file)
        entries = [
            Lore(text=each.text, when=each.when, depth=each.depth, title=clip(each.title, TITLE_CHARS))
            for each in book.entries
            if each.text
        ]
        title = clip(book.title or self.name, TITLE_CHARS)
        change = Lorebook(title=title, entries=entries, after=latest_turn(now)).as_change(now.view)
        if isinstance(change.edit, Lorebook):
            new, always = len(change.edit.entries), sum(not entry.when for entry in change.edit.entries)
            change.cautions["lore-found"] = phrase("lore.found", new=new, total=len(book.entries), always=always)
        losers: dict[world_info.Loss, list[str]] = defaultdict(list)
        for each in book.entries:
            for loss in each.losses:
                losers[loss].append(clip(each.title, TITLE_CHARS))
        for loss in sorted(losers, key=world_info.LOSSES.index):
            words = phrase("lore.loss", n=len(losers[loss]), loss=phrase(f"lore.loss.{loss}"), entries=losers[loss])
            change.cautions[f"lore-{loss}"] = words
        if any(entry.when for entry in entries):
            change.cautions["lore-rules"] = phrase("lore.rules", recent=RECENT)
        if book.card:
            change.cautions["lore-card"] = phrase("lore.card")
        return change
