"""What click itself prints, in the CLI's language: its headings and errors, and lines that wrap by their width."""

from collections.abc import Iterable

import click

from dsh_shears.cli.language import language
from dsh_shears.cli.terminal import wrapped
from dsh_shears.locale.words import catalogue

AS_WRITTEN = "\b\n"  # click does not wrap a paragraph that starts with this
TERM_WIDTH, GAP = 30, 2  # click's defaults for the first column of a list


class WideFormatter(click.HelpFormatter):
    """click counts characters, and a Chinese one takes two cells."""

    def write_text(self, text: str) -> None:
        super().write_text(_fitted(text, self.width - self.current_indent))

    def write_dl(self, rows: Iterable[tuple[str, str]], col_max: int = TERM_WIDTH, col_spacing: int = GAP) -> None:
        rows = list(rows)
        lead = self.current_indent + min(col_max, max(len(term) for term, _ in rows)) + col_spacing
        super().write_dl([(term, _fitted(text, self.width - lead)) for term, text in rows], col_max, col_spacing)


def _fitted(text: str, width: int) -> str:
    return "\n\n".join(
        AS_WRITTEN + "\n".join("".join(word for word, _ in line).rstrip() for line, _ in wrapped([paragraph], width))
        for paragraph in text.replace(AS_WRITTEN, "").split("\n\n")
    )


def translate_click() -> None:
    """click's gettext would follow `LANGUAGE`, and setting that would also change the user's editor and browser."""
    if language() == "en":
        return
    words = catalogue(language())
    for module in (click.core, click.decorators, click.exceptions, click.formatting, click.parser, click.types):
        vars(module).update(_=words.gettext, ngettext=words.ngettext)
    click.Context.formatter_class = WideFormatter
