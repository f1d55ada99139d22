"""Gives the prompt that is being answered its reminder, before the request goes out."""

from msgspec.structs import replace

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.recall.reminding import choose
from dsh_shears.reports.ranked import searching
from dsh_shears.session.session import Session
from dsh_shears.view import reminders
from dsh_shears.view.layout import Reminder
from dsh_shears.view.unlocked import Unlocked

MOST_TOKENS = 1_000  # that a prompt gains
RECENT = 4  # prompts and answers that tell what a prompt is about


def remind(session: Session, unlocked: Unlocked) -> None:
    """A prompt is looked at once, and again if a cut has ended its reminder. The switch ends them all."""
    view, log = session.view, session.log
    standing = reminders.standing_now(view, view.steady)
    if not view.settings.reminders:
        for each in standing.values():
            if each.quotes:
                session.add_reminder(replace(each, node=log.last_node, at=log.last_seq, quotes=[], tokens=0))
        return
    if all(log.nodes[seq].role == "tool" for seq in view.folded):  # only stubs, and tool output is never quoted
        return
    talk = [item for item in view.shown if item.nature in ("prompt", "answer")]
    at = next((at for at in reversed(range(len(talk))) if talk[at].is_prompt), None)
    if at is not None and talk[at].turn == log.open_turn and talk[at].seq not in standing:
        session.add_reminder(_chosen(session, talk[at], talk[max(0, at - RECENT) : at], unlocked))


def _chosen(session: Session, prompt: Item, before: list[Item], unlocked: Unlocked) -> Reminder:
    view = session.view
    *recent, asked = (message.text for message in view.messages([*before, prompt]))
    standing_in = view.messages(item for item in view.shown if item.is_checkpoint or item.is_added)
    present, folded = "\n".join(message.text for message in standing_in), view.folded
    budget = MOST_TOKENS - text_tokens(reminders.text_of([]))
    quotes, _ = searching(
        session,
        lambda index, order: choose(
            index, order, folded.intersection(order), prompt=asked, recent=recent, present=present, budget=budget
        ),
        unlocked,
        before=prompt.seq,
    )
    log, tokens = session.log, text_tokens(reminders.text_of(reminders.passages(view, quotes))) if quotes else 0
    return Reminder(prompt=prompt.seq, node=log.last_node, at=log.last_seq, quotes=[*quotes], tokens=tokens)
