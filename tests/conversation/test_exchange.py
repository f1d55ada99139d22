"""Which calls a list of tools and paths names."""

import pytest

from dsh_shears.dsh.calls import called


@pytest.mark.parametrize(
    ("patterns", "listed"),
    [
        *((each, True) for each in ("read", "re*", "PLAN.md", "*.MD", "specs", "./specs/", r"specs\plan.md")),
        *((each, True) for each in (r"C:\My Work", "bash; a b，specs/*.md")),
        *((each, False) for each in ("", " , ", "/", "bash", "LAN.md", "spec", "*.py")),
    ],
)
def test_a_list_names_a_tool_a_file_or_a_folder(patterns, listed):
    call = called("read", {"file_path": r"C:\My Work\specs\PLAN.md"}, seq=1, turn=1)
    assert call.is_listed(patterns) == listed
