"""The engine's side of the bridge: JSON-RPC, and what only the running host can tell or do."""
