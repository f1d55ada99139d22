"""Between turns, the session's own model writes notes on the oldest finished stretch that has none.

The call is the session's request as far as the end of that stretch, then one instruction. So all but the instruction is
cached, and nothing from later turns, which may yet be edited, can get into the notes.
"""

import time
from collections.abc import Callable
from itertools import accumulate

from msgspec.structs import replace

from dsh_shears.bridge.rpc import Caller
from dsh_shears.condense import model_notes
from dsh_shears.conversation.item import Item
from dsh_shears.conversation.protection import extent
from dsh_shears.conversation.turns import TurnRange, name_turns
from dsh_shears.edits import by_model, notes
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session import autopilot
from dsh_shears.session.session import Session
from dsh_shears.summaries.model_calls import Continuation, Tick, ask_model, session_model
from dsh_shears.view import sources
from dsh_shears.view.overlay import Send, overlay, sends

LEFT_OUT = 0.25  # of a stretch: so much of the latest talk gets no notes yet, and so stays whole at a cut
LONGEST_WAIT = 256  # turns


def write_due(session: Session, call: Caller, for_provider: Callable[[list[Send]], list[Send]]) -> None:
    """One call for each stretch that is due, until one fails. `for_provider` leaves out what a request would."""
    while autopilot.writes_notes(session):
        if session.log.picked or _resting(session):  # another model has nothing cached until it has answered
            return
        chain, size = notes.chain(session.now), autopilot.stretch_size(session)
        if not (items := _stretch(session, chain.rest, size)):
            return
        draft = _write(session, call, chain, items, size, for_provider)
        with session.store.transaction():
            session.refresh()
            session.record([replace(session.signed(draft), by="autopilot")], {})
        session.refresh()
        session.tidy()


def _resting(session: Session) -> bool:
    """After a failure it waits four turns, and twice as long after each further one."""
    if not (failed := notes.latest_failures(session.now)):
        return False
    since = {node.turn for node in session.log.nodes.values() if node.seq > failed[0].at and not node.replaces}
    return len(since) < min(2 ** (len(failed) + 1), LONGEST_WAIT)


def _stretch(session: Session, rest: list[Item], size: int) -> list[Item]:
    """The fewest whole turns that have `size` tokens, if enough comes after them."""
    read = session.view.read(rest)
    sums = list(accumulate(session.measure.each(read)))
    for item, following, tokens in zip(read, read[1:], sums, strict=False):
        ends_turn = item.last_turn < following.turn and size <= tokens <= sums[-1] - LEFT_OUT * size
        if ends_turn and (items := notes.whole_turns(rest, following.turn - 1)):
            return items
    return []


def _days(session: Session, turns: TurnRange) -> str:
    days = (time.strftime("%Y-%m-%d", time.localtime(session.log.turns[turn].started // 1000)) for turn in turns)
    return " – ".join(dict.fromkeys(days))


def _write(
    session: Session,
    call: Caller,
    chain: notes.Chain,
    items: list[Item],
    size: int,
    for_provider: Callable[[list[Send]], list[Send]],
) -> notes.Draft:
    """A call that fails is an entry too, since it may have been paid for."""
    view, measure, writer, turns = session.view, session.measure, session_model(session), extent(items)
    assert writer.route
    read, steady = view.read(items), [item for _, item in view.steady]
    prefix = steady[: [item.key for item in steady].index(read[-1].key) + 1]
    tokens, last = measure.tokens(read), chain.waiting[-1] if chain.waiting else None
    notes_tokens, state_tokens = notes.budget(tokens, size)
    asking = model_notes.instruction(
        sources.for_summary(view, items),
        view.language,
        notes_tokens=notes_tokens,
        state_tokens=state_tokens,
        corrected=model_notes.parts(last.words(view))[1] if last and last.corrects else "",
    )
    tools = overlay(view, pins=True)
    prompt = Continuation(asking, for_provider(sends(view.log, prefix)), tools.hidden_tools, tools.changed_tools)
    draft = notes.Draft(
        turns=turns,
        follows=chain.reads,
        reads=notes.hash_of(view, chain.reads, items),
        route=(writer.route.provider, writer.route.model),
    )
    ticks, subject = [Tick()], name_turns([turns])
    try:
        (reply,) = ask_model(
            session, call, writer, [prompt], replacements=view.replacements, turns=subject, on_end=ticks.append
        )
        if not model_notes.are_notes(reply.text):
            raise ShearsError("summary-empty", turns=subject)
        if measure.text(reply.text) >= tokens:
            raise ShearsError("summary-larger", turns=subject)
    except ShearsError as error:
        return replace(draft, error=str(error), usage=ticks[-1].usage)
    text = by_model.to_store(view, ticks[-1].text, prefix)
    return replace(draft, text=model_notes.headed(text, turns, _days(session, turns), view.language), usage=reply.usage)
