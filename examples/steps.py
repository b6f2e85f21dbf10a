"""steps.py COUNT: a loop that keeps 20 MiB from each step."""

import sys

import dpnp  # type: ignore[import-not-found]

MIB = 1 << 20

weights = dpnp.empty(300 * MIB, dtype="int8")
history = []
for _ in range(int(sys.argv[1])):
    scratch = dpnp.empty(64 * MIB, dtype="int8")
    history.append(dpnp.empty(20 * MIB, dtype="int8"))
