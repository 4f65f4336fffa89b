#include "text/mentions.h"

#include "support/memory.h"
#include "system/installation.h"
#include "system/lists.h"

// clang-format off
/* The commonest names of each, and the file of libstdc++ that defines them. */
static const struct {
    const char *header, *file, *names[8];
} headers[] = {
    {"bitset", "bitset", {"bitset"}},
    {"fstream", "fstream", {"fstream"}},
    {"functional", "functional", {"std::bind", "std::invoke", "placeholders", "mem_fn"}},
    {"iomanip", "iomanip", {"setw", "setprecision", "setfill", "setbase", "setiosflags"}},
    {"iostream", "iostream", {"cout", "cerr", "std::cin", "std::clog", "ostream", "istream"}},
    {"iterator", "stream_iterator.h", {"stream_iterator"}},
    {"memory", "shared_ptr.h", {"shared_ptr", "make_shared", "weak_ptr"}},
    {"memory", "unique_ptr.h", {"unique_ptr", "make_unique"}},
    {"mutex", "mutex", {"std::mutex", "std::lock_guard", "unique_lock", "scoped_lock"}},
    {"optional", "optional", {"std::optional", "nullopt"}},
    {"sstream", "sstream", {"stringstream"}},
    {"tuple", "tuple", {"std::tuple", "make_tuple", "std::tie"}},
    {"unordered_map", "unordered_map", {"unordered_map"}},
    {"variant", "variant", {"std::variant"}}};
// clang-format on

/* A marker is as in: # 12 "a.hpp" 2 3, where the 3 is for a system header. */
static bool starts_own_lines(const char *marker, const char *falx)
{
    size_t length = strcspn(marker, "\n");
    const char *flags = memrchr(marker, '"', length);
    return !flags || (!memchr(flags, '3', length - (size_t)(flags - marker)) &&
                      !memmem(marker, length, falx, strlen(falx)));
}

/* Those that are neither the system's nor falx's. */
static fx_buffer own_lines(const fx_buffer *text)
{
    const char *falx = CC_FORMAT("\"%s/falx/", cxx_include_folder());
    fx_buffer own = {0};
    for (const char *at = fx_buffer_text(text), *next; *at; at = next) {
        next = strstr(at, "\n# ");
        next = next ? next + 1 : strchr(at, '\0');
        if (starts_own_lines(at, falx))
            fx_buffer_append(&own, at, (size_t)(next - at));
    }
    return own;
}

cc_words cxx_guess_lacked_headers(const fx_buffer *text)
{
    fx_buffer own = own_lines(text);
    cc_words lacked = {0};
    for (size_t i = 0; i < FX_COUNT(headers); i++) {
        const char *const *name = headers[i].names;
        while (*name && !strstr(fx_buffer_text(&own), *name))
            name++;
        if (*name && !strstr(text->data, CC_FORMAT("/%s\" 1", headers[i].file)))
            cxx_add_once(&lacked, headers[i].header);
    }
    fx_buffer_free(&own);
    return lacked;
}

bool cxx_seems_to_share_symbols(const fx_buffer *text)
{
    fx_buffer own = own_lines(text);
    bool shares =
        strstr(text->data, "\"falx.external\"") || strstr(fx_buffer_text(&own), "device_global");
    fx_buffer_free(&own);
    return shares;
}
