#pragma once

#include <sycl/sycl.hpp>

#include <thread>

// A kernel waits here for the host, which can so act while that kernel is known to be running.
class Gate
{
    enum : int {
        closed,
        reached,
        opened
    };
    volatile int *state;

  public:
    explicit Gate(sycl::queue &queue) : state(sycl::malloc_shared<int>(1, queue))
    {
        *state = closed;
    }

    void pass() const
    {
        *state = reached;
        while (*state != opened) {
        }
    }

    void wait_for_kernel() const
    {
        while (*state != reached)
            std::this_thread::yield();
    }

    void open() const
    {
        wait_for_kernel();
        *state = opened;
    }
};
