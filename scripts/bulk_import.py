#!/usr/bin/env python3
"""Add files to a campaign: bulk_import.py DIR FILE... [--as pool|answers|dev]"""

import sys

from ls_partial_al._cli.main import main

if __name__ == "__main__":
    sys.exit(main(["import", *sys.argv[1:]]))
