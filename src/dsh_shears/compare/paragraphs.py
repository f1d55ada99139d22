"""Cut an answer into paragraphs: text between blank lines, or one whole fenced code block."""

import re

_FENCE = re.compile(r"^[ \t]*(?:(`{3,}+)[^`\n]*$|(~{3,}+).*)", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n\s*\n")


def paragraphs(text: str) -> tuple[list[str], list[bool]]:
    """The paragraphs, and for each whether it is code. A fence that is never closed runs to the end."""
    text = text.replace("\r\n", "\n")
    found: list[str] = []
    code: list[bool] = []

    def add(part: str, fenced: bool) -> None:
        parts = [part] if fenced else _BLANK_LINES.split(part)
        found.extend(filter(None, (each.rstrip().lstrip("\n") for each in parts)))
        code.extend([fenced] * (len(found) - len(code)))

    start, opener = 0, ""
    for fence in _FENCE.finditer(text):
        marks = fence[1] or fence[2]
        if not opener:
            add(text[start : fence.start()], False)
            start, opener = fence.start(), marks
        elif marks.startswith(opener) and fence[0].strip() == marks:
            add(text[start : fence.end()], True)
            start, opener = fence.end(), ""
    add(text[start:], bool(opener))
    return found, code
