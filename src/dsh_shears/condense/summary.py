"""The model calls that summarize a range, and the checkpoint text made from their replies.

Planning makes no call, so the number and size of the paid calls are known beforehand. A range that
is too large for one is cut into parts, whose summaries are joined with no further call.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.condense.language import language as session_language
from dsh_shears.condense.transcript import as_data, transcript
from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.model import Block
from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.conversation.turns import name_turns
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.words import Language, render

MAX_INSTRUCTION_CHARS = 4_000
DEFAULT_WINDOW = 128_000
MAX_OUTPUT_TOKENS = 32_000  # a thinking model pays for its reasoning out of this too
_TRUSTED_SHARE = 0.8  # of the room for input; the rest absorbs the error of our token estimate
_MIN_PART_TOKENS = 500
_RECALL_ARGUMENTS = '{"query": "words"} / {"turn": N} / {"seq": N}'
# Logs hold these words, so they are matched here whatever the catalogue says today.
_FRAME = re.compile(
    r"^(?:This summary stands for earlier history \(|以下(?:摘要|总结)代替了较早的对话（).*"
    r'|^.*\{"turn": N\}.*|\A[^\n<]*+\s*+<compacted-summary>|</compacted-summary>',
    re.MULTILINE,
)


class SummaryPrompt(Struct):
    system: str
    user: str
    input_tokens: int  # our estimate
    max_tokens: int


def plan_calls(
    entries: Sequence[Entry], *, instruction: str, tool_output: Literal["summarize", "keep", "omit"], window: int | None
) -> list[SummaryPrompt]:
    """One call for each part of the range, in order; none if it holds nothing to summarize."""
    if len(instruction) > MAX_INSTRUCTION_CHARS:
        raise ShearsError("instruction-too-large", chars=len(instruction), limit=MAX_INSTRUCTION_CHARS)
    say = partial(render, session_language(entries))
    uses_tools = any(entry.message.role == "tool" for entry in entries)
    sections = [say("summary.work")] if uses_tools else [say("summary.work"), say("summary.story")]
    system = say("summary.system", sections="\n\n".join(sections))
    closing = [say("summary.ask")]
    if instruction.strip():
        closing.insert(0, say("summary.instruction", instruction=instruction))
    if uses_tools and tool_output != "summarize":
        closing.insert(0, say("summary.no-results"))
        entries = [entry for entry in entries if entry.message.role != "tool"]

    window = window or DEFAULT_WINDOW
    max_tokens = min(MAX_OUTPUT_TOKENS, window // 4)
    fixed = "\n\n".join([system, say("summary.part", number=999, count=999), *closing])
    room = int((window - max_tokens) * _TRUSTED_SHARE) - text_tokens(fixed)
    if room < _MIN_PART_TOKENS:
        raise ShearsError("window-too-small", "summary", window=window)
    parts = _pack(entries, room)
    calls = []
    for number, part in enumerate(parts, 1):
        position = [say("summary.part", number=number, count=len(parts))] if len(parts) > 1 else []
        user = "\n\n".join([f"<shears:transcript>\n{part}\n</shears:transcript>", *position, *closing])
        calls.append(SummaryPrompt(system, user, text_tokens(system) + text_tokens(user), max_tokens))
    return calls


def join(parts: list[str], language: Language) -> str:
    """One summary from the replies to the planned calls."""
    if len(parts) == 1:
        return parts[0].strip()
    return "\n\n".join(
        f"{render(language, 'summary.part-heading', number=number, count=len(parts))}\n\n{part.strip()}"
        for number, part in enumerate(parts, 1)
    )


def frame(summary: str, first_turn: int, last_turn: int, language: Language, recall_tool: str | None) -> str:
    """The checkpoint's full text."""
    preamble = render(language, "summary.preamble", turns=name_turns([(first_turn, last_turn)]))
    recall = [render(language, "summary.recall", tool=recall_tool, arguments=_RECALL_ARGUMENTS)] if recall_tool else []
    return "\n\n".join([preamble, as_data(summary), *recall])


def unframed(text: str) -> str:
    """A checkpoint's text without the sentences that we, or the host, put around every one."""
    return _FRAME.sub("", text).strip()


def kept_output(entries: Sequence[Entry], language: Language) -> str:
    """The range's tool results, verbatim and marked as data, or "" if it has none."""
    results = transcript([entry for entry in entries if entry.message.role == "tool"])
    return results and f"{render(language, 'summary.kept')}\n{results}"


_BOUNDARIES: tuple[Callable[[Entry], int], ...] = (lambda e: e.turn, lambda e: e.step, lambda e: e.seq)


def _pack(entries: Sequence[Entry], room: int) -> list[str]:
    """Transcripts of at most `room` tokens each."""
    parts: list[list[str]] = []
    free = 0
    for text, tokens in _pieces(entries, room):
        if tokens > free:
            parts.append([])
            free = room
        parts[-1].append(text)
        free -= tokens
    return ["\n".join(part) for part in parts]


def _pieces(entries: Sequence[Entry], room: int, depth: int = 0) -> Iterator[tuple[str, int]]:
    """Whole turns where they fit, else steps, else messages, else slices of a message, with their tokens."""
    for _, members in groupby(entries, _BOUNDARIES[depth]):
        group = list(members)
        text = transcript(group)
        tokens = text_tokens(text) + 1
        if tokens <= room:
            if text:
                yield text, tokens
        elif depth + 1 < len(_BOUNDARIES):
            yield from _pieces(group, room, depth + 1)
        else:
            for entry in group:
                for block in entry.message.content:
                    yield from _slices(entry, block, room)


def _slices(entry: Entry, block: Block, room: int) -> Iterator[tuple[str, int]]:
    """One block as messages of their own that each fit, cut at line ends where it has them."""
    whole = block.arguments or block.text
    start, length = 0, len(whole)
    while True:
        piece = whole[start : start + length]
        if start + length < len(whole):
            piece = piece[: piece.rfind("\n", length * 9 // 10) + 1 or length]
        sliced = replace(block, text=piece, arguments=piece)
        text = transcript([replace(entry, message=replace(entry.message, content=[sliced]))])
        tokens = text_tokens(text) + 1
        length = max(1, int(len(piece) * room / tokens * 0.95))
        if tokens > room and len(piece) > 1:
            continue
        if text:
            yield text, tokens
        start += len(piece)
        if start >= len(whole):
            return
