"""The declarations that tsc checks the browser half against."""

import runpy
from pathlib import Path


def test_the_types_that_tsc_checks_are_the_engines():
    generator = runpy.run_path(Path(__file__).parents[1] / "types" / "generate.py")
    assert generator["TARGET"].read_text(encoding="utf-8") == generator["declarations"](), "run types/generate.py"
