import sys

from mskai.cli.main import main

sys.exit(main())
