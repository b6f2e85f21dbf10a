<?xml version="1.0" encoding="UTF-8"?>
<testsuites time="0">
  <testsuite name="zealign" time="0" tests="4" failures="2" errors="0" skipped="0">
    <testcase classname="zealign" time="0" name="calls were seen">
      <system-out>findings: 1 error, 1 warning, 1 note; 12 calls in 2 processes; 10 ordinary allocations watched
Peak of card 0 (Simulated Arc Pro B60 (driver 26.27)): 24 GiB of 24 GiB
  24 GiB in rank 0, pid 3412 on node1: ./app
    24 GiB in 6 objects, growing  app+0x65c9
Peak of pinned host memory: 64 MiB
  64 MiB in rank 0, pid 3412 on node1: ./app
    64 MiB in 1 object  app+0x659f
Peak reserved: 5242880 bytes (5 MiB), in the largest process
Peak physical: 5242880 bytes (5 MiB), in the largest process
Held at the end: 0 B reserved, 0 B physical, 0 maps
Added by the fix: 0 B physical, 0 B reserved; 3 calls rewritten
Still needs the fix: /opt/job/app; 1 user (root); from 2026-12-29T21:59:46Z to 2026-12-29T21:59:46Z; a call was refused
Driver: 26.27 (build 39122)
Loader: 1.8.0
</system-out>
    </testcase>
    <testcase classname="zealign" time="0" name="leak">
      <system-out>memory is still held when the log ends
What:     32.125 GiB of ordinary allocations was never freed.
Why:      Pools do this on purpose, and so does a program that stopped on an error.
Held by:  32 GiB in 8 objects, growing  app+0x65c9
          128 MiB in 2 objects          app+0x659f
Command:  ./app
Seen 2 times, ranks 0-1.
</system-out>
    </testcase>
    <testcase classname="zealign" time="0" name="misaligned of zePhysicalMemCreate from gpu_create from gpu_cycle from play_main in app">
      <failure message="the GPU driver refused 5 MiB, in gpu_create in app">the GPU driver refused 5 MiB, in gpu_create in app
What:     Call 3: zePhysicalMemCreate refused 5242880 bytes (5 MiB) with
          ZE_RESULT_ERROR_UNSUPPORTED_SIZE, which SYCL reports as UR_RESULT_ERROR_INVALID_VALUE.
Why:      Call 1 asked for the page size of 1 byte and was told 64 KiB (called from app+0x573d).
          This size needs 2 MiB pages; 6291456 (6 MiB) would pass.
Now:      Run with ZEALIGN_FIX=fit: the driver then takes these sizes as they are, and no memory
          is added.
For good: Round the size and the address of each chunk of 2 MiB or more to 2 MiB. Smaller chunks
          can stay as they are.
Owner:    app
Command:  ./app
Seen once, rank 0.
Stack:
  gpu_create in app
  gpu_cycle in app
  app+0x5371
  play_main in app
Stack of the query:
  app+0x573d
  play_main in app
</failure>
    </testcase>
    <testcase classname="zealign" time="0" name="out-of-memory of zeMemAllocDevice from play_main in app">
      <failure message="card 0 (Simulated Arc Pro B60 (driver 26.27)) is 4 GiB short, in app+0x65c9">card 0 (Simulated Arc Pro B60 (driver 26.27)) is 4 GiB short, in app+0x65c9
What:     Call 5: zeMemAllocDevice of 4294967296 bytes (4 GiB) failed with
          ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY.
Why:      Device memory has run out. This process holds 24 GiB of 24 GiB.
Held by:  24 GiB in 6 objects, growing  app+0x65c9
Now:      If the growing site is a leak, free its objects. Free 4 GiB before this call.
Owner:    app
Command:  ./app
Seen once, rank 0.
Stack:
  app+0x65c9
  play_main in app
</failure>
    </testcase>
  </testsuite>
</testsuites>
