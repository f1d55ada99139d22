import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_shears.compare.sequences import Alphabet
from dsh_shears.compare.words import hunks, inline_diff, sides, split_words

TEXT = st.lists(st.sampled_from(["a", "cat", " ", "  ", "\n", "\x1c", "的", "猫", "。", "é", "😀", "\ud800"])).map(
    "".join
)


def marked(a, b):
    shapes = {"same": "{}", "removed": "[-{}]", "added": "[+{}]"}
    return "".join(shapes[piece.op].format(piece.text) for piece in inline_diff(a, b))


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("", "", ""),
        ("", "new", "[+new]"),
        ("the quick fox", "the quiet fox", "the [-quick ][+quiet ]fox"),
        ("world peace", "Hello world peace", "[+Hello ]world peace"),
        ("one two", "one\ntwo", "one[- ][+\n]two"),
        ("if x:\n  y", "if x:\n    y", "if x:\n  [+  ]y"),
        ("port = 8080", "port = 8081", "port = [-8080][+8081]"),
        ("我喜欢喝咖啡。", "我喜欢喝绿茶。", "我喜欢喝[-咖啡][+绿茶]。"),
        ("用Python写脚本", "用Pytest写脚本", "用[-Python][+Pytest]写脚本"),
        ("这个方案很好", "这个新的方法和方案很好", "这个[+新的方法和]方案很好"),
    ],
)
def test_marks_the_words_that_differ(a, b, expected):
    assert marked(a, b) == expected


def test_stray_shared_characters_do_not_break_up_a_change():
    assert marked("她推开了沉重的木门，走进大厅。", "她点亮了桌上的油灯，走进大厅。") == (
        "她[-推开了沉重的木门][+点亮了桌上的油灯]，走进大厅。"
    )


def test_a_stray_shared_word_does_not_break_up_a_long_change():
    assert marked("Then she slowly opened the heavy oak door.", "Then he quickly lit the small oil lamp.") == (
        "Then [-she slowly opened the heavy oak door][+he quickly lit the small oil lamp]."
    )


def test_a_long_text_stays_aligned_past_a_long_insertion():
    rng = random.Random(1)
    head, inserted, tail = ("".join(f"w{rng.randrange(3000)} " for _ in range(n)) for n in (3000, 5000, 9000))
    inserted = inserted.replace("w", "v")
    assert marked(head + tail, head + inserted + tail) == f"{head}[+{inserted}]{tail}"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXT, TEXT)
def test_both_views_give_back_both_texts_exactly(a, b):
    pieces, alphabet = inline_diff(a, b), Alphabet()
    left, right = sides(hunks(split_words(a, alphabet), split_words(b, alphabet)))
    for text, spans, other in (a, left, "added"), (b, right, "removed"):
        assert "".join(span.text for span in spans) == text
        assert "".join(piece.text for piece in pieces if piece.op != other) == text
        assert "".join(span.text for span in spans if not span.changed) == "".join(
            piece.text for piece in pieces if piece.op == "same"
        )
        assert all(span.text for span in spans)
        assert all(x.changed != y.changed for x, y in pairwise(spans))
