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
    assert call.is_listed(patterns, r"C:\My Work") == listed


@pytest.mark.parametrize("copied", ["app/[id]/page.tsx", r'"C:\My Work\app\[id]\page.tsx"', r"c:\my work\app"])
def test_a_path_counts_as_a_file_manager_copies_it(copied):
    assert called("read", {"file_path": "app/[id]/page.tsx"}, seq=1, turn=1).is_listed(copied, r"C:\My Work")
    assert not called("read", {"file_path": "lib/i/page.tsx"}, seq=1, turn=1).is_listed(copied, r"C:\My Work")
