/* Opens and closes the thread's async_malloc scope, also when an exception passes. */
#include "entry/async_malloc.h"
#include "live/thread.h"

void *async_malloc_call(ASYNC_MALLOC_PARAMETERS, const void *real, size_t size)
{
    const struct async_malloc_scope outer = async_malloc_scope;
    async_malloc_scope = (struct async_malloc_scope){.active = true, .size = size};
    void *memory = async_malloc_forward(a, b, c, d, real);
    async_malloc_scope = outer;
    return memory;
}

/* Catches nothing. An exception skips the line above that ends the scope, so it is ended here. */
_Unwind_Reason_Code async_malloc_personality(int version, _Unwind_Action actions,
                                             _Unwind_Exception_Class exception_class,
                                             struct _Unwind_Exception *exception,
                                             struct _Unwind_Context *context)
{
    (void)version, (void)exception_class, (void)exception, (void)context;
    if (actions & _UA_CLEANUP_PHASE)
        async_malloc_scope.active = false;
    return _URC_CONTINUE_UNWIND;
}
