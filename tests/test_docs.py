"""The manual stays short, whole in both languages, and free of broken links."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
WORD_BUDGET = 12_000
TWINS = {
    ROOT / "README.md": ROOT / "README.zh.md",
    **{page: page.parent / "zh" / page.name for page in sorted(ROOT.glob("docs/*.md")) if page.name != "cli.md"},
}


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    found = tokens(page)
    headings = (found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    for address in filter(None, (each.attrGet("href") or each.attrGet("src") for each in inline)):
        link = urlsplit(address)
        target = page.parent / unquote(link.path or page.name)
        if not link.scheme and not (
            target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))
        ):
            yield unquote(address)


def outline(page):
    """What a translation keeps: the headings, list items, table rows and examples, in order."""
    return [each.tag for each in tokens(page) if each.type in ("heading_open", "list_item_open", "tr_open", "fence")]


def test_the_user_pages_are_within_their_word_budget():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in TWINS) <= WORD_BUDGET


def test_each_user_page_has_a_chinese_twin_with_the_same_outline():
    assert {ROOT / "README.zh.md", *ROOT.glob("docs/zh/*.md")} == set(TWINS.values())
    assert [page.name for page, twin in TWINS.items() if outline(page) != outline(twin)] == []


def test_every_relative_link_and_anchor_resolves():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    assert [f"{page.relative_to(ROOT)}: {link}" for page in pages for link in broken_links(page)] == []


def test_a_missing_file_picture_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# 安装 it\n\n[a](#安装-it) [b](#卸载) [c](gone.md) ![d](gone.png) `[e](code.md)`", encoding="utf-8"
    )
    assert list(broken_links(page)) == ["#卸载", "gone.md", "gone.png"]
