"""Prints whether dpnp, on the GPU that it finds, agrees with NumPy."""

import dpnp  # type: ignore[import-not-found]
import numpy

numbers = numpy.random.default_rng(1).random((96, 96))
on_gpu = dpnp.asarray(numbers, device="level_zero:gpu")
for name, expected, got in [
    ("sum", numbers.sum(), on_gpu.sum()),
    ("sort", numpy.sort(numbers, axis=None), dpnp.sort(on_gpu, axis=None)),
    ("matmul", numbers @ numbers, on_gpu @ on_gpu),
]:
    print(name, "right" if numpy.allclose(expected, dpnp.asnumpy(got)) else "WRONG")
