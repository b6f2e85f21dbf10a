/* on_load.so is a plugin that calls its host back while it is being loaded. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* The host exports this. Its thread holds the dynamic linker's lock until it returns. */
void while_loading(void);

#ifdef __cplusplus
}
#endif
