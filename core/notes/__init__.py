"""Note files, their anchors and their state."""
