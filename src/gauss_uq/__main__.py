"""`python -m gauss_uq` is the `gauss-uq` command."""

from gauss_uq.cli.main import main

if __name__ == "__main__":
    main()
