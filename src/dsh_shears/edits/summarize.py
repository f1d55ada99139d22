"""Summarize: a text that a model wrote, or that the user edited, in the place of a range.

It has no request of its own. `summaries.previews` makes the text, has the user review it, and then records this.
"""

from dsh_shears.edits.cut import LogEdit


class Summarize(LogEdit, frozen=True, kw_only=True, tag="summarize"):
    pass
