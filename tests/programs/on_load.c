#include "on_load.h"

__attribute__((constructor)) static void call_back(void)
{
    while_loading();
}
