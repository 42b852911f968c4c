"""`python -m holdbook`, which is the `holdbook` command."""

import sys

from holdbook._cli import main

sys.exit(main())
