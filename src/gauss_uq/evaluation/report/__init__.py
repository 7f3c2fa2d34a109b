"""Show an evaluation: as tables in a terminal, and as one HTML page."""
