"""The entry point of `python -m wanview.cli`."""

import sys

from . import main

sys.exit(main())
