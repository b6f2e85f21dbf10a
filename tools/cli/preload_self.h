/* Puts the library into the tool's own process. Opening it would not do: only a preloaded library
 * hears the driver's getenv, on which the fit fix rests. */
#pragma once

/* Returns if the library is preloaded. Otherwise this program starts again with it, or gives up. */
void preload_self(void);
