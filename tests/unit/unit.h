#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

int run_interval_tests(void);
int run_text_tests(void);
int run_pages_tests(void);
int run_settings_tests(void);
int run_grow_tests(void);
int run_json_tests(void);
