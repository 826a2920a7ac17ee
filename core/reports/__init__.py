"""Answers as text and as JSON, written once for every door."""
