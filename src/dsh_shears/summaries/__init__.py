"""Texts that the user reviews before they replace history, and the one loop that has a model write them."""
