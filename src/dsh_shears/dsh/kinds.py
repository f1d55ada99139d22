"""What each of the host's source kinds is to the conversation. The set is open, so an unknown one has a default."""

import re

from dsh_shears.conversation.model import Nature

TYPED = frozenset(("user", "im"))  # by a person; `im` is a chat app, on later hosts
RELAYED = "agent-message"
# Notices that do not matter once read, or whose news is also in the system prompt or a snapshot.
PASSING = frozenset(
    (
        *("model-selection", "plan-mode", "ptc-mode", "repeat-tool-reminder", "session-reference", "tool-goal"),
        *("user-approval", "working-directory"),
    )
)

_ROLES: dict[str, Nature] = {"assistant": "answer", "tool": "result", "system": "system", "developer": "system"}
_KINDS: dict[str, Nature] = {
    **dict.fromkeys(TYPED, "prompt"),
    RELAYED: "prompt",
    "goal": "request",
    "schedule": "request",
    "user-question-reply": "request",
    "skill-invocation": "skill",
    "subagent-settled": "report",
    "team-message": "report",
    "tool-jobs": "report",
    "compact-checkpoint": "checkpoint",
    "dsh-shears-handoff": "checkpoint",
    "runtime-context": "snapshot",
    "agent-instructions": "instructions",
    "skill-catalog": "instructions",
}
_FORMS: dict[str, Nature] = {"instructions": "instructions", "catalog": "instructions", "snapshot": "snapshot"}
# Such as dsh-rewind, plugin:dsh-rewind and composer-plus-rollback. Dozens of plugins do this, each under its own name.
_WITHDRAWS = re.compile(r"rewind|rollback|withdraw|retract|unsend|undo|delete|reroll|regenerate")


def nature(role: str, kind: str, form: object, *, reports: bool = False) -> Nature:
    """Another agent's message is a prompt, unless it `reports` to a session with a user or to its own parent."""
    if kind == RELAYED and reports:
        return "report"
    known = _ROLES.get(role) or _KINDS.get(kind) or _FORMS.get(str(form))
    return known or ("withdrawal" if _WITHDRAWS.search(kind) else "context")
