#include "unit.h"

int main(void)
{
    return run_interval_tests() + run_text_tests() + run_pages_tests() + run_settings_tests() +
               run_grow_tests() + run_json_tests() !=
           0;
}
