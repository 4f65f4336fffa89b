#include "embed.h"

#include "support/memory.h"

#include <string.h>

enum {
    BYTES_IN_A_LINE = 24
};

bool cc_is_identifier(const char *name)
{
    static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return *name > '9' && name[strspn(name, letters)] == '\0';
}

fx_buffer cc_embed(const char *name, const fx_buffer *bundle)
{
    fx_buffer text = {0};
    fx_buffer_format(&text,
                     "/* Made by falx-cc. Load it with falx_program_load(context, device, %s, "
                     "sizeof %s, &program). */\n"
                     "#ifndef FALX_KERNELS_%s\n#define FALX_KERNELS_%s\n"
                     "static const unsigned char %s[] = {",
                     name, name, name, name, name);
    for (size_t i = 0; i < bundle->size; i++)
        fx_buffer_format(&text, i % BYTES_IN_A_LINE ? "%d," : "\n%d,",
                         (unsigned char)bundle->data[i]);
    fx_buffer_format(&text, "\n};\n#endif\n");
    cc_allocated(text.failed ? NULL : text.data);
    return text;
}
