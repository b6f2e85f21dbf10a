-- hot_loop.lua LIBRARY: allocates in a loop that LuaJIT compiles. LIBRARY holds tests/programs/gpu.c.
local ffi = require("ffi")
ffi.cdef([[
    struct { void *driver, *device, *context; } gpu;
    void gpu_open(uint32_t driver_index);
    int zeMemAllocDevice(void *context, const void *description, size_t size, size_t alignment,
                         void *device, void **address);
    int zeMemFree(void *context, void *address);
]])
local level_zero = ffi.load(arg[1])
local COUNT, SIZE = 1000, 256 * 1024

local traces = 0
jit.attach(function(event) traces = traces + (event == "stop" and 1 or 0) end, "trace")

level_zero.gpu_open(0)
local context, device = level_zero.gpu.context, level_zero.gpu.device
local description, addresses = ffi.new("uint64_t[4]"), ffi.new("void *[?]", COUNT)
local failures = 0
for i = 0, COUNT - 1 do
    failures = failures + level_zero.zeMemAllocDevice(context, description, SIZE, 0, device, addresses + i)
end
for i = 0, COUNT - 1 do
    failures = failures + level_zero.zeMemFree(context, addresses[i])
end
print(failures == 0 and "allocated" or "failed", traces > 0 and "compiled" or "interpreted")
