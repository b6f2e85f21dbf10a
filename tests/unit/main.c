#include "unit.h"

#include "common/base/text.h"

#include <stdlib.h>

static struct CMUnitTest tests[256];
static size_t count;

void unit_add(const char *name, CMUnitTestFunction function)
{
    if (count == COUNT_OF(tests))
        abort();
    tests[count++] = (struct CMUnitTest){.name = name, .test_func = function};
}

int main(void)
{
    return _cmocka_run_group_tests("unit", tests, count, NULL, NULL) != 0;
}
