<?xml version="1.0" encoding="UTF-8"?>
<testsuites time="0">
  <testsuite name="zealign" time="0" tests="6" failures="2" errors="0" skipped="1">
    <testcase classname="zealign" time="0" name="calls were seen">
      <system-out>findings in an incomplete log: 1 error, 1 warning, 2 notes; 17 calls in 3 processes; 6 ordinary allocations watched; the simulator skipped 1 kernel
Peak of card 0 (Simulated Arc Pro B60 (driver 26.27)): 192 MiB of 243.199 MiB
  192 MiB in pid 22460 on node1: python3 train.py
    192 MiB in 6 objects, growing  libmodel.so, from train.py:6
Not counted: 3 processes that logged findings only
Driver: 26.27 (build 39122)
Loader: 1.8.0
</system-out>
    </testcase>
    <testcase classname="zealign" time="0" name="the logs are complete">
      <skipped message="Skipped kernel: Tiles (it is native code for a GPU, and only SPIR-V can run)">Skipped kernel: Tiles (it is native code for a GPU, and only SPIR-V can run)
Incomplete: a fault in a skipped or doubtful kernel goes unseen. To accept that for a kernel, give --suppress a file with the line kernel:NAME
</skipped>
    </testcase>
    <testcase classname="zealign" time="0" name="leak">
      <system-out>memory is still held when the log ends
What:     192 MiB of ordinary allocations was never freed.
Why:      Pools do this on purpose, and so does a program that stopped on an error.
Held by:  192 MiB in 6 objects, growing  libmodel.so, from train.py:6
Command:  python3 train.py
Seen once.
</system-out>
    </testcase>
    <testcase classname="zealign" time="0" name="misaligned of zePhysicalMemCreate from gpu_create from gpu_cycle from play_step in app">
      <failure message="the GPU driver refused 5 MiB, in gpu_create in app">the GPU driver refused 5 MiB, in gpu_create in app
What:     Call 9: zePhysicalMemCreate refused 5242880 bytes (5 MiB) with
          ZE_RESULT_ERROR_UNSUPPORTED_SIZE, which SYCL reports as UR_RESULT_ERROR_INVALID_VALUE.
Why:      Call 1 asked for the page size of 1 byte and was told 64 KiB (called from app+0x8e19).
          This size needs 2 MiB pages; 6291456 (6 MiB) would pass.
Now:      Run with ZEALIGN_FIX=fit: the driver then takes these sizes as they are, and no memory
          is added.
For good: Round the size and the address of each chunk of 2 MiB or more to 2 MiB. Smaller chunks
          can stay as they are.
Owner:    app
Command:  ./app
Seen once.
Stack:
  gpu_create in app
  gpu_cycle in app
  app+0x50c1
  play_step in app
  play_main in app
Stack of the query:
  app+0x8e19
  play_step in app
  play_main in app
</failure>
    </testcase>
    <testcase classname="zealign" time="0" name="one-byte-risk of zePhysicalMemCreate from gpu_create from gpu_cycle from play_step in app">
      <system-out>sizes rest on a 1-byte query, and so far happen to be legal, in gpu_create in app
What:     Call 3: zePhysicalMemCreate took 2097152 bytes (2 MiB), which needs 2 MiB pages and
          fits them. Nothing has failed.
Why:      Call 1 asked for the page size of 1 byte and was told 64 KiB (called from app+0x8e19).
          A large size that is rounded only to that answer can be refused.
For good: Round the size and the address of each chunk of 2 MiB or more to 2 MiB. Smaller chunks
          can stay as they are.
Owner:    app
Command:  ./app
Seen once.
Stack:
  gpu_create in app
  gpu_cycle in app
  app+0x50c1
  play_step in app
  play_main in app
Stack of the query:
  app+0x8e19
  play_step in app
  play_main in app
</system-out>
    </testcase>
    <testcase classname="zealign" time="0" name="out-of-memory of zeMemAllocDevice from play_step from play_main in libmodel.so">
      <failure message="card 0 (Simulated Arc Pro B60 (driver 26.27)) is 76.801 MiB short, in libmodel.so, from train.py:6">card 0 (Simulated Arc Pro B60 (driver 26.27)) is 76.801 MiB short, in libmodel.so, from train.py:6
What:     Call 1: zeMemAllocDevice of 134217728 bytes (128 MiB) failed with
          ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY.
Why:      Device memory has run out. This process holds 192 MiB of 243.199 MiB.
Held by:  192 MiB in 6 objects, growing  libmodel.so, from train.py:6
Now:      If the growing site is a leak, free its objects. Free 76.801 MiB before this call, or
          ask for that much less.
Owner:    libmodel.so
Command:  python3 train.py
Seen once.
Stack:
  libmodel.so+0x6189
  play_step in libmodel.so
  play_main in libmodel.so
  libffi.so.8+0x6f7a
  libffi.so.8+0x640e
  ffi_call in libffi.so.8
  _ctypes.cpython-311-x86_64-linux-gnu.so+0xa42b
  _ctypes.cpython-311-x86_64-linux-gnu.so+0x967d
  _PyObject_MakeTpCall in python3.11
  _PyEval_EvalFrameDefault in python3.11
  PyEval_EvalCode in python3.11
  python3.11+0x647d97
  python3.11+0x6456ef
  python3.11+0x651770
  _PyRun_SimpleFileObject in python3.11
  _PyRun_AnyFileObject in python3.11
  Py_RunMain in python3.11
  Py_BytesMain in python3.11
  &lt;module&gt; at /opt/job/train.py:6
</failure>
    </testcase>
  </testsuite>
</testsuites>
