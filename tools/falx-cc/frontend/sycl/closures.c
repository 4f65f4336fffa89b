/* Holds the device's kernels to the host's, in a file where __SYCL_DEVICE_ONLY__ may part them. */
#include "frontend/sycl/link.h"

#include "frontend/sycl/layouts.h"
#include "frontend/sycl/sycl.h"
#include "support/errors.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HOST_VARIABLE "_ZN4sycl6detail15embedded_kernelI"

typedef struct kernel {
    LLVMValueRef value;
    const char *symbol, *stem;
    sycl_layout layout;
    const char *host_symbol; /* of a device's kernel, once it is matched */
} kernel;

typedef struct kernels {
    kernel *at;
    size_t count;
} kernels;

/* A symbol numbers the lambdas of a function, as in UlvE_ and UlvE0_. So one that only one pass
 * has shifts the others, and the numbers must not count. */
static const char *without_numbers(const char *symbol)
{
    char *stem = CC_FORMAT("%s", symbol), *out = stem;
    for (const char *at = symbol; *at; at++) {
        *out++ = *at;
        size_t digits = *at == 'E' ? strspn(at + 1, "0123456789") : 0;
        at += at[1 + digits] == '_' ? digits : 0;
    }
    *out = '\0';
    return stem;
}

static kernels list_device_kernels(LLVMModuleRef module)
{
    ir_values functions = sycl_list_kernels(module);
    kernels list = {CC_NEW(functions.count, kernel), functions.count};
    for (size_t i = 0; i < list.count; i++) {
        const char *symbol = CC_FORMAT("%s", ir_name(functions.at[i]));
        list.at[i] = (kernel){functions.at[i], symbol, without_numbers(symbol),
                              sycl_layout_on_device(functions.at[i])};
    }
    return list;
}

static kernels list_host_kernels(LLVMModuleRef module)
{
    ir_values variables = {0};
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        if (strncmp(ir_name(at), HOST_VARIABLE, strlen(HOST_VARIABLE)) == 0 &&
            !LLVMIsDeclaration(at))
            ir_values_add(&variables, at);
    kernels list = {CC_NEW(variables.count, kernel), variables.count};
    for (size_t i = 0; i < list.count; i++) {
        size_t length;
        LLVMValueRef name = LLVMGetAggregateElement(LLVMGetInitializer(variables.at[i]), 1);
        const char *symbol = LLVMGetAsString(LLVMGetInitializer(name), &length);
        list.at[i] = (kernel){variables.at[i], symbol, without_numbers(symbol),
                              sycl_layout_on_host(variables.at[i])};
    }
    return list;
}

static bool may_be_same(const kernel *a, const kernel *b)
{
    return strcmp(a->stem, b->stem) == 0 &&
           (!a->layout.is_lambda || strcmp(a->layout.position, b->layout.position) == 0);
}

/* Each list ends in the size, so one is never the start of another. */
static size_t count_equal_lines(const kernel *a, const kernel *b)
{
    size_t count = 0;
    while (count < a->layout.lines.count &&
           strcmp(a->layout.lines.words[count], b->layout.lines.words[count]) == 0)
        count++;
    return count;
}

static bool are_alike(const kernel *a, const kernel *b)
{
    return may_be_same(a, b) && count_equal_lines(a, b) == a->layout.lines.count;
}

static kernel *find_alike(kernels list, const kernel *model, const char *symbol, size_t *count)
{
    kernel *found = NULL;
    *count = 0;
    for (kernel *one = list.at; one < list.at + list.count; one++)
        if (are_alike(model, one) && (!symbol || strcmp(one->symbol, symbol) == 0)) {
            found = one;
            ++*count;
        }
    return found;
}

static void explain_mismatch(const kernel *wanted, kernels device)
{
    const kernel *nearest = NULL;
    for (const kernel *one = device.at; one < device.at + device.count; one++)
        if (may_be_same(wanted, one) &&
            (!nearest || count_equal_lines(wanted, one) > count_equal_lines(wanted, nearest)))
            nearest = one;
    const char *position = wanted->layout.position;
    if (!nearest) {
        fprintf(stderr,
                "%s: error: only the host has this kernel, so the device would have no code for "
                "it; launch it whether or not __SYCL_DEVICE_ONLY__ is defined\n",
                position);
        return;
    }
    size_t line = count_equal_lines(wanted, nearest);
    fprintf(stderr,
            "%s: error: this kernel's closure differs between host and device; list its captures, "
            "and keep __SYCL_DEVICE_ONLY__ out of them and of their types\n"
            "%s: note: the host has %s\n%s: note: where the device has %s\n",
            position, position, wanted->layout.lines.words[line], position,
            nearest->layout.lines.words[line]);
}

static bool match(const kernel *wanted, kernels host, kernels device)
{
    size_t on_host, on_device, unused;
    find_alike(host, wanted, NULL, &on_host);
    kernel *found = find_alike(device, wanted, NULL, &on_device);
    if (!found) {
        explain_mismatch(wanted, device);
        return false;
    }
    /* Only their numbers tell these apart. A shift would leave one of them without its twin. */
    if (on_host > 1 || on_device > 1)
        found = on_host == on_device ? find_alike(device, wanted, wanted->symbol, &unused) : NULL;
    if (found)
        found->host_symbol = wanted->symbol;
    else
        fprintf(stderr,
                "%s: error: several kernels come from this line, and __SYCL_DEVICE_ONLY__ changes "
                "which is which; move the lambdas under that macro to a function of their own\n",
                wanted->layout.position);
    return found;
}

void sycl_match_host(LLVMModuleRef device_module, LLVMModuleRef host_module)
{
    kernels device = list_device_kernels(device_module), host = list_host_kernels(host_module);
    bool do_agree = true;
    for (size_t i = 0; i < host.count; i++)
        do_agree &= match(&host.at[i], host, device);
    if (!do_agree)
        _exit(CC_EXIT_BAD_INPUT);

    for (size_t i = 0; i < device.count; i++)
        ir_rename(device.at[i].value, "");
    for (size_t i = 0; i < device.count; i++) {
        if (device.at[i].host_symbol)
            ir_rename(device.at[i].value, device.at[i].host_symbol);
        else
            LLVMDeleteFunction(device.at[i].value);
    }
    ir_run_passes(device_module, NULL, "globaldce");
}
