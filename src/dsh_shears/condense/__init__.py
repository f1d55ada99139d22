"""Digests, summary transcripts, notes and loss reports. Pure."""
