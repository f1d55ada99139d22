"""What a summary lost, and what it made up, found with no model call."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from dsh_shears.condense.names import names
from dsh_shears.condense.rules import standing_rules
from dsh_shears.condense.transcript import body
from dsh_shears.context.entry import Entry


class Finding(Struct, frozen=True):
    kind: Literal["rule", "path", "identifier", "number", "error"]
    text: str
    seq: int | None
    turn: int | None
    note: str


class LossReport(Struct):
    missing: list[Finding]
    invented: list[Finding]
    missing_total: int


def loss_report(entries: Sequence[Entry], summary: str, limit: int = 40) -> LossReport:
    missing = [Finding("rule", r.text, r.seq, r.turn, r.text) for r in standing_rules(entries) if r.text not in summary]
    source = "\n".join(body(entry.message) for entry in entries)
    invented = [Finding("identifier", name, None, None, name) for name in names(summary) if name not in source]
    return LossReport(missing[:limit], invented[:limit], len(missing))
