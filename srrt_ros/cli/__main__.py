import sys

from srrt_ros.cli import main

sys.exit(main())
