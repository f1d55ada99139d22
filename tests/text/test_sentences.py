import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_shears.text.clipping import clip, ends
from dsh_shears.text.sentences import sentences, split_at_sentences


def test_clip_gives_one_printable_line_cut_between_words():
    assert clip("a\n\x1b[31mred\x1b[0m\u2028b\0", 20) == "a red b"
    assert clip("alpha beta gamma delta", 18) == "alpha beta gamma…"


def test_ends_leaves_out_the_middle():
    assert ends("a" * 100 + "b" * 100, 93) == "a" * 60 + " … " + "b" * 30


def test_sentences_end_in_either_language_but_not_inside_a_name():
    assert sentences("Open a.py. Then stop!\n好的。“走吧。”他说") == [
        "Open a.py.",
        "Then stop!",
        "好的。",
        "“走吧。”",
        "他说",
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "Ask Dr. Lee, e.g. by mail.",
        "It returns `a ? b : c` (see below. Really) at once.",
        "他说：“老周死了。我亲眼看见的。”",
        "暗号是“白鹭”，别忘了。",
        "一个没有合上的“引号（和括号。",
    ],
)
def test_no_sentence_ends_inside_speech_brackets_or_code(sentence):
    assert sentences(f"{sentence} Next.") == [sentence, "Next."]


def test_a_chinese_stop_does_not_take_the_dot_of_a_name():
    assert sentences("照常工作。.NET 不行。") == ["照常工作。", ".NET 不行。"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("a猫 \n.!?。？“”「」`()（）", max_size=30))
def test_the_pieces_join_to_the_text_and_are_its_sentences(text):
    pieces = split_at_sentences(text)
    assert "".join(pieces) == text
    assert [piece.strip() for piece in pieces if piece.strip()] == sentences(text)
