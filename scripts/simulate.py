#!/usr/bin/env python3
"""Run the loop against gold corpora. Takes the options of `ls-partial-al simulate`."""

import sys

from ls_partial_al._cli.main import main

if __name__ == "__main__":
    sys.exit(main(["simulate", *sys.argv[1:]]))
