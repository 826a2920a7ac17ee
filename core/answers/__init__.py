"""Questions about the map: which symbol is meant, who uses it, and what a change would break."""
