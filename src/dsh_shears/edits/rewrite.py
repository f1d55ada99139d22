"""Rewrite and restore: the user's version of an answer, or of their own message. Every version is kept."""

from typing import Self

from msgspec.structs import replace

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.turns import TurnRange
from dsh_shears.edits.edit import Change, Edit, Fork, Request, Snapshot, Status, active_unless, logged
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.view.effects import Effects, Rewritten
from dsh_shears.view.lookup import current, current_text, find_message
from dsh_shears.view.view import View


class MessageEdit(Edit, frozen=True, kw_only=True):
    message: str
    turn: int
    text: str = ""

    def inherit(self, fork: Fork) -> Self | None:
        return self if self.message in fork.messages else None

    def status(self, now: Snapshot) -> Status:
        later = [e for e in now.live() if isinstance(e, MessageEdit) and e.message == self.message]
        later = [edit for edit in later if edit.stamp > self.stamp]
        if self.text and any(not edit.text for edit in later):
            return Status("undone")
        checkpoint = now.view.over.get(self.message)
        status = active_unless(later[-1].id if later else checkpoint.edit if checkpoint else None)
        return status if status.under or now.view.settings.rewrite_in_context else Status("off")

    def again(self, now: Snapshot, then: View) -> Change:
        change = RewriteRequest(message_id=self.message, text=now.view.text(self.text)).plan(now)
        return replace(change, edit=change.edit and self)

    def subject(self) -> Phrase:
        return phrase("subject.message", turn=self.turn)

    def extent(self) -> TurnRange:
        return self.turn, self.turn

    def rules(self, effects: Effects) -> list[TurnRange]:
        found = effects.rewrites.get(self.message)
        return [self.extent()] if found and found.edit == self.id else []

    def words(self, view: View) -> str:
        return view.text(self.text)

    def originals(self, view: View) -> list[Item]:
        return logged(view, message=self.message)


class Rewrite(MessageEdit, frozen=True, kw_only=True, tag="rewrite"):
    LAPSES_AS = "rewrites"

    def affect(self, effects: Effects) -> None:
        effects.rewrites[self.message] = Rewritten(edit=self.id, turn=self.turn, text=self.text)


class Restore(MessageEdit, frozen=True, kw_only=True, tag="restore"):
    def affect(self, effects: Effects) -> None:
        effects.rewrites.pop(self.message, None)


def changes(now: Snapshot, message: str) -> list[Edit]:
    """Each change to a message's text, undos included. Its version is the count of them."""
    own = {name for name, edit in now.edits.items() if isinstance(edit, MessageEdit) and edit.message == message}
    found = (e for e in now.edits.values() if e.id in own or e.undoes in own)
    return list({edit.stamp: edit for edit in found}.values())


def rewrites_of(now: Snapshot, message: str) -> dict[int, Rewrite]:
    """Every text that the user has given a message, by version."""
    return {version: edit for version, edit in enumerate(changes(now, message), 1) if isinstance(edit, Rewrite)}


class RestoreRequest(Request, frozen=True, kw_only=True):
    AUDITED = False  # the editor previews as the user types

    message_id: str
    base_version: int | None = None  # the version that the user started from

    def plan(self, now: Snapshot) -> Change:
        return RewriteRequest(message_id=self.message_id, base_version=self.base_version, text="").plan(now)


class RewriteRequest(RestoreRequest, frozen=True, kw_only=True):
    text: str  # empty text restores the original

    def plan(self, now: Snapshot) -> Change:
        view, settings = now.view, now.view.settings
        item = find_message(view, self.message_id)
        if len(self.text) > settings.max_chars:
            raise ShearsError("text-too-large", chars=len(self.text), limit=settings.max_chars)
        if item.turn == now.answering:
            raise ShearsError("busy", "answering", turn=item.turn)
        if item.id in view.over:
            raise ShearsError("covered", "message", turn=item.turn, checkpoint=view.over[item.id].edit)
        theirs, version = current_text(view, item), len(changes(now, item.id))
        if self.base_version not in (None, version):
            raise ShearsError("version-conflict", version=version, theirs=theirs, yours=view.text_again(self.text))

        subject = phrase("subject.answer" if item.role == "assistant" else "subject.prompt", turn=item.turn)
        if not self.text.strip():
            rewritten = item.id in view.rewrites
            return Change("restore", subject, Restore(message=item.id, turn=item.turn) if rewritten else None)
        edit = Rewrite(message=item.id, turn=item.turn, text=view.to_store(self.text, current(view, item)))
        cautions = {} if settings.rewrite_in_context else {"not-in-context": phrase("caution.not-in-context")}
        return Change("rewrite", subject, None if view.text(edit.text) == theirs else edit, cautions=cautions)
