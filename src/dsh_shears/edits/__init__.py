"""The edit model: plans, the overlay, checkpoints, undo and the store."""
