/* Reads MessagePack, in which AMD's code objects describe their kernels. */
#ifndef FX_MSGPACK_H
#define FX_MSGPACK_H

#include "image/native/lexer.h"

/* Once `failed` is set, a reader gives zeros and empty text. */
typedef struct fx_msgpack {
    const uint8_t *at, *end;
    bool failed;
} fx_msgpack;

/* Each fails on a value of another type. The first two give the number of entries that follow. */
size_t fx_msgpack_map(fx_msgpack *in);
size_t fx_msgpack_array(fx_msgpack *in);
uint64_t fx_msgpack_number(fx_msgpack *in);
fx_token fx_msgpack_text(fx_msgpack *in);
/* Passes over one value, with all that it holds. */
void fx_msgpack_skip(fx_msgpack *in);

#endif
