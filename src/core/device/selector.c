#include "core/device/selector.h"

#include "base/data/guess.h"

#include "core/device/device.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    NO_MATCH = -3
};

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text;
}

/* Environment files and job scripts often leave the quotes in the value. */
static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || !strchr("\"'", *text) || text[length - 1] != *text)
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

static int parse_backend(const char *word)
{
    static const char prefix[] = "ext_oneapi_";
    if (strcmp(word, "*") == 0)
        return FX_SELECT_ANY;
    if (strncasecmp(word, prefix, strlen(prefix)) == 0)
        word += strlen(prefix);
    for (int backend = 0; backend < FX_BACKEND_COUNT; backend++)
        if (strcasecmp(word, falx_backend_name((falx_backend)backend)) == 0)
            return backend;
    return NO_MATCH;
}

static int parse_type(const char *word)
{
    static const char *const names[] = {
        [FALX_DEVICE_CPU] = "cpu", [FALX_DEVICE_GPU] = "gpu", [FALX_DEVICE_ACCELERATOR] = "fpga"};
    for (size_t type = 0; type < FX_COUNT(names); type++)
        if (strcasecmp(word, names[type]) == 0)
            return (int)type;
    return NO_MATCH;
}

static int64_t parse_number(const char *word, size_t length)
{
    if (length == 1 && *word == '*')
        return FX_SELECT_ANY;
    if (length == 0 || strspn(word, "0123456789") != length)
        return NO_MATCH;
    long long number = strtoll(word, NULL, 10);
    return number <= INT32_MAX ? number : NO_MATCH;
}

/* A word that stands alone may also have meant a type. */
static falx_status unknown_backend(const char *word)
{
    fx_guess guess = {word};
    for (int backend = 0; backend < FX_BACKEND_COUNT; backend++)
        fx_guess_offer(&guess, falx_backend_name((falx_backend)backend));
    fx_guess_offer_all(&guess, (const char *const[]){"gpu", "cpu", NULL});
    return FX_INVALID(
        "'%s' is not a back end%s; use native_cpu, cuda, opencl, level_zero, hip or *", word,
        guess.distance > 0 ? guess.hint : "");
}

static falx_status parse_device(const char *word, fx_selector_item *item)
{
    if (strchr(word, ':'))
        return FX_INVALID("'%s' starts a new term; separate terms with ';'", word);
    item->number = FX_SELECT_ANY;
    item->sub_device = FX_SELECT_ROOT;
    item->type = parse_type(word);
    if (item->type != NO_MATCH)
        return FALX_OK;

    size_t length = strcspn(word, ".");
    item->type = FX_SELECT_ANY;
    item->number = parse_number(word, length);
    if (word[length] == '.')
        item->sub_device = parse_number(word + length + 1, strlen(word + length + 1));
    if (item->number == NO_MATCH || item->sub_device == NO_MATCH ||
        (item->number == FX_SELECT_ANY && item->sub_device >= 0))
        return FX_INVALID(
            "'%s' is not a device; use *, cpu, gpu, fpga, a number N, N.M, N.* or *.*", word);
    return FALX_OK;
}

static falx_status parse_term(char *term, fx_selector *selector)
{
    fx_selector_item item = {.discards = *term == '!'};
    char *devices = term + item.discards;
    char *backend = trim(strsep(&devices, ":"));
    char any[] = "*";
    if (!devices && parse_type(backend) != NO_MATCH) {
        devices = backend;
        backend = any;
    }
    item.backend = parse_backend(backend);
    if (item.backend == NO_MATCH)
        return unknown_backend(backend);
    if (!devices)
        devices = any;
    for (char *word; (word = strsep(&devices, ","));) {
        FX_TRY(parse_device(trim(word), &item));
        selector->items[selector->count++] = item;
    }
    return FALX_OK;
}

falx_status fx_selector_parse(fx_arena *arena, const char *origin, const char *text,
                              fx_selector *selector)
{
    size_t length = strlen(text);
    char *rest = fx_arena_copy(arena, text, length);
    *selector = (fx_selector){fx_arena_array(arena, length / 2 + 2, sizeof *selector->items), 0};
    if (!rest || !selector->items)
        return FX_NO_MEMORY("a device selector");

    rest = unquote(trim(rest));
    for (char *term; (term = strsep(&rest, ";"));) {
        term = trim(term);
        if (*term && parse_term(term, selector) != FALX_OK)
            return FX_INVALID("%s '%s': %s", origin, text, falx_last_error());
    }
    for (size_t i = 0; i < selector->count; i++)
        if (!selector->items[i].discards)
            return FALX_OK;
    selector->items[selector->count++] =
        (fx_selector_item){false, FX_SELECT_ANY, FX_SELECT_ANY, FX_SELECT_ANY, FX_SELECT_ROOT};
    return FALX_OK;
}

static bool allows(int64_t wanted, int64_t value)
{
    return wanted == value || (wanted == FX_SELECT_ANY && value >= 0);
}

static bool allows_root(const fx_selector_item *item, fx_candidate candidate)
{
    return allows(item->backend, candidate.backend) && allows(item->type, candidate.type) &&
           allows(item->number, candidate.number);
}

bool fx_selector_matches(const fx_selector *selector, fx_candidate candidate)
{
    bool accepted = false;
    for (size_t i = 0; i < selector->count; i++) {
        const fx_selector_item *item = &selector->items[i];
        bool takes_listed = candidate.is_listed && item->number == FX_SELECT_ANY;
        if (!allows_root(item, candidate) ||
            !(takes_listed || allows(item->sub_device, candidate.sub_device)))
            continue;
        if (item->discards)
            return false;
        accepted = true;
    }
    return accepted;
}

bool fx_selector_wants_tiles(const fx_selector *selector, fx_candidate root)
{
    for (size_t i = 0; i < selector->count; i++) {
        const fx_selector_item *item = &selector->items[i];
        if (!item->discards && item->sub_device != FX_SELECT_ROOT && allows_root(item, root))
            return true;
    }
    return false;
}

bool fx_selector_may_match(const fx_selector *selector, falx_backend backend)
{
    /* Tries one device for each item: with its number, or with one that no item can name. */
    const int64_t unnamed = INT64_MAX;
    for (size_t i = 0; i < selector->count; i++) {
        const fx_selector_item *item = &selector->items[i];
        fx_candidate candidate = {
            .backend = backend,
            .number = item->number == FX_SELECT_ANY ? unnamed : item->number,
            .sub_device = item->sub_device == FX_SELECT_ANY ? unnamed : item->sub_device,
        };
        for (int type = FALX_DEVICE_CPU; type <= FALX_DEVICE_ACCELERATOR; type++) {
            candidate.type = (falx_device_type)type;
            if (fx_backend_may_have(backend, candidate.type) &&
                fx_selector_matches(selector, candidate))
                return true;
        }
    }
    return false;
}
