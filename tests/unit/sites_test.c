/* The choice of a site, on stacks like those of real programs. */
#include "common/account/sites.h"
#include "unit.h"

#include <stdio.h>

/* Each path is "MIB OBJECTS MODULE:FUNCTION...", and the answer "FUNCTION=MIB...". */
static const char *sites_of(const char *const *lines)
{
    static char words[8][512];
    static char answer[512];
    static struct frame items[8][12];
    struct frames stacks[8] = {0};
    struct held_path paths[8] = {0};
    for (size_t i = 0; lines[i]; i++) {
        char *rest = words[i];
        (void)snprintf(rest, sizeof words[i], "%s", lines[i]);
        stacks[i].items = items[i];
        paths[i].frames = &stacks[i];
        paths[i].held.bytes = strtoul(strsep(&rest, " "), NULL, 10) * MIB;
        paths[i].held.count = strtoul(strsep(&rest, " "), NULL, 10);
        while (rest) {
            const char *module = strsep(&rest, ":");
            items[i][stacks[i].count++] = (struct frame){module, "", 1, strsep(&rest, " "), "", 0};
        }
    }
    struct site_choice choice;
    struct site sites[4] = {0};
    struct text text = text_over(answer, sizeof answer);
    sites_choose(&choice, paths, COUNT_OF(paths), NULL);
    sites_largest(&choice, sites, COUNT_OF(sites));
    for (const struct site *site = sites; site < sites + 4 && site->held.bytes; site++)
        text_printf(&text, "%s%s%s%s=%" PRIu64, text.length ? " " : "",
                    site->is_allocator ? "<" : "", site->is_under_python ? "python/" : "",
                    site->stack.items->function, site->held.bytes / MIB);
    return answer;
}

#define SITES(expected, ...)                                                                       \
    assert_string_equal(sites_of((const char *[]){__VA_ARGS__, NULL}), expected)

TEST(an_allocator_that_all_memory_goes_through_is_passed)
{
    SITES("load=8 step=4", "8 8 app:get app:pool app:load app:main",
          "4 4 app:get app:pool app:step app:main");
    SITES("load=8 step=4 <get=1", "8 8 app:get app:load", "4 4 app:get app:step", "1 1 app:get");
}

TEST(beside_other_sites_an_allocator_is_known_by_its_name_or_its_sizes)
{
    SITES("load=8 step=4 table=1", "8 8 app:my_alloc app:load", "4 4 app:my_alloc app:step",
          "1 1 app:table app:main");
    SITES("load=8 step=4 table=1", "8 1 app:get app:load", "4 4 app:get app:step",
          "1 1 app:table app:main");
}

TEST(a_site_with_many_callers_is_one)
{
    SITES("tensor=12 table=1", "4 4 app:tensor app:a", "4 4 app:tensor app:b",
          "4 4 app:tensor app:c", "1 1 app:table app:main");
    SITES("tensor=12 table=1", "8 1 app:get app:tensor app:a", "4 4 app:get app:tensor app:b",
          "1 1 app:get app:table app:main");
}

TEST(a_librarys_allocators_are_passed_even_alone_and_stripped)
{
    SITES("load_tensors=95", "95 1 libbackend.so: libbase.so: libbase.so:alloc_tensors "
                             "libmodel.so:load_tensors app:main");
    SITES("allocate_cache=64", "64 1 app:allocate_cache app:main");
    SITES("fill(Allocator&)=64", "64 1 libmodel.so:fill(Allocator&) app:main");
}

TEST(neither_libc_nor_python_is_a_site)
{
    SITES("worker=3", "2 1 app:worker libc.so.6:start_thread",
          "1 1 app:worker libc.so.6:start_main");
    SITES("python/new_device=2 python/new_shared=1",
          "2 1 libdp.so:dp_malloc m.so:new_device libpython3.11.so:type_call",
          "1 1 libdp.so:dp_malloc m.so:new_shared libpython3.11.so:call");
    SITES("python/=3", "2 1 libdp.so:dp_malloc m.so: libpython3.11.so:type_call",
          "1 1 m.so: libpython3.11.so:call");
}

TEST(the_users_line_of_python_lies_past_generated_code)
{
    struct frame items[] = {{SCRIPT_MODULE, .file = "/venv/lib/python3.12/site-packages/cache.py"},
                            {SCRIPT_MODULE, .file = "<string>"},
                            {SCRIPT_MODULE, .file = "/home/me/lib/python3_tools.py"}};
    assert_ptr_equal(frames_user_line(&(struct frames){3, items}), &items[2]);
    assert_ptr_equal(frames_user_line(&(struct frames){2, items}), &items[1]);
    assert_ptr_equal(frames_user_line(&(struct frames){1, items}), &items[0]);
}
