"""What is kept of the model's reply when it writes notes."""

import pytest

from dsh_shears.condense.model_notes import are_notes, headed, parts


@pytest.mark.parametrize(
    "heading",
    [
        "## 当前状况\n",
        "**当前状况**：",
        "**当前状况：** ",
        "【当前状况】",
        "## 当前状况 ",
        "What now holds: ",
        "# What now holds (day 3)\n",
    ],
)
@pytest.mark.parametrize("state", ["钥匙在阿青手里。", "Mara has the key, and she has told nobody.\nTom is dead."])
def test_what_holds_is_kept_whole_under_our_heading(heading, state):
    lines, holds = parts(headed(f"- Mara came.\n\n{heading}{state}", (1, 4), "today", "en"))
    assert lines.endswith("\n- Mara came.") and holds == f"## What now holds, after turn 4\n{state}"


@pytest.mark.parametrize(
    "reply", ["-Mara came.", "## Notes\n1. Mara came.", "Here:\n- Mara came.\nWhat now holds\nRain."]
)
def test_a_list_counts_as_notes(reply):
    assert are_notes(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "## What now holds",
        "I cannot.\n## What now holds\nN/A",
        "抱歉。我可以：\n1. 换个故事\n2. 聊别的",
        "*She nods.*\n- Go.",
    ],
)
def test_a_refusal_or_more_of_the_story_does_not(reply):
    assert not are_notes(reply)
