"""Instructions that the host sent again."""

from dsh_shears.conversation.protection import standing
from dsh_shears.conversation.transcript import Transcript
from dsh_shears.view.layout import Placed


def without_repeats(log: Transcript, placed: Placed) -> Placed:
    """The host sends its instructions again after a compaction. Once that is undone, the copies say nothing new."""
    restored: dict[tuple[str, str], object] = {}
    result = []
    for slot, item in placed:
        if item.role == "user" and standing(item) and (restored or slot != item.seq):
            said = {(item.kind, subject): value for subject, value in log.statements(item.seq).items()}
            if all(restored.get(subject) == value for subject, value in said.items()):
                continue
            restored |= dict.fromkeys(said) if slot == item.seq else said
        result.append((slot, item))
    return result
