/* A place in the code, as a finding words it. */
#pragma once

#include "common/contract/frames.h"

/* "main at app.c:12", "main in app" or "app+0x11f3" */
void frame_put(struct text *text, const struct frame *frame);

/* "get_mem_granularity in libsycl.so.8, called from main at app.c:12" */
void frames_put_own_place(struct text *text, const struct frames *frames);

/* ", from serve.py:7"; nothing for NULL. */
void frame_put_script(struct text *text, const struct frame *script);

/* Only the short name of its function. Returns whether it has one. */
bool frame_put_function(struct text *text, const struct frame *frame);
