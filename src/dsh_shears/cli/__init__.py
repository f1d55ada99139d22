"""The `shears` command: arguments and rendering only."""
