"""An old text is found in every form that a tool gives it, and what only looks like it is left alone."""

import html
import json
import time
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.secrets import KEY, OTHER_KEY, PEM, PEM_LINES, leaks

from dsh_shears.conversation.model import Block
from dsh_shears.replacing.replacements import Replacements, Substitution

PASSWORD = 'p@ss "w<o>rd"/\\密码'
VERSE = "The butler hid the will in the old clock tower.\n\nHe left by the garden door before the bell rang."
TOKEN = "".join(PEM_LINES[:6])


def replacing(*pairs):
    return Replacements(tuple(Substitution(*pair) for pair in pairs))


def numbered(text, form):
    return "\n".join(form.format(number, line) for number, line in enumerate(text.split("\n"), 98))


@pytest.mark.parametrize("old", [PEM, VERSE], ids=["pem", "verse"])
@pytest.mark.parametrize(
    "form",
    [
        lambda text: numbered(text, "{}: {}"),
        lambda text: numbered(text, "Line {}: {}"),
        lambda text: numbered(text, "{:6}\t{}"),
        lambda text: numbered(text, "{:6}  {}"),
        lambda text: numbered(text, "src/a.pem:{}:{}"),
        lambda text: numbered(text, "+{1}"),
        lambda text: numbered(text, "{}:     {}"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: " ".join(text.split()),
        json.dumps,
        lambda text: json.dumps(json.dumps(text.replace("\n", "\r\n"))),
        quote,
    ],
)
def test_a_text_of_several_lines_is_one_match_however_its_lines_are_given(old, form):
    shown = replacing((old, "NEW")).shown(form(f"before\n{old}\nafter"))
    assert shown.count("NEW") == 1 and "before" in shown and "after" in shown and len(shown) < 90


@pytest.mark.parametrize(
    "form",
    [json.dumps, lambda text: json.dumps(text, ensure_ascii=False), html.escape, lambda text: quote(text, safe="")],
)
def test_an_escaped_text_gets_the_new_one_escaped_alike(form):
    assert replacing((PASSWORD, '"新"')).shown(form(f"a={PASSWORD};")) == form('a="新";')


CUTS = ["… ", "... (line truncated to 2000 chars)", " (line truncated)", "\n\n[...]\n\n", "\n", "\n12: "]
CUTS += ["\n\n[... tool result middle pruned ...]\n\n"]


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("old", [KEY, TOKEN], ids=["key", "token"])
def test_a_key_that_is_cut_anywhere_leaves_no_more_than_a_few_characters(old, cut):
    for at in range(1, len(old)):
        rest = old[at:] if "truncated" not in cut else ""
        assert not leaks(replacing((old, "NEW")).shown(f"KEY={old[:at]}{cut}{rest};"), old)


def test_a_page_or_a_hit_from_the_middle_of_a_key_is_replaced():
    for start in range(len(PEM_LINES)):
        assert not leaks(replacing((PEM, "NEW")).shown(numbered("\n".join(PEM_LINES[start:][:3]), "{}: {}")), PEM)
    for start in range(0, len(TOKEN) - 120, 7):
        assert not leaks(replacing((TOKEN, "NEW")).shown(f"…{TOKEN[start : start + 120]}…"), TOKEN)


def test_a_cut_may_be_a_colour_code_or_the_start_of_a_page():
    assert not leaks(replacing((KEY, "NEW")).shown(f"A=\x1b[01;31m\x1b[K{KEY[:3]}\x1b[m\x1b[K{KEY[3:]};"))
    address = replacing(("他叫张三，\n住在北京。\n电话13800138000。", "NEW"))
    assert address.shown("<content>\n4: 电话13800138000。\n5: 完") == "<content>\n4: NEW\n5: 完"


def test_a_key_that_was_pasted_with_its_label_or_its_line_end_is_found_without():
    assert replacing((f"{KEY}\n", "NEW\n")).shown(f"use {KEY} now") == "use NEW now"
    assert not leaks(replacing((f"API_KEY={KEY}", "API_KEY=NEW")).shown(f"Bearer {KEY}"))


@pytest.mark.parametrize(
    ("old", "text"),
    [
        (KEY, f"{OTHER_KEY}\n{KEY[:-1]}Z\n"),
        (f"API_KEY={KEY}", "API_KEY=\nAPI_KEY=other"),
        (PEM, "-----BEGIN PRIVATE KEY-----\nother\n-----END PRIVATE KEY-----"),
        ("https://example.test/api/v1", "https://example.test/api/v2\nhttps://example.test\n"),
        ("Alice Johnson-Smith", "Alice Johnson\nAlice…"),
        ("def total():\n    return None", "def other():\n    return None\n"),
        ("the end", "the\nend"),
        (" Ann ", "Annual"),
        ("林晚秋", "林晚……"),
    ],
)
def test_what_only_resembles_the_old_text_stays(old, text):
    assert replacing((old, "NEW")).shown(text) == text


def test_a_corrected_paragraph_is_not_corrected_again_nor_its_unchanged_sentences():
    new = VERSE.replace("garden", "kitchen")
    fix = replacing((VERSE, new))
    assert fix.shown(VERSE) == fix.shown(new) == new and fix.shown(VERSE[:30] + "…") == VERSE[:30] + "…"


def test_no_text_grows_without_bound_or_takes_long():
    started = time.process_time()
    assert len(replacing(("e", "x" * 10_000), ("x", "y" * 10_000)).shown("e " * 50_000)) == 100_000
    hostile = "-----BEGIN PRIVATE KEY-----" + "\r\n 1: \\n" * 2_000
    assert replacing((PEM, "NEW")).shown(hostile * 20) == hostile * 20
    assert time.process_time() - started < 20  # a pattern that backtracks would never end


TEXT = st.text('a"\\\n:{}', max_size=6)
VALUES = st.recursive(TEXT | st.booleans(), lambda inner: st.lists(inner, max_size=3), max_leaves=6)


def expected(value, old, new):
    if isinstance(value, list):
        return [expected(each, old, new) for each in value]
    return value.replace(old, new) if isinstance(value, str) else value


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(TEXT, VALUES, max_size=3), TEXT.filter(str.strip), st.text('x"\\', max_size=3), st.booleans())
def test_values_of_a_call_change_and_the_names_of_parameters_do_not(arguments, old, new, escaped):
    if old not in new and old.count("a") < 2 and "\n" not in old:  # a text that has no other form
        block = replacing((old, new))(Block("tool-call", arguments=json.dumps(arguments, ensure_ascii=escaped)))
        assert json.loads(block.arguments) == {name: expected(value, old, new) for name, value in arguments.items()}


def test_a_number_or_a_nested_name_that_holds_the_text_is_replaced_too():
    block = replacing(("4321", "PIN"))(Block("tool-call", arguments='{"pin": 4321, "env": {"4321": 7}}'))
    assert json.loads(block.arguments) == {"pin": "PIN", "env": {"PIN": 7}}
