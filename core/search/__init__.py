"""Search terms and ranking."""
