"""Run the command line as `python -m citepack`."""

from citepack.cli import main

main()
