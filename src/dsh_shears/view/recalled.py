"""What the results of our recall tool quote, and which of them a later edit has put out of date."""

import re
from typing import TYPE_CHECKING

from msgspec.structs import replace

from dsh_shears.conversation.item import Item, Key
from dsh_shears.conversation.model import Block
from dsh_shears.replacing.replacements import Replacements
from dsh_shears.view import content
from dsh_shears.view.effects import EarlierEdit, Effects
from dsh_shears.view.layout import Layout, Quoted

if TYPE_CHECKING:
    from dsh_shears.view.view import View

_HIT = re.compile(r"^(?:session (\S+), )?turn (\d+), seq (\d+)", re.MULTILINE)
_ASKED = re.compile(r'"(turn|seq)"\s*:\s*(\d{1,12})')
_ASKED_SESSION = re.compile(r'"session"\s*:\s*"([^"]+)"')
_REVISION = re.compile(r"^\[session (\S+), revision (\d{1,20})\]$", re.MULTILINE)


def revision_line(session: str, revision: int) -> str:
    """Says which of an earlier session's edits a result has in it. It is written to the log: a stored format."""
    return f"[session {session}, revision {revision}]"


def outdated(view: "View") -> set[Key]:
    quotes = _quotes(view.layout)
    results = (seq for seq in quotes if view.through is None or seq <= view.through)
    return {seq for seq in results if _changed(view, quotes[seq], view.effects_before(seq))}


def _quotes(layout: Layout) -> dict[int, Quoted]:
    """A search labels its hits. A page of a read may start inside a message, so all that was asked for counts."""
    log = layout.log
    fresh = [seq for seq in log.recalls if seq not in layout.quotes]
    for result, message in zip(fresh, log.messages(fresh), strict=True):
        arguments, text = ("", "") if message.is_error else (log.recalls[result], message.text)
        asked = {name: int(number) for name, number in _ASKED.findall(arguments)}
        revisions = {session: int(number) for session, number in _REVISION.findall(text)[::-1]}
        hits = _HIT.findall(text)
        seqs = {int(seq) for session, _, seq in hits if not session}
        earlier = {
            session: {int(turn) for each, turn, _ in hits if each == session} for session, _, _ in hits if session
        }
        if asked and (session := _ASKED_SESSION.search(arguments)):
            earlier = {session[1]: {asked["turn"]} if "turn" in asked else set()}
        elif "turn" in asked:
            seqs |= {node.seq for node in log.nodes.values() if node.turn == asked["turn"] and not node.replaces}
        elif asked:
            seqs.add(asked["seq"])
        layout.quotes[result] = Quoted(
            [layout.item(seq) for seq in seqs if seq in log.nodes],
            {session: (revisions.get(session, 0), turns) for session, turns in earlier.items()},
        )
    return layout.quotes


def _changed(view: "View", quoted: Quoted, then: Effects) -> bool:
    """Whether recall would now say something else than it did under the effects of `then`."""
    for item in quoted.items:
        old, new = then.rewrites.get(item.id), view.effects.rewrites.get(item.id)
        dropped = item.turn in view.dropped and item.turn not in then.dropped
        if dropped or item.key in view.omitted or (old and old.text) != (new and new.text):
            return True
    if any(_concerns(edit, quoted) for edit in view.effects.earlier_edits):
        return True
    # A page or an excerpt may end inside an old text, and a stand-in would outlast an undo.
    return then.replacements != view.replacements and bool(
        quoted.earlier
        or _read(view, quoted.items, then, then.replacements) != _read(view, quoted.items, then, view.replacements)
    )


def _concerns(edit: EarlierEdit, quoted: Quoted) -> bool:
    revision, turns = quoted.earlier.get(edit.session, (edit.revision, set()))
    return edit.revision > revision and (not turns or any(edit.turns[0] <= turn <= edit.turns[1] for turn in turns))


def _read(view: "View", items: list[Item], then: Effects, replacements: Replacements) -> list[Block]:
    """Recall gives no reasoning."""
    texts = {name: (rewrite.text,) for name, rewrite in then.rewrites.items()}
    items = [replace(item, op="rewrite", blocks=texts.get(item.id), filters=(replacements,)) for item in items]
    blocks = (block for message in content.messages(view.log, items) for block in message.content)
    return [block for block in blocks if block.type != "reasoning"]
