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
        "What now holds: ",
        "# What now holds (day 3)\n",
    ],
)
@pytest.mark.parametrize("state", ["钥匙在阿青手里。", "Mara has the key, and she has told nobody.\nTom is dead."])
def test_what_holds_is_kept_whole_under_our_heading(heading, state):
    lines, holds = parts(headed(f"- Mara came.\n\n{heading}{state}", (1, 4), "today", "en"))
    assert lines.endswith("\n- Mara came.") and holds == f"## What now holds, after turn 4\n{state}"


def test_only_a_list_or_an_account_of_what_holds_counts_as_notes():
    assert all(map(are_notes, ["- Mara came.", "Notes:\n1. Mara came.", "Mara came.\n\nWhat now holds\nShe is here."]))
    assert not any(
        map(are_notes, ["", "## What now holds", "I can't help.", "*She nods.*\n\nRain falls.\n\n- Go.\nOr?"])
    )
