/* Errors in kernels, in the form of a compiler's. */
#include "frontend/sycl/sycl.h"

#include "debug/debug.h"
#include "support/errors.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI's name.
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

const char *sycl_demangle(const char *symbol)
{
    const char *name =
        strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    return name ? name : symbol;
}

static const char *describe(LLVMMetadataRef location)
{
    return CC_FORMAT("%s:%u:%u", debug_file_of(LLVMDILocationGetScope(location)),
                     LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location));
}

/* Innermost first. */
static cc_words list_positions(LLVMValueRef instruction)
{
    cc_words positions = {0};
    for (LLVMMetadataRef location = debug_location_near(instruction); location;
         location = LLVMDILocationGetInlinedAt(location))
        cc_words_add(&positions, describe(location));
    return positions;
}

void sycl_report(LLVMValueRef instruction, const char *message)
{
    static cc_words given;
    cc_words positions = list_positions(instruction);
    size_t own = 0;
    while (own + 1 < positions.count && debug_is_of_library(positions.words[own]))
        own++;
    const char *error = CC_FORMAT(
        "%s: error: %s\n", positions.count > 0 ? positions.words[own] : cc_source_name, message);
    if (given.count > 0 && cc_is_listed(error, given.words))
        return;
    cc_words_add(&given, error);
    fputs(error, stderr);
    if (own > 0)
        fprintf(stderr, "%s: note: in the library's code here\n", positions.words[0]);
    for (size_t i = own + 1; i < positions.count; i++)
        if (!debug_is_of_falx(positions.words[i]))
            fprintf(stderr, "%s: note: called from here\n", positions.words[i]);
}

void sycl_note(LLVMValueRef instruction, const char *message)
{
    cc_words positions = list_positions(instruction);
    if (positions.count > 0)
        fprintf(stderr, "%s: note: %s\n", positions.words[0], message);
}
