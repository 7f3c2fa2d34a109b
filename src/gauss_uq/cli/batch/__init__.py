"""What `score` and `filter` share: run a file's rows, and show and store their results."""
