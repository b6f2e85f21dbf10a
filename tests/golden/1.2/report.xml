<?xml version="1.0" encoding="UTF-8"?>
<testsuites time="0">
  <testsuite name="zealign" time="0" tests="6" failures="3" errors="0" skipped="0">
    <testcase classname="zealign" time="0" name="calls were seen">
      <system-out>findings: 1 error, 2 warnings, 2 notes; 18 calls in 2 processes; 3 ordinary allocations watched
Peak of card 0 (Intel(R) Arc(TM) Pro B60 Graphics): 24.006 GiB of 22.799 GiB
  24.006 GiB in rank 0, pid 13309 on node&lt;1&gt;: /opt/a&lt;b&gt; &amp; &quot;c&quot;,d:100% --say \x1b[2J
    24.006 GiB  a&lt;b&gt; &amp; &quot;c&quot;,d:100%
Peak of card 1 (Intel(R) Arc(TM) Pro B60 Graphics): 1 GiB of 22.799 GiB
  1 GiB in rank 0, pid 13309 on node&lt;1&gt;: /opt/a&lt;b&gt; &amp; &quot;c&quot;,d:100% --say \x1b[2J
    1 GiB  a&lt;b&gt; &amp; &quot;c&quot;,d:100%
Peak reserved: 191496192 bytes (182.625 MiB), in the largest process
Peak physical: 7340032 bytes (7 MiB), in the largest process
Held at the end: 16 MiB reserved, 9 MiB physical, 1 map
Added by the fix: 3 MiB physical, 1 MiB reserved; 7 calls rewritten
Still needs the fix: /opt/a&lt;b&gt; &amp; &quot;c&quot;,d:100%; 1 user (ann); 1 job (7); from 2026-12-29T10:36:51Z to 2026-12-29T10:36:51Z; at most 2 MiB added at once; fit for a&lt;b&gt; &amp; &quot;c&quot;,d:100% (called from a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x5a31)
Driver: 26.27 (build 39122)
Loader: 1.32.0
</system-out>
    </testcase>
    <testcase classname="zealign" time="0" name="free-while-mapped of zeVirtualMemFree in a&lt;b&gt; &amp; &quot;c&quot;,d:100%">
      <failure message="a reservation is freed with maps in it, in a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x422d">a reservation is freed with maps in it, in a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x422d
What:     Call 8: zeVirtualMemFree of 4194304 bytes (4 MiB) at 0x7fc644400000 ends a reservation
          that still holds the map of 2 MiB at 0x7fc644400000 (call 7).
Why:      The driver says yes, leaves the memory bound, and may hand the addresses out again.
For good: Unmap everything first.
Owner:    a&lt;b&gt; &amp; &quot;c&quot;,d:100%
Test:     dir/t,1:%.py::test[&lt;é&gt;]
Command:  /opt/a&lt;b&gt; &amp; &quot;c&quot;,d:100% --say \x1b[2J
Seen once, rank 1.
Stack:
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x422d
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x4603
</failure>
    </testcase>
    <testcase classname="zealign" time="0" name="leak">
      <system-out>memory is still held when the log ends
What:     16 MiB reserved, 9 MiB of physical memory, and 1 map(s).
Why:      Pools do this on purpose, and so does a program that stopped on an error.
Held by:  9 MiB in 2 objects  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x5a31
Command:  /opt/a&lt;b&gt; &amp; &quot;c&quot;,d:100% --say \x1b[2J
Seen 2 times, ranks 0-1.
</system-out>
    </testcase>
    <testcase classname="zealign" time="0" name="misaligned of zePhysicalMemCreate in a&lt;b&gt; &amp; &quot;c&quot;,d:100%">
      <failure message="the GPU driver refused 182.625 MiB, in a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x5a31">the GPU driver refused 182.625 MiB, in a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x5a31
What:     Call 3: zePhysicalMemCreate refused 191496192 bytes (182.625 MiB) with
          ZE_RESULT_ERROR_UNSUPPORTED_SIZE, which SYCL reports as UR_RESULT_ERROR_INVALID_VALUE.
Why:      Call 1 asked for the page size of 1 byte and was told 64 KiB (called from a&lt;b&gt; &amp;
          &quot;c&quot;,d:100%+0x447d). This size needs 2 MiB pages; 192937984 (184 MiB) would pass.
Now:      Run with ZEALIGN_FIX=fit: the driver then takes these sizes as they are, and no memory
          is added.
For good: Round the size and the address of each chunk of 2 MiB or more to 2 MiB. Smaller chunks
          can stay as they are.
Owner:    a&lt;b&gt; &amp; &quot;c&quot;,d:100%
Test:     dir/t,1:%.py::test[&lt;é&gt;]
Command:  /opt/a&lt;b&gt; &amp; &quot;c&quot;,d:100% --say \x1b[2J
Seen once, rank 1.
Stack:
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x5a31
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x5bdf
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x40b1
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x4603
Stack of the query:
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x447d
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x4603
</failure>
    </testcase>
    <testcase classname="zealign" time="0" name="one-byte-risk of zePhysicalMemCreate in a&lt;b&gt; &amp; &quot;c&quot;,d:100%">
      <system-out>sizes rest on a 1-byte query, and so far happen to be legal, in a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x5a31
What:     Call 6: zePhysicalMemCreate took 2097152 bytes (2 MiB), which needs 2 MiB pages and
          fits them. Nothing has failed.
Why:      Call 1 asked for the page size of 1 byte and was told 64 KiB (called from a&lt;b&gt; &amp;
          &quot;c&quot;,d:100%+0x447d). A large size that is rounded only to that answer can be refused.
For good: Round the size and the address of each chunk of 2 MiB or more to 2 MiB. Smaller chunks
          can stay as they are.
Owner:    a&lt;b&gt; &amp; &quot;c&quot;,d:100%
Test:     dir/t,1:%.py::test[&lt;é&gt;]
Command:  /opt/a&lt;b&gt; &amp; &quot;c&quot;,d:100% --say \x1b[2J
Seen once, rank 1.
Stack:
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x5a31
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x439b
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x4603
Stack of the query:
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x447d
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x4603
</system-out>
    </testcase>
    <testcase classname="zealign" time="0" name="out-of-memory of zeMemAllocDevice in a&lt;b&gt; &amp; &quot;c&quot;,d:100%">
      <failure message="card 0 (Intel(R) Arc(TM) Pro B60 Graphics) is overfull by 1.207 GiB, in a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x4ff1">card 0 (Intel(R) Arc(TM) Pro B60 Graphics) is overfull by 1.207 GiB, in a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x4ff1
What:     Call 10: zeMemAllocDevice of 4294967296 bytes (4 GiB) has passed, but more device
          memory is now held than there is. Some may be moved to the host, or a later call may
          fail, or lose the device.
Why:      This process holds 24.006 GiB of 22.799 GiB. The fix has added 2 MiB.
Held by:  24 GiB in 2 objects  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x4ff1
          7 MiB in 1 object    a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x5a31
Now:      Hold 1.207 GiB less at a time.
Owner:    a&lt;b&gt; &amp; &quot;c&quot;,d:100%
Command:  /opt/a&lt;b&gt; &amp; &quot;c&quot;,d:100% --say \x1b[2J
Seen once, rank 0.
Stack:
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x4ff1
  a&lt;b&gt; &amp; &quot;c&quot;,d:100%+0x4603
</failure>
    </testcase>
  </testsuite>
</testsuites>
