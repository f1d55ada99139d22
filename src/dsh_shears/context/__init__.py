"""Turns, steps, protection, token counts and search. Pure."""
