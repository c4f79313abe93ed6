"""`stopwatch.py COMMAND…` writes the cost of a process and its children to `cost.json`.

Linux counts a parent's memory toward its child's peak, so this small process stands between the suite and each tool.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    began = time.perf_counter()
    status = subprocess.call(sys.argv[1:])
    wall, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    Path("cost.json").write_text(json.dumps([wall, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6]))
    sys.exit(status)
