/* Linked to the loader. ROUTE=tables goes through its getters instead of its functions. */
#include "route.h"

void api_connect(void)
{
#define X(name, getter, table, member) api.name = name;
    TEST_FUNCTIONS(X)
#undef X
    if (!route_is("tables"))
        return;
    MUST(zeInit(0));
#define X(name, getter, table, member) FROM_TABLE(name, zeGet##getter##ProcAddrTable, table, member)
    TEST_FUNCTIONS(X)
#undef X
}

void api_disconnect(void)
{
    api = (struct api){0};
}
