"""Checks each tool call of a model that reads stand-ins, so that no file loses the text that they stand for."""
