"""Makes `python -m davis_bringup` the `davis` command."""

import sys

from davis_bringup.cli import main

sys.exit(main())
