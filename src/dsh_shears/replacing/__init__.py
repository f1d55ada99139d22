"""Replacements on plain text: where an old text stands, what the model reads instead, and the way back."""
