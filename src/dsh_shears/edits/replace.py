"""Replace: one literal text for another wherever the model would read it, now and in later messages."""

import re
from typing import Annotated, Self

from dsh_shears.conversation.entry import CHECKPOINT
from dsh_shears.conversation.model import Block
from dsh_shears.conversation.search import argument_values
from dsh_shears.edits.edit import Cautions, Change, Request, Snapshot, WholeSessionEdit
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase, some
from dsh_shears.params.declare import Arg
from dsh_shears.replacing.replacements import Replacements, Substitution, is_name
from dsh_shears.text.clipping import clip
from dsh_shears.view.effects import Effects
from dsh_shears.view.view import View

MAX_CHARS = 10_000  # of either text; room for a private key
MAX_GROWTH = 4_000_000  # characters that it may add to the next request: more than any window holds
SHOWN_CHARS, NAME_CHARS = 40, 200
_FILE_OF_HITS = re.compile(r"^(.+)\n((?:Line \d+: .*\n?)+)", re.MULTILINE)


class Replace(WholeSessionEdit, frozen=True, kw_only=True, tag="replace"):
    LAPSES_AS = "replacements"
    FOLLOWS_HANDOFF = True

    old: str
    new: str

    @property
    def substitution(self) -> Substitution:
        return Substitution(self.old, self.new)

    def affect(self, effects: Effects) -> None:
        """A redo takes its old place among the others, so that it works on the same text as before."""
        if not (self.redoes or effects.substitutions.get(self.substitution)):
            effects.substitutions.pop(self.substitution, None)
        effects.substitutions[self.substitution] = True

    def affect_undone(self, effects: Effects) -> None:
        effects.substitutions.setdefault(self.substitution, False)

    def for_subagent(self) -> Self:
        return self

    def again(self, now: Snapshot, then: View) -> Change:
        return ReplaceRequest(old=self.old, new=self.new).plan(now)

    def subject(self) -> Phrase:
        """The old text may be a secret, so no more than a quarter of it is ever shown."""
        hidden = self.old[: min(4, len(self.old) // 4)] + "…"
        new = clip(self.new.replace(self.old, hidden), SHOWN_CHARS)
        return phrase("subject.replace", old=hidden, new=new, n=len(self.old))

    def undo_cautions(self, now: Snapshot) -> Cautions:
        """A summary that was written meanwhile was written from the new text, and so was a hand-off."""
        view = now.view
        later = {edit.id for edit in now.edits.values() if edit.stamp > self.stamp}
        later |= {edit for edit, seq in view.layout.landed.items() if seq > self.at and edit not in now.edits}
        made = [item for item in view.items if item.nature == CHECKPOINT and not item.empty]
        kept = [item for item in made if item.edit in later or (not item.covers and item.seq > self.at)]
        names = {item.edit: None for item in kept if self.new and self.new in view.original(item)}
        where = [phrase("subject.checkpoint", id=name) if name else phrase("subject.handoff-text") for name in names]
        return {"replace-kept": phrase("caution.replace-kept", where=where)} if where else {}


def replacements_to_hand_on(now: Snapshot) -> list[Replace]:
    """In the order that they apply. A redo takes its old place in that order, so undone ones go along to hold it."""
    found = []
    for step in now.view.effects.substitutions:
        made = [edit for edit in now.edits.values() if isinstance(edit, Replace) and edit.substitution == step]
        found += [edit for edit in made if edit.id not in now.view.undone] or made[-1:]
    return found


def last_replacement(now: Snapshot) -> int:
    """A number that grows with each new one; 0 if none is in force."""
    return max((edit.stamp for edit in now.live() if isinstance(edit, Replace)), default=0)


class ReplaceRequest(Request, frozen=True, kw_only=True):
    COMMAND = "replace"

    old: Annotated[str, Arg(unnamed="always")]
    new: Annotated[str, Arg(unnamed="always")]

    def plan(self, now: Snapshot) -> Change:
        view, edit = now.view, Replace(old=self.old, new=self.new)
        if not self.old.strip() or self.old == self.new:
            raise ShearsError("invalid-text", "replace")
        if (chars := max(len(self.old), len(self.new))) > MAX_CHARS:
            raise ShearsError("text-too-large", "replace", chars=chars, limit=MAX_CHARS)
        if edit.substitution in view.replacements.steps:
            return Change("replace", edit.subject(), None)
        places, alike = 0, False
        for message in view.messages(view.shown):
            places += sum(len(edit.substitution.matches(_text_of(block))) for block in message.content)
            alike |= bool(self.new.strip()) and message.role != "system" and self.new in message.text
            if places * (len(self.new) - len(self.old)) > MAX_GROWTH:
                raise ShearsError("text-too-large", "replace-growth", chars=len(self.new), limit=MAX_GROWTH)
        cautions = {"in-log": phrase("caution.in-log")}
        if not places and (taken := view.text(self.old)) != self.old:
            cautions["not-found"] = phrase("caution.already-replaced", text=clip(taken, SHOWN_CHARS))
        elif not places:
            cautions["not-found"] = phrase("caution.not-found")
        if self.old in view.replacements.stand_ins:
            cautions["alike"] = phrase("caution.is-stand-in")
        elif alike and is_name(self.old) and self.old not in self.new:
            cautions["alike"] = phrase("caution.alike", text=clip(self.new, SHOWN_CHARS))
        if files := _files_holding(view, edit.substitution):
            cautions["in-files"] = phrase("caution.in-files", files=some(files))
        return Change("replace", phrase("subject.places", subject=edit.subject(), n=places), edit, cautions=cautions)


def _text_of(block: Block) -> str:
    if block.arguments:
        return argument_values(block.arguments)
    return block.text or str((block.attachment or {}).get("name", ""))


def _files_holding(view: View, substitution: Substitution) -> list[str]:
    """As far as the session's work shows. A command that printed the text stands for the file that it read."""
    found: list[str] = []
    for each in view.all_work:
        if each.kind == "search":
            found += (name for name, hits in _FILE_OF_HITS.findall(each.output) if substitution.matches(hits))
        elif each.kind in ("read", "change", "command") and substitution.matches(each.written or each.output):
            found.append(f"`{each.target}`" if each.kind == "command" else each.target)
    return list(dict.fromkeys(clip(Replacements((substitution,)).shown(name), NAME_CHARS) for name in found))
