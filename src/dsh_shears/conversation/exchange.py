"""A piece of the agent's work, in terms that hold for any host: a tool call with its result, or a notice."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.entry import PROMPT, Entry
from dsh_shears.conversation.model import Block, Message

Kind = Literal[
    "read",
    "change",
    "command",
    "search",
    "program",  # code that calls other tools
    "poll",  # a look at background work, whose outcome belongs to the call that began it
    "question",  # to the user
    "plan",  # for the user to approve
    "todos",
    "goal",
    "skill",
    "delegation",
    "report",  # words from another agent, or from a source that we do not know
    "request",  # the user's words, delivered by the host
    "other",
]
# running: it had not ended when last heard of. stopped: it was called off, which says nothing of whether it works.
Status = Literal["unanswered", "running", "done", "failed", "stopped"]


class Todo(Struct, gc=False):
    text: str
    begun: bool


class Exchange(Struct, gc=False, eq=False):
    """A notice is a message that no call asked for. It is its own `result`, and its `tool` is its source."""

    tool: str
    kind: Kind
    target: str  # a path, command, pattern, address or title; "" when the call names none
    arguments: dict[str, Any]  # empty when the model wrote no valid JSON object
    seq: int  # of the assistant message that made the call
    turn: int
    result: Entry | None = None  # None when the entries hold no answer to it
    status: Status = "unanswered"  # of the work, which for a background job is known only later
    task: str = ""  # the id by which the agent addresses work that goes on in the background
    later: str = ""  # what that work has printed since, or a report without its frame
    said: str = ""  # the user's own words in the result, as plain text
    written: str = ""  # the text that a change put in its file, or the text of a plan
    removed: str = ""  # the text that a change took out
    todos: Sequence[Todo] = ()  # those that are not completed
    inner: Sequence["Exchange"] = ()  # the calls that a program made, or the further files of a patch
    copies: bool = False  # the tool hands back text of a session as the host stored it, without our edits

    @property
    def failed(self) -> bool:
        return self.status == "failed"

    @property
    def output(self) -> str:
        return self.later or (self.result.message.text if self.result else "")

    @property
    def keep(self) -> bool:
        """Whether the result is someone's words and not mere output, so that no stub may take its place."""
        return any(each.kind in ("question", "plan", "delegation", "report") for each in unfolded([self]))

    def is_listed(self, patterns: str, cwd: str) -> bool:
        """Whether a list of patterns has its tool, or the file that it read or changed, or a folder of that file."""
        given = (_plain(each).removeprefix(f"{_plain(cwd)}/") for each in re.split("[,;，；、\n]", patterns))
        names = [each.replace("[", "[[]") for each in given if each]  # `app/[id]` is a folder
        path = f"/{_plain(self.target)}/" if self.kind in ("read", "change") else ""
        listed = (fnmatchcase(self.tool.lower(), name) or fnmatchcase(path, f"*/{name}/*") for name in names)
        return any(listed) or any(each.is_listed(patterns, cwd) for each in self.inner)


def _plain(path: str) -> str:
    return path.strip().strip("\"'“”").replace("\\", "/").removeprefix("./").strip("/").lower()


def unfolded(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    """The exchanges, each followed by those within it."""
    for each in exchanges:
        yield each
        yield from unfolded(each.inner)


def in_use(exchanges: Sequence[Exchange]) -> set[int]:
    """The seqs of the calls that the rest of a turn depends on: its skills, its plan and the user's answers."""
    latest: dict[object, int] = {}
    for each in unfolded(exchanges):
        if each.said and each.kind != "request":
            latest[each] = each.seq
        elif each.kind in ("skill", "plan") and each.status == "done":
            latest[each.target if each.kind == "skill" else None] = each.seq
    return set(latest.values())


def forget_output(entries: Sequence[Entry], exchanges: Sequence[Exchange]) -> None:
    """Empty every tool result. The exchanges still tell how each call ended, and what the user said."""
    for each in unfolded(exchanges):
        if each.result and each.result.message.role == "tool":
            each.result.message, each.later = Message("tool", []), ""
    for entry in entries:
        if entry.message.role == "tool":
            entry.message = Message("tool", [])


def with_user_words(entries: Sequence[Entry], exchanges: Sequence[Exchange]) -> list[Entry]:
    """The entries, with the user's words that came through a tool or a notice as plain prompts.

    The result of a program stays, after the words that it gathered.
    """
    from dsh_shears.text.secrets import redact  # late: listing turns has no need of its patterns

    spoken = {each.result.seq: each for each in exchanges if each.result and (each.said or each.inner)}
    found = []
    for entry in entries:
        exchange = spoken.get(entry.seq)
        if exchange and (words := "\n".join(each.said for each in unfolded([exchange]) if each.said)):
            text = redact(words) if entry.message.role == "tool" else words
            found.append(replace(entry, nature=PROMPT, message=Message("user", [Block("text", text)])))
        if not (exchange and exchange.said):
            found.append(entry)
    return found
