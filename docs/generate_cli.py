"""Writes the command reference at the end of cli.md from the CLI's own help. A test checks that it is current."""

import os
from pathlib import Path

import click

TARGET = Path(__file__).with_name("cli.md")
MARKER = "<!-- Everything below is written by generate_cli.py. -->\n"


def page() -> str:
    from dsh_shears.cli.main import MODULES, load, shears  # takes its language as it loads

    root = click.Context(shears, info_name="shears", terminal_width=100, **shears.context_settings)
    root.meta["all"] = True
    sections = [f"\n## Commands\n\n```text\n{root.get_help()}\n```\n"]
    for name in MODULES:
        usage = click.Context(load(name), root, info_name=name, help_option_names=[]).get_help()
        sections.append(f"\n### {name}\n\n```text\n{usage}\n```\n")
    return TARGET.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER + "".join(sections)


if __name__ == "__main__":
    os.environ["SHEARS_LANG"] = "en"
    TARGET.write_text(page(), encoding="utf-8", newline="\n")
