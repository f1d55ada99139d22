import pytest
from support.talk import Talk

from dsh_shears.condense.language import language


@pytest.mark.parametrize(
    ("prompts", "answer", "expected"),
    [
        (["把 getUserProfile 改成 async"], "I have changed it for you.", "zh"),
        (["Please fix the failing test"], "已经修好了。", "en"),
        (["这个报错怎么办\n" + "the module was not found in the path\n" * 200], "", "zh"),
        (["Why does the button in the top bar of the page say 提交 and not submit?"], "", "en"),
        (["ok"], "已经修好了。", "zh"),
        (["修一下", "run the tests", "继续"], "", "zh"),
        (["この関数を修正してください"], "", "en"),
        ([], "", "en"),
    ],
)
def test_the_language_is_the_one_that_the_person_types(prompts, answer, expected):
    history = Talk().injected("These are the standing instructions of the host.")
    for prompt in prompts:
        history.user(prompt).answer(answer)
    assert language(history) == expected
