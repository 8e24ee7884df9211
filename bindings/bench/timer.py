"""The timer for Python: see src/main.rs."""

import sys
from pathlib import Path
from time import perf_counter

import tephrite

name, text = sys.argv[1], Path(sys.argv[1]).read_text()
best, end = float("inf"), perf_counter() + float(sys.argv[2])
while (start := perf_counter()) < end:
    tephrite.compile(text, name=name)
    best = min(best, perf_counter() - start)
print(best * 1e6)
