#include "steps/modules.h"

#include "steps/sections.h"
#include "support/errors.h"
#include "support/memory.h"
#include "system/files.h"
#include "system/lists.h"

#include "base/data/sha256.h"
#include "image/bundle/bundle.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* As runtime/program/this_file.hpp names it. */
#define SECTION "falx_modules"
/* In the place of targets. */
#define FINISHED "module"

typedef struct span {
    const char *at;
    size_t size;
} span;

fx_buffer cxx_pack_module(const cxx_module *module)
{
    fx_image image = {.kind = FX_IMAGE_MODULE,
                      .target = module->targets ? module->targets : FINISHED,
                      .code = module->bitcode,
                      .code_size = module->size};
    fx_buffer bytes = {0};
    cc_require(fx_bundle_write(&(fx_bundle){&image, 1}, &bytes), CC_EXIT_FAILED);
    return bytes;
}

static span map(const char *path)
{
    int file = cxx_is_regular(path) ? open(path, O_RDONLY) : -1;
    if (file < 0)
        return (span){0};
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return bytes == MAP_FAILED ? (span){0} : (span){bytes, size};
}

static span find_section(span file)
{
    const Elf64_Shdr *section = file.at ? cxx_find_section(file.at, file.size, SECTION) : NULL;
    if (!section || ((const Elf64_Ehdr *)file.at)->e_type == ET_REL)
        return (span){0};
    return (span){file.at + section->sh_offset, section->sh_size};
}

void cxx_read_modules(const char *path, cxx_modules *modules)
{
    span section = find_section(map(path));
    for (size_t at = 0, size; at < section.size; at += size) {
        size = 1;
        if (section.at[at] == '\0')
            continue;
        size = fx_bundle_stated_size(section.at + at, section.size - at);
        fx_bundle bundle;
        if (fx_bundle_read(&cc_arena, section.at + at, size, &bundle) != FALX_OK)
            cc_die(CC_EXIT_FAILED, "the device code in '%s' cannot be linked: %s", path,
                   falx_last_error());
        for (const fx_image *one = bundle.images; one < bundle.images + bundle.image_count; one++) {
            modules->at =
                cc_allocated(reallocarray(modules->at, modules->count + 1, sizeof *modules->at));
            modules->at[modules->count++] = (cxx_module){
                one->code, one->code_size, cxx_equal(one->target, FINISHED) ? NULL : one->target};
        }
    }
}

const char *cxx_linked_symbol(const cxx_module *module)
{
    fx_buffer packed = cxx_pack_module(module);
    const char *symbol = CC_FORMAT("falx_linked_%.32s", fx_sha256(packed.data, packed.size).hex);
    fx_buffer_free(&packed);
    return symbol;
}
