"""An edit's outcome in words, for the terminal and the chat: its figures, its cache cost, and the way back."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.session.outcome import Outcome


class Line(NamedTuple):
    label: Phrase
    words: Phrase | str
    tone: Literal["plain", "warning", "to-copy"] = "plain"


def share(part: int, whole: int) -> str:
    ratio = part / max(1, whole)
    return "<0.1%" if 0 < ratio < 0.0005 else f"{ratio:.1%}"


def headline(outcome: Outcome) -> Phrase:
    if outcome.state == "unchanged":
        return phrase(f"unchanged.{outcome.kind}", subject=outcome.subject)
    dry = outcome.state == "dry"
    return phrase(
        "outcome.dry" if dry else "outcome.done",
        edit=phrase(f"would.{outcome.kind}" if dry else f"done.{outcome.kind}", subject=outcome.subject),
        before=outcome.tokens_before,
        after=outcome.tokens_after,
    )


def details(outcome: Outcome, command: Callable[[str, str], str] | None) -> Iterator[Line]:
    """`command` spells an undo or a redo of an id. Without it, no way back is named."""
    before, after, window = outcome.tokens_before, outcome.tokens_after, outcome.window
    if outcome.state != "unchanged":
        size = phrase("cli.tokens", n=abs(after - before))
        if window:
            size = phrase("outcome.window", size=size, before=share(before, window), after=share(after, window))
        if after != before:
            yield Line(phrase("cli.label.adds" if after > before else "cli.label.saves"), size)
        yield Line(phrase("cli.label.cache"), outcome.cache.words())
    if outcome.talk:
        yield Line(phrase("cli.label.talk"), outcome.talk)
    if outcome.state == "pending":
        yield Line(phrase("cli.column.state"), phrase("outcome.pending", why=phrase("cli.pending")))
    if outcome.saved_to:
        yield Line(phrase("cli.label.copy"), outcome.saved_to, "to-copy")
    for caution in outcome.cautions.values():
        yield Line(phrase("cli.label.note"), caution, "warning")
    if command and outcome.id:
        verb = "redo" if outcome.state == "undone" else "undo"
        yield Line(phrase(f"cli.label.{verb}"), command(verb, outcome.id), "to-copy")
