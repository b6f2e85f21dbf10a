// claimed [CHECK...]: what SYCL's aspects promise of a B60, and no other test uses.
#include "checks.h"

#include <sycl/ext/oneapi/experimental/alloca.hpp>
#include <sycl/ext/oneapi/experimental/ballot_group.hpp>
#include <sycl/ext/oneapi/memory_export.hpp>

namespace ext = sycl::ext::oneapi::experimental;

struct Shape {
    SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(ext::indirectly_callable)
    virtual int corners() const
    {
        return 0;
    }
};

struct Square : Shape {
    SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(ext::indirectly_callable)
    int corners() const override
    {
        return 4;
    }
};

namespace
{

bool ballot_groups(sycl::queue &queue)
{
    int *values = zeros<int>(queue);
    queue.parallel_for(sycl::nd_range<1>(count, 32), [=](sycl::nd_item<1> item) {
        const size_t i = item.get_global_id(0);
        values[i] = sycl::reduce_over_group(ext::get_ballot_group(item.get_sub_group(), i % 4 == 0),
                                            1, sycl::plus<>());
    });
    queue.wait();
    return each_is(values, [](size_t i) { return i % 4 == 0 ? 8 : 24; });
}

constexpr sycl::specialization_id<int> length(1);

bool private_alloca(sycl::queue &queue)
{
    int *values = zeros<int>(queue);
    queue.submit([&](sycl::handler &handler) {
        handler.set_specialization_constant<length>(10);
        handler.single_task([=](sycl::kernel_handler constants) {
            auto own = ext::private_alloca<int, length, sycl::access::decorated::no>(constants);
            for (int i = 0; i < 10; i++)
                own[i] = i;
            *values = own[9 - *values];
        });
    });
    queue.wait();
    return *values == 9;
}

bool profiling_tag(sycl::queue &queue)
{
    const auto time_of = [](const sycl::event &tag) {
        return tag.get_profiling_info<sycl::info::event_profiling::command_end>();
    };
    const sycl::event before = ext::submit_profiling_tag(queue);
    queue.memset(zeros<int>(queue), 1, count);
    const sycl::event after = ext::submit_profiling_tag(queue);
    queue.wait();
    return time_of(before) < time_of(after);
}

bool exported_memory(sycl::queue &queue)
{
    constexpr auto kind = ext::external_mem_handle_type::opaque_fd;
    const size_t size = count * sizeof(int);
    int *values = zeros<int>(queue);
    auto *own = static_cast<int *>(ext::alloc_exportable_device_mem(0, size, kind, queue));
    const ext::external_mem_descriptor<ext::resource_fd> shared{
        {ext::export_device_mem_handle<kind>(own, queue)}, kind, size};
    const auto *imported = static_cast<int *>(ext::map_external_linear_memory(
        ext::import_external_memory(shared, queue), 0, size, queue));
    queue.fill(own, 4, count);
    queue.copy(imported, values, count).wait();
    return each_is(values, [](size_t) { return 4; });
}

class CountsCorners
{
    const Shape *shape;
    int *corners;

  public:
    CountsCorners(const Shape *given, int *result) : shape(given), corners(result)
    {
    }
    void operator()() const
    {
        *corners = shape->corners();
    }
    static auto get(ext::properties_tag)
    {
        return ext::properties{ext::assume_indirect_calls};
    }
};

bool virtual_functions(sycl::queue &queue)
{
    auto *square = sycl::malloc_device<Square>(1, queue);
    int *corners = zeros<int>(queue);
    queue.single_task([=] { new (square) Square; });
    queue.single_task(CountsCorners{square, corners}).wait();
    return *corners == 4;
}

bool matrices(sycl::queue &queue)
{
    int *values = zeros<int>(queue);
    // NOLINTBEGIN(clang-diagnostic-unknown-attributes): only a SYCL compiler knows it
    queue.parallel_for(
        sycl::nd_range<1>(16, 16), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(16)]] {
            using namespace ext::matrix;
            joint_matrix<sycl::sub_group, int, use::accumulator, 8, 16> tile;
            joint_matrix_fill(item.get_sub_group(), tile, 3);
            joint_matrix_store(item.get_sub_group(), tile,
                               sycl::address_space_cast<sycl::access::address_space::global_space,
                                                        sycl::access::decorated::no>(values),
                               16, layout::row_major);
        });
    // NOLINTEND(clang-diagnostic-unknown-attributes)
    queue.wait();
    return each_is(values, [](size_t i) { return i < 128 ? 3 : 0; });
}

constexpr Check checks[] = {
    {"ballot-groups", ballot_groups},         {"private-alloca", private_alloca},
    {"profiling-tag", profiling_tag},         {"exported-memory", exported_memory},
    {"virtual-functions", virtual_functions}, {"matrices", matrices}};

} // namespace

int main(int argc, char **argv)
{
    return run_checks(checks, argc, argv);
}
