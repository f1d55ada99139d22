"""What was added to each prompt, for the marker in the chat."""

from msgspec import Struct

from dsh_shears.session.session import Session
from dsh_shears.view.reminders import Passage, passages, standing_now
from dsh_shears.view.view import View


class Reminded(Struct):
    passages: list[Passage]  # but for those that are no longer folded, or were taken away
    sent: bool  # the model still reads them


def reminded_turns(view: View) -> list[int]:
    prompts = (seq for seq, made in view.layout.reminders.items() if any(each.quotes for each in made))
    return sorted({view.log.nodes[seq].turn for seq in prompts})


def reminded(session: Session, turn: int) -> Reminded:
    view = session.view
    made = [each for seq, own in view.layout.reminders.items() if view.log.nodes[seq].turn == turn for each in own]
    sent = any(each.quotes and each in made for each in standing_now(view, view.steady).values())
    quotes = sorted({quote for each in made for quote in each.quotes})
    return Reminded(passages(view, quotes), sent and view.settings.enabled and view.settings.reminders)
