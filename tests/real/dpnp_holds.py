"""dpnp_holds.py STEPS [GIB]: keeps 5 MiB from each step, after a peak of that size."""

import sys

import dpnp  # type: ignore[import-not-found]


def load_weights() -> object:
    return dpnp.empty(300 << 20, dtype="int8")


weights = load_weights()
for gibibytes in sys.argv[2:]:
    dpnp.empty(int(gibibytes) << 30, dtype="int8")
history = []
for _ in range(int(sys.argv[1])):
    scratch = dpnp.empty(64 << 20, dtype="int8")
    history.append(dpnp.empty(5 << 20, dtype="int8"))
