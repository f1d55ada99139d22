"""The line that stands for a tool's output after a shrink: what was there, and how to get it back."""

from dsh_shears.condense.quoting import code, path_end
from dsh_shears.conversation.exchange import Exchange
from dsh_shears.locale.words import Language, render
from dsh_shears.text.clipping import clip

_TARGET = 80


def stub(exchange: Exchange, language: Language, recall_tool: str | None) -> str:
    """One line for the result of `exchange`. It quotes none of the output, and its seq is the result's."""
    assert exchange.result
    seq, blocks, text = exchange.result.seq, exchange.result.message.content, exchange.result.message.text
    lines = text.rstrip("\n").count("\n") + 1
    size = render(language, "stub.lines" if lines > 1 else "stub.chars", lines=lines, chars=len(text))
    if attached := sum(block.type in ("image", "file") for block in blocks):
        size = render(language, "stub.attached", size=size, count=attached)
    call = clip(exchange.tool, _TARGET)
    if target := exchange.target:
        call += " " + code(path_end(target, _TARGET) if exchange.kind in ("read", "change") else target, _TARGET)
    line = render(language, "stub.removed", call=call, size=size, seq=seq)
    if recall_tool:
        return render(language, "stub.recall", stub=line, tool=recall_tool, arguments=f'{{"seq": {seq}}}')
    return line
