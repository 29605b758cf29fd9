import sys

from ls_partial_al._cli.main import main

sys.exit(main())
