"""`python -m geobias`."""

from geobias.cli import main

main()
