#ifndef FX_JSON_H
#define FX_JSON_H

#include "base/data/buffer.h"

/* Appends a quoted string. Bytes that are not UTF-8 become the replacement character. */
void fx_json_string(fx_buffer *json, const char *text);

#endif
