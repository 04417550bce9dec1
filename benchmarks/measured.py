"""Run a command, and print its seconds, processor seconds and peak megabytes. Its output goes to stderr.

A process starts with its parent's memory as its peak, so the parent must be one as small as this.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
    seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)
    sys.exit(status)
