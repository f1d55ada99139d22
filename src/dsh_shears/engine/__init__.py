"""One function per user operation, and the stdio server that the bridge talks to."""
