/* SYCL's four async_malloc functions, wrapped to learn the size of the allocation under way. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <unwind.h>

#define ASYNC_MALLOC_PARAMETERS uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d

void *async_malloc_call(ASYNC_MALLOC_PARAMETERS, const void *real, size_t size);

/* In arch.S, and called from its unwind table. */
void *async_malloc_forward(ASYNC_MALLOC_PARAMETERS, const void *real);
_Unwind_Reason_Code async_malloc_personality(int version, _Unwind_Action actions,
                                             _Unwind_Exception_Class exception_class,
                                             struct _Unwind_Exception *exception,
                                             struct _Unwind_Context *context);
