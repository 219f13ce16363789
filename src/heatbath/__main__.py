import sys

from heatbath.cli import main

sys.exit(main())
