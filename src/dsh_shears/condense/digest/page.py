"""The first page of a hand-off: where things stand. What it says is taken out of the digest that follows it."""

from collections.abc import Sequence
from itertools import accumulate

from dsh_shears.condense.digest.passages import passages
from dsh_shears.condense.digest.status import take_status
from dsh_shears.condense.digest.talk import Said, fenced
from dsh_shears.condense.quoting import path_end
from dsh_shears.condense.work import Work
from dsh_shears.condense.work_state import succeeded
from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.locale.words import Language, render
from dsh_shears.text.sentences import split_at_sentences
from dsh_shears.text.terms import terms

_REQUEST, _ANSWER, _SCENE, _LIST = 150, 250, 900, 200  # the most tokens of each; a card and a status block are whole
_TURNS_DONE, _COMMANDS_DONE, _PROMPTS = 5, 3, 3
_RESULT = range(10, 60)  # tokens; a shorter sentence, such as "All done!", does not say what was done


def first_page(said: Sequence[Said], opening: Said | None, work: Work, language: Language, *, story: bool) -> str:
    """It changes `said` and `work`, which keep only what it leaves unsaid."""
    parts = [render(language, "page.title")]

    def add(key: str, lines: Sequence[str], **params: object) -> None:
        if any(lines):
            parts.append("\n".join([f"## {render(language, key, **params)}", *filter(None, lines)]))

    last = _last_exchange(said, story=story)
    if story and opening:
        add("page.card", [fenced(opening.text)])
        opening.text = ""
    add("page.goal", [*_listed(work.goal, 3 * _LIST), _taken(opening, _REQUEST) if opening else ""])
    if story and (status := take_status(said)):
        add("page.status", [fenced(status[1])], turn=status[0])
    limits = {"user": _REQUEST, "assistant": _ANSWER}
    add("page.last", [_taken(each, _SCENE if story else limits[each.speaker]) for each in last])
    add("page.done", _done([each for each in said if each not in last], work))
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
    """Its start and its end, in whole sentences. It keeps the middle."""
    rest = ""
    if text_tokens(said.text) > limit:
        pieces = split_at_sentences(said.text)
        head = _count_within(pieces, 2 * limit // 3)
        tail = len(pieces) - _count_within(pieces[:head:-1], limit // 3)
        start, rest = "".join(pieces[:head]) or said.text[:limit], "".join(pieces[head:tail])
        said.text = f"{start.rstrip()} … {''.join(pieces[tail:]).lstrip()}".strip()
    line, said.text = f"[{said.turn}] {said.whole()}" if said.text else "", rest.strip()
    return line


def _done(said: Sequence[Said], work: Work) -> list[str]:
    """What the answers to the latest work said of it, and the last commands that went well."""
    turns = {each.turn for each in work.calls if succeeded(each)}
    answers = {each.turn: each for each in said if each.speaker == "assistant" and each.turn in turns}
    results = [(each.turn, _result(each)) for each in list(answers.values())[-_TURNS_DONE:] if not each.remark]
    passed = (each for each in work.lines if each.passed and each.turn == max(turns, default=0))
    for each in sorted(passed, key=lambda each: each.seq)[-_COMMANDS_DONE:]:
        work.lines.remove(each)
        results.append((each.turn, each.text))
    return [f"- [{turn}] {text}" for turn, text in results if text]


def _result(answer: Said) -> str:
    """An early sentence that tells much, and stands by itself."""
    worths = {
        each.text: each.worth / (place + 2) / (1 + len(each.needs))
        for place, each in enumerate(passages([answer], story=False))
        if each.worth and not each.code and each.text[-1] not in ":：?？|" and text_tokens(each.text) in _RESULT
    }
    best = max(worths, key=worths.__getitem__, default="")
    answer.text = answer.text.replace(best, "…", bool(best))
    return best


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
