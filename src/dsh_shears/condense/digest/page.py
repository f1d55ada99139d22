"""The first page of a hand-off: where things stand. What it has whole is taken out of the digest that follows it."""

import re
from collections.abc import Sequence
from itertools import accumulate

from msgspec.structs import replace

from dsh_shears.condense.digest.status import latest_status
from dsh_shears.condense.digest.talk import Said, card_section
from dsh_shears.condense.quoting import path_end
from dsh_shears.condense.work import Work
from dsh_shears.condense.work_state import succeeded
from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.locale.words import Language, render
from dsh_shears.text.clipping import clip
from dsh_shears.text.sentences import FENCED_CODE, split_at_sentences
from dsh_shears.text.terms import terms

_REQUEST, _ANSWER, _SCENE, _LIST = 250, 350, 1500, 300  # the most tokens; a card and a status block are whole
_TURNS_DONE, _COMMANDS_DONE, _PROMPTS = 4, 3, 3
_DONE = 40  # tokens of a request that is done, and of its answer
_NOT_PROSE = re.compile(r"^(?:[#|]|---).*|\*\*", re.MULTILINE)


def first_page(said: Sequence[Said], opening: Said | None, work: Work, language: Language, *, story: bool) -> str:
    """It changes `said` and `work`, which keep only what it leaves unsaid."""
    parts = [render(language, "page.title")]

    def add(key: str, lines: Sequence[str]) -> None:
        if any(lines):
            parts.append("\n".join([f"## {render(language, key)}", *filter(None, lines)]))

    last = [each for each in _last_exchange(said, story=story) if each is not opening]
    done = _done([each for each in said if each not in last], work)
    if story and opening:
        parts.append(card_section(opening.text, language))
        opening.text = ""
    add("page.goal", _listed(work.goal, _SCENE))
    add("page.request", [_taken(opening, _REQUEST)] if opening else [])
    if story and (status := latest_status(said, language)):
        parts.append(status.section)
        status.take_from_talk()
    limits = {"user": _REQUEST, "assistant": _ANSWER}
    add("page.last", [_taken(each, _SCENE if story else limits[each.speaker]) for each in last])
    add("page.done", done)
    add("page.open", _listed(work.state, _LIST))
    add("page.files", _files(work, language))
    return "\n\n".join(parts)


def _last_exchange(said: Sequence[Said], *, story: bool) -> list[Said]:
    """The last prompts and their answer. Work that ends on "ok" or "go on" has the request before that as well."""
    prompts = [each for each in said if each.speaker == "user"][-_PROMPTS:]
    answers = {each.turn: each for each in said if each.speaker == "assistant"}
    requests = [each for each in prompts if story or terms(each.text[:1000])]
    turns = {each.turn for each in prompts[-1:] + requests[-1:]} | set(list(answers)[-1:])
    return [each for each in said if each.turn in turns and (each in prompts or each is answers.get(each.turn))]


def _taken(said: Said, limit: int) -> str:
    """A long message gives its start and its end, in whole sentences, and stays in the talk."""
    text = said.text
    if text_tokens(text) <= limit:
        said.text = ""
    else:
        pieces = split_at_sentences(text)
        head = _count_within(pieces, 2 * limit // 3)
        tail = len(pieces) - _count_within(pieces[:head:-1], limit // 3)
        text = f"{''.join(pieces[:head]).rstrip() or text[:limit]} … {''.join(pieces[tail:]).lstrip()}".strip()
    return text and f"[{said.turn}] {replace(said, text=text).whole()}"


def _done(said: Sequence[Said], work: Work) -> list[str]:
    """The latest requests that led to work and how each answer began, then the last commands that went well."""
    turns = {each.turn for each in work.calls if succeeded(each)}
    prompts = {each.turn: each for each in reversed(said) if each.speaker == "user"}
    answers = {each.turn: each for each in said if each.speaker == "assistant" and each.turn in turns}
    closed = [each for each in answers.values() if not each.remark][-_TURNS_DONE:]
    lines = [f"- [{each.turn}] {_start(prompts.get(each.turn))} {_start(each)}" for each in closed]
    passed = (each for each in work.lines if each.passed and each.turn == max(turns, default=0))
    for each in sorted(passed, key=lambda each: each.seq)[-_COMMANDS_DONE:]:
        work.lines.remove(each)
        lines.append(f"- [{each.turn}] {each.text}")
    return lines


def _start(said: Said | None) -> str:
    text = _NOT_PROSE.sub("", FENCED_CODE.sub("…", said.text)) if said else ""
    return said.label + clip(text, _DONE * len(text) // text_tokens(text)) if said and text else ""


def _files(work: Work, language: Language) -> list[str]:
    """The latest that fit, with a line for each folder."""
    changed = (each.target for each in reversed(work.calls) if each.kind == "change" and each.status == "done")
    folders: dict[str, list[str]] = {}
    room, left = _LIST, 0
    for path in map(path_end, dict.fromkeys(filter(None, changed))):
        folder = path[: max(path.rfind("/"), path.rfind("\\")) + 1]
        room -= text_tokens(path.removeprefix(folder) if folder in folders else path) + 1
        if room >= 0:
            folders.setdefault(folder, []).append(path.removeprefix(folder))
        left += room < 0
    lines = [
        f"- «{folder}{{{', '.join(names)}}}»" if folder and len(names) > 1 else f"- «{folder}{', '.join(names)}»"
        for folder, names in folders.items()
    ]
    return [*lines, render(language, "page.more", count=left) if left else ""]


def _listed(lines: list[str], limit: int) -> list[str]:
    """Takes the first lines, as far as they fit."""
    return [f"- {lines.pop(0)}" for _ in range(_count_within(lines, limit))]


def _count_within(texts: Sequence[str], limit: int) -> int:
    return sum(total <= limit for total in accumulate(map(text_tokens, texts)))
