import pytest

from dsh_shears.condense.notes import Note, block, check
from dsh_shears.locale.errors import ShearsError


@pytest.mark.parametrize(
    ("largest", "one_more", "code"),
    [
        ([Note("risk", "险" * 2000)], [Note("risk", "险" * 2001)], "note-too-large"),
        ([Note("next", "x")] * 32, [Note("next", "x")] * 33, "too-many-notes"),
        ([Note("fact", "x" * 2000)] * 8, [*[Note("fact", "x" * 2000)] * 8, Note("fact", "x")], "too-many-notes"),
        ([Note("decision", "x")], [Note("decision", " \n\u3000")], "invalid-note"),
    ],
)
def test_notes_are_refused_just_past_each_limit(largest, one_more, code):
    check(largest)
    with pytest.raises(ShearsError) as caught:
        check(one_more)
    assert caught.value.code == code


def test_a_block_is_the_note_verbatim_under_its_kind_and_source():
    text = '  No <cache> {0}:\n"too slow"  '
    assert block(Note("rejected", text, 0, "session-1"), "en") == (
        f"[Note kept by the user: rejected approach · source event 0 · session session-1]\n{text}"
    )
    assert block(Note("next", "写测试"), "zh") == "[用户保留的笔记：下一步]\n写测试"
