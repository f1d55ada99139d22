"""Markdown as a tree that a page can draw without ever parsing HTML.

Session text is untrusted. The tree has a fixed set of tags and two attributes; raw HTML stays text, a link
goes to http, https or mailto or is not a link, and an image is a link, so drawing the tree loads nothing.
"""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_DEPTH = 24
_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE | re.ASCII)


class Element(Struct, omit_defaults=True):
    tag: str
    children: list[str | Element]
    href: str | None = None  # a
    start: int | None = None  # ol, unless it starts at 1


MarkdownNode = str | Element


def render(text: str) -> list[MarkdownNode]:
    nodes: list[MarkdownNode] = []
    _grow([nodes], _parser().parse(text))
    return nodes


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default")


def _grow(open_: list[list[MarkdownNode]], tokens: list[Token]) -> None:
    """Add `tokens` to the innermost of the `open_` lists of children."""
    for token in tokens:
        siblings = open_[-1]
        if token.nesting < 0:
            open_.pop()
        elif token.nesting > 0:
            element = _element(token) if len(open_) < MAX_DEPTH else None
            if element:
                siblings.append(element)
            open_.append(element.children if element else siblings)
        elif token.type == "inline":
            _grow(open_, token.children or [])
        elif token.type == "image":
            source = str(token.attrs["src"])
            siblings.append(
                Element("a", [token.content or source], source) if _SAFE_LINK.match(source) else token.content
            )
        elif token.type in ("fence", "code_block"):
            siblings.append(Element("pre", [Element("code", [token.content])]))
        elif token.type == "code_inline":
            siblings.append(Element("code", [token.content]))
        elif token.tag in ("br", "hr"):
            siblings.append(Element(token.tag, []))
        elif token.content:
            siblings.append(token.content)


def _element(token: Token) -> Element | None:
    if token.tag == "a":
        href = str(token.attrs["href"])
        return Element("a", [], href) if _SAFE_LINK.match(href) else None
    if token.hidden:
        return None
    return Element(token.tag, [], start=int(token.attrs["start"]) if "start" in token.attrs else None)
