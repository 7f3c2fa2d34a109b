"""The `gauss-uq` command: one module for each subcommand."""
