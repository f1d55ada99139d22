"""Every edit that can be asked for, by its route. Slash commands and the store's decoder follow from this."""

from collections.abc import Iterator
from functools import cache, reduce
from operator import or_

from msgspec.json import Decoder

from dsh_shears.edits import (
    drop,
    handoff,  # noqa: F401 (a kind with no request of its own)
    lorebook,
    notes,
    omit,
    pin,
    replace,
    retry,
    rewrite,
    shrink,
    tools,
    trim,
    undo,
)
from dsh_shears.edits.edit import Edit, Request

REQUESTS: dict[str, type[Request]] = {
    "drop": drop.DropRequest,
    "undrop": drop.UndropRequest,
    "edits/put": rewrite.RewriteRequest,
    "edits/delete": rewrite.RestoreRequest,
    "pins/put": pin.PinRequest,
    "pins/delete": pin.UnpinRequest,
    "pins/import": lorebook.LorebookRequest,
    "omit": omit.OmitRequest,
    "shrink": shrink.ShrinkRequest,
    "trim/run": trim.TrimRequest,
    "autopilot/correct": notes.CorrectRequest,
    "replace": replace.ReplaceRequest,
    "tools/switch": tools.ToolsRequest,
    "retry": retry.RetryRequest,
    "choose": retry.ChooseRequest,
    "undo": undo.UndoRequest,
    "redo": undo.RedoRequest,
}


# What a kind asks of every edit, undo and import. Each refuses the change, or returns its cautions.
CHECKS = retry.check, pin.check


def kinds(base: type[Edit] = Edit) -> Iterator[type[Edit]]:
    """The stored kinds: each subclass that gives itself a tag."""
    for kind in base.__subclasses__():
        if kind.__struct_config__.tag != kind.__name__:
            yield kind
        yield from kinds(kind)


@cache
def decoder() -> Decoder[Edit]:
    """For the tagged union of all kinds."""
    return Decoder(reduce(or_, kinds()))
