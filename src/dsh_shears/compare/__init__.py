"""Paragraph alignment, word diff and pairing of answers. Pure."""
