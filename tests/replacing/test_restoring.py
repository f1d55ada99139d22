"""From a shown text back to its original."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from replacing.test_forms import replacing
from support.secrets import KEY, OTHER_KEY, PEM

from dsh_shears.replacing.replacements import spliced
from dsh_shears.replacing.restoring import put_back

NAMES = st.sampled_from(["Ann", "Anna", "Bob", "Carl", "林晚", "林", "X", "Ann Bob"])
CHAINS = st.lists(st.tuples(NAMES, NAMES | st.just("")).filter(lambda pair: pair[0] != pair[1]), max_size=4)
LINES = st.lists(NAMES | st.sampled_from([" ", "\n", "=", " met "]), max_size=12).map("".join)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(CHAINS, LINES)
def test_the_marks_of_any_chain_give_back_the_original(chain, text):
    shown, marks = replacing(*chain).marked(text)
    assert shown == replacing(*chain).shown(text) and spliced(shown, marks) == text


@settings(derandomize=True, max_examples=500, deadline=None)
@given(CHAINS, LINES)
def test_a_change_to_another_line_leaves_every_original_or_says_that_it_cannot(chain, text):
    replacements, original = replacing(*chain), f"port 80\n{text}\nend"
    restored = put_back(replacements, original, replacements.shown(original).replace("80", "8080"))
    assert restored.doubtful or restored.text == original.replace("80", "8080")


@pytest.mark.parametrize(
    ("pairs", "original", "edited", "expected"),
    [
        ([(KEY, "[KEY]")], f"A={KEY}\nP=1\n", "P=2\n\nexport B='[KEY]'\n", f"P=2\n\nexport B='{KEY}'\n"),
        ([(PEM, "[PEM]")], f"a\n{PEM}\nb", "b\nc\n[PEM]", f"b\nc\n{PEM}"),
        ([(KEY, "")], f"A={KEY}\nP=1\n", "A=\nP=2\n", f"A={KEY}\nP=2\n"),
        ([(KEY, "X")], f"A={KEY}\n", "MAX=3\nA=X\n", f"MAX=3\nA={KEY}\n"),
        ([("zhang", "user")], "/home/zhang\n", "/home/user\ndef f(user):", "/home/zhang\ndef f(user):"),
        ([("zhang", "user")], "a = /home/zhang", "b = /home/user\nf(user)", "b = /home/zhang\nf(user)"),
        ([("Ann", "Bea")], "Ann met Bea.\n", "Bea met Bea.\nThe end.", "Ann met Bea.\nThe end."),
        ([("林晚", "苏晴")], "林晚推开门。", "夜里，苏晴轻轻推开门。", "夜里，林晚轻轻推开门。"),
        ([(KEY, "[KEY]")], f"# a [KEY] here\nA={KEY}\n", "A=[KEY]\n# a [KEY] here\n", f"A={KEY}\n# a [KEY] here\n"),
        ([("Bob", "Carl"), ("Alice", "Bob")], "Alice hit Bob.", "Bob hit Carl. Bob ran.", "Alice hit Bob. Alice ran."),
        ([(KEY, "[KEY]")], f"A={KEY}\n", "A=[KEY]\nB=[KEY]\n", f"A={KEY}\nB={KEY}\n"),
        ([("acme", "co")], "acme_sum = 1\n", "co_sum = 1\nf(co_sum, cost)", "acme_sum = 1\nf(acme_sum, cost)"),
        ([("acme", "co")], "acme_a\nacme_b\n", "co_a\nco_b_long\n", "acme_a\nacme_b_long\n"),
        ([("张三", "李四")], "张三坐下了。", "李四坐下了。\n小二问李四要什么。", "张三坐下了。\n小二问张三要什么。"),
        ([("x7-Q", "secret")], "pw=x7-Q\na\nb\nc\n", "# a secret\na\nb\nc\npw=secret", "# a secret\na\nb\nc\npw=x7-Q"),
        ([("Bob", "Carl"), ("Alice", "Bob")], "Bob ran.", "Bob ran home.", "Bob ran home."),
        ([("Bob", "Carl"), ("Alice", "Bob")], "Alice\nBob\n", "Alice\nBob\nmore", "Alice\nBob\nmore"),
    ],
)
def test_a_stand_in_that_was_kept_or_moved_gets_its_original_and_no_other_word_does(pairs, original, edited, expected):
    restored = put_back(replacing(*pairs), original, edited)
    assert restored.text == expected and not restored.doubtful


@pytest.mark.parametrize(
    "edited", ["A=***\nB=***\nP=2", "B=***\nA=***\nP=1", "B = ***\nA = ***\n", "P=1\nexport B=***\nexport A=***"]
)
def test_two_keys_with_one_stand_in_are_never_swapped(edited):
    restored = put_back(replacing((KEY, "***"), (OTHER_KEY, "***")), f"A={KEY}\nB={OTHER_KEY}\nP=1", edited)
    text = restored.text.replace(" ", "")
    assert restored.doubtful == ["***"] or (f"A={KEY}" in text and f"B={OTHER_KEY}" in text)
    assert not (restored.doubtful and edited.startswith("A="))


def test_nor_are_they_when_two_sections_change_places():
    replacements, original = replacing((KEY, "***"), (OTHER_KEY, "***")), f"[a]\nn=1\nk={KEY}\n[b]\nk={OTHER_KEY}\n"
    assert put_back(replacements, original, "[b]\nk=***\n[a]\nn=1\nk=***\n").doubtful == ["***"]
    assert put_back(replacements, original, "[a]\nn=2\nk=***\n[b]\nk=***\n") == (original.replace("n=1", "n=2"), [])
