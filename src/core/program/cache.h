/* The disk cache of falx-cc's bundles. Whatever goes wrong in it costs only time: these functions
 * report nothing, though they may set the last error. */
#ifndef FX_CACHE_H
#define FX_CACHE_H

#include "base/data/arena.h"
#include "base/data/buffer.h"
#include "base/data/sha256.h"

/* `built` is what falx-cc wrote: a bundle, and then the list of its inputs. `log` has its messages.
 * False if there is no sound entry whose inputs are unchanged. */
bool fx_cache_load(const fx_digest *key, fx_buffer *built, fx_buffer *log);
void fx_cache_store(const fx_digest *key, const fx_buffer *built, const fx_buffer *log);
/* Writes code into a new file that outlasts the process, as entries do. Gives its path, or NULL. */
const char *fx_cache_keep_code(fx_arena *arena, const void *code, size_t size);

#endif
