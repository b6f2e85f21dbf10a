/* The two things that C cannot say. One section for each architecture.
 *
 * dlsym takes the scope of RTLD_NEXT and RTLD_DEFAULT from its return address, so the hook must
 * leave by a jump. It asks dlsym_route(handle, name, caller), which returns a pair in registers:
 * where to jump or, if that is null, the answer.
 *
 * async_malloc_forward(a, b, c, d, function) calls function(a, b, c, d) in a frame whose
 * personality routine hears of an exception on its way out. A cleanup in C would do the same, but
 * would make libgcc_s a dependency of every process that we are preloaded into. */

#define BEGIN(name) .globl name; .type name, %function; .p2align 4; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name
#define PC_RELATIVE_32 0x1b

    .text
    .hidden async_malloc_forward

#if defined(__x86_64__) && !defined(__ILP32__)
#include <cet.h>

BEGIN(dlsym)
    _CET_ENDBR
    mov (%rsp), %rdx
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    call dlsym_route
    mov (%rsp), %rdi
    mov 8(%rsp), %rsi
    add $24, %rsp
    .cfi_adjust_cfa_offset -24
    test %rax, %rax
    jz 1f
    jmp *%rax
1:  mov %rdx, %rax
    ret
END(dlsym)

BEGIN(async_malloc_forward)
    .cfi_personality PC_RELATIVE_32, async_malloc_personality
    _CET_ENDBR
    sub $8, %rsp
    .cfi_adjust_cfa_offset 8
    call *%r8
    add $8, %rsp
    .cfi_adjust_cfa_offset -8
    ret
END(async_malloc_forward)

#elif defined(__aarch64__) && !defined(__ILP32__)

.macro enter_frame size
    hint 34 /* bti c */
    stp x29, x30, [sp, #-\size]!
    .cfi_def_cfa_offset \size
    .cfi_offset x29, -\size
    .cfi_offset x30, -\size + 8
    mov x29, sp
.endm

.macro leave_frame size
    ldp x29, x30, [sp], #\size
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
.endm

BEGIN(dlsym)
    enter_frame 32
    stp x0, x1, [sp, #16]
    mov x2, x30
    bl dlsym_route
    mov x16, x0
    mov x17, x1
    ldp x0, x1, [sp, #16]
    leave_frame 32
    cbz x16, 1f
    br x16
1:  mov x0, x17
    ret
END(dlsym)

BEGIN(async_malloc_forward)
    .cfi_personality PC_RELATIVE_32, async_malloc_personality
    enter_frame 16
    blr x4
    leave_frame 16
    ret
END(async_malloc_forward)

#else
#error "zealign supports 64-bit x86-64 and aarch64 only: shim/entry/arch.S needs a port"
#endif

    .section .note.GNU-stack, "", %progbits
