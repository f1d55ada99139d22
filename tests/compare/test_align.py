import random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_shears.compare.align import Stats, compare_texts
from dsh_shears.compare.paragraphs import paragraphs

TEXT = st.lists(st.sampled_from(["a ", "cat ", "\n\n", "\n", "\r\n", "\n```\n", "~~~", "猫", "。", " "])).map("".join)


def kinds(a, b):
    return [row.kind for row in compare_texts("\n\n".join(a), "\n\n".join(b)).rows]


def text(spans):
    return "".join(span.text for span in spans)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (" \n\n", []),
        ("a\nb\n \n\n  c\n", [("a\nb", False), ("  c", False)]),
        ("a\r\n\r\nb", [("a", False), ("b", False)]),
        ("Run:\n```py\nx\n\ny\n```\nDone", [("Run:", False), ("```py\nx\n\ny\n```", True), ("Done", False)]),
        ("````\n```\n\n~~~~\n````", [("````\n```\n\n~~~~\n````", True)]),
        ("1. a\n   ~~~\n   x\n\n   ~~~", [("1. a", False), ("   ~~~\n   x\n\n   ~~~", True)]),
        ("```\nnever\n\nclosed", [("```\nnever\n\nclosed", True)]),
        ("```inline``` code\n\nb", [("```inline``` code", False), ("b", False)]),
    ],
)
def test_a_fenced_block_is_one_paragraph(answer, expected):
    assert list(zip(*paragraphs(answer), strict=True)) == expected


def test_rows_and_counts_are_ready_to_send():
    result = msgspec.to_builtins(compare_texts("Hi\n\nIt is red\n\nOld", "Hi\n\nIt is blue\n\n```\nx\n```"))
    assert result["stats"] == {"total": 4, "same": 1, "changed": 1, "one_sided": 2}
    assert result["rows"][1]["right"] == [{"text": "It is ", "changed": False}, {"text": "blue", "changed": True}]
    assert result["rows"][3] == {
        "kind": "right",
        "left": [],
        "right": [{"text": "```\nx\n```", "changed": True}],
        "code": True,
    }


def test_a_paragraph_pairs_with_its_most_similar_version():
    assert kinds(["缓存会在十分钟后失效。"], ["缓存会在内存里。", "缓存会在五分钟后失效。"]) == ["right", "changed"]


def test_unrelated_paragraphs_stand_alone():
    assert kinds(["Cats sleep all day."], ["Install the package first."]) == ["left", "right"]


def test_code_does_not_pair_with_prose():
    assert kinds(["one two three four five six"], ["```\none two three four five six\n```"]) == ["left", "right"]


def test_a_moved_rule_does_not_pull_sections_apart():
    a = ["---", "the first point is old", "a second claim was old"]
    b = ["the first point is new", "a second claim was new", "---"]
    assert kinds(a, b) == ["left", "changed", "changed", "right"]


def test_edited_paragraphs_stay_paired_past_a_long_insertion():
    rng = random.Random(2)
    body, extra = ([" ".join(f"w{rng.randrange(3000)}" for _ in range(20)) for _ in range(n)] for n in (400, 150))
    edited = [f"{paragraph} too" for paragraph in body]
    assert kinds(body, edited[:100] + extra + edited[100:]) == ["changed"] * 100 + ["right"] * 150 + ["changed"] * 300


def test_thousands_of_look_alike_paragraphs_pair_in_order():
    a, b = ("".join(f"{side}{n} is fine\n\n" for n in range(3000)) for side in "ab")
    assert compare_texts(a, b).stats == Stats(3000, 0, 3000, 0)


def test_a_giant_paragraph_is_compared_word_by_word():
    rng = random.Random(3)
    story = "".join(chr(0x4E00 + rng.randrange(2000)) for _ in range(30_000))
    [row] = compare_texts(story, story[:20_000] + "（插入）" + story[20_000:]).rows
    assert [span.text for span in row.right if span.changed] == ["（插入）"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXT, TEXT)
def test_every_paragraph_appears_once_and_in_order(a, b):
    rows = compare_texts(a, b).rows
    assert [text(row.left) for row in rows if row.kind != "right"] == paragraphs(a)[0]
    assert [text(row.right) for row in rows if row.kind != "left"] == paragraphs(b)[0]
    assert all((row.kind == "same") == (text(row.left) == text(row.right)) for row in rows)
