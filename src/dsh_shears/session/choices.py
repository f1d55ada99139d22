"""What was chosen for a session's requests: reminders, and what was left out for a provider's sake.

These are no edits and cannot be worked out from the log, so they are recorded with the audit trail. A fork finds its
parent's records by the messages that they share. No request fails for want of a record.
"""

from contextlib import suppress

from msgspec import DecodeError

from dsh_shears.conversation.transcript import Transcript
from dsh_shears.locale.errors import ShearsError
from dsh_shears.session import ancestry
from dsh_shears.store.audit import Audit, Choice


def record(audit: Audit, log: Transcript, choice: Choice) -> None:
    """It holds from the request that follows the latest message."""
    with suppress(ShearsError):
        audit.add_choice(ancestry.family(log), log.last_node, log.nodes[log.last_node].id, choice)


def recorded(audit: Audit, log: Transcript, kind: type[Choice], through: int) -> list[Choice]:
    """Those that held for a request that went out after that event, oldest first."""
    with suppress(ShearsError, DecodeError):
        rows, nodes = audit.choices(ancestry.family(log), kind), log.nodes
        return [choice for seq, message, choice in rows if seq <= through and seq in nodes and nodes[seq].id == message]
    return []
