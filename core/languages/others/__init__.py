"""The languages that get an outline only."""
