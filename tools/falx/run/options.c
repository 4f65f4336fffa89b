#include "run/parts.h"

#include "common/counts.h"
#include "common/errors.h"
#include "common/memory.h"
#include "common/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: falx run FILE [options] NAME=VALUE...\n"
    "\n"
    "Runs one kernel and times it on the device. FILE is OpenCL C (.cl), CUDA C (.cu), a bundle\n"
    "from falx-cc, PTX or a cubin.\n"
    "\n"
    "NAME is a parameter's name, or its position from 0. VALUE is one of:\n"
    "  1.5, 1+2j  or  1,2,3,4  a number, or a vector\n"
    "  FILE.npy                an array of numbers or records that NumPy saved\n"
    "  zeros:[TYPE:]SHAPE      as in zeros:768x1024 or zeros:f32:768x1024\n"
    "  random:[TYPE:]SHAPE     floats in [0, 1), integers in [0, 100); the same in every run\n"
    "  local:BYTES             for a `local` pointer\n"
    "A count may be written as 1e6 or 1_000_000, and sizes as 1024x768 or 1024,768.\n"
    "\n"
    "  --kernel NAME           needed if the file has several\n"
    "  --device SELECTOR       such as gpu, cpu or cuda:1; default: the best device\n"
    "  --global N[,N[,N]]      work-items, the fastest dimension first; default: the elements of\n"
    "                          the first array\n"
    "  --fill                  instead: as many groups as the compute units hold at once\n"
    "  --local N[,N[,N]]       the work-group's shape\n"
    "  --tune                  try other shapes, and keep the fastest with the same results\n"
    "  --sweep NAME=A,B,C      the same for values of a macro; give it once for each macro\n"
    "  --local-bytes N         a CUDA kernel's dynamic shared memory\n"
    "  --options \"...\"         build options\n"
    "  --check                 run on the CPU, and exit with 1 at an access out of bounds, a\n"
    "                          race, or a barrier that only some work-items reach\n"
    "  --repeat N              timed runs after a warm-up, each on the given inputs; default:\n"
    "                          until the median is stable, for up to a second\n"
    "  --cold                  evict the device's caches before each run\n"
    "  --bytes N               what a run reads and writes; default: each array once\n"
    "  --save NAME=FILE.npy    write an array's result\n"
    "  --expect NAME=FILE.npy  compare an array's result, and exit with 1 if it differs\n"
    "  --rtol X, --atol X      allow |result - expected| <= atol + rtol * |expected|;\n"
    "                          default: 1e-5 and 1e-8 for floats, none for integers\n"
    "  --json                  print one JSON object\n"
    "\n"
    "Example:\n"
    "  falx run blur.cl --device gpu --global 1024,768 in=photo.npy out=zeros:768x1024 \\\n"
    "      sigma=1.5 --save out=out.npy\n";

enum {
    MAX_REPEAT = 10000000,
    MAX_VARIANTS = 4096
};

static size_t parse_sizes(const char *option, const char *text, size_t sizes[3])
{
    size_t dims = 0;
    const char *problem = cli_parse_sizes(text, 3, sizes, &dims);
    if (!problem && dims > 1 && sizes[0] == 0 && strpbrk(text, "xX"))
        problem = "0x may begin a hexadecimal number or an empty range";
    if (problem)
        CLI_BAD_INPUT("%s '%s': %s; give 1 to 3 whole numbers, as in 1e6, 1024x768 or 1024,768",
                      option, text, problem);
    return dims;
}

static size_t parse_count(const char *option, const char *text, size_t least, size_t most)
{
    size_t count = 0;
    const char *problem = cli_parse_count(text, &count);
    if (problem || count < least || count > most)
        CLI_BAD_INPUT("%s '%s': %s%sgive a whole number from %zu to %zu", option, text,
                      problem ? problem : "", problem ? "; " : "", least, most);
    return count;
}

static double parse_tolerance(const char *option, const char *text)
{
    char *end;
    double tolerance = strtod(text, &end);
    if (end == text || *end != '\0' || !isfinite(tolerance) || tolerance < 0)
        CLI_BAD_INPUT("%s '%s': give a number that is not negative, as in 1e-4", option, text);
    return tolerance;
}

static void add_assignment(assignments *list, const char *text, const char *form)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || equals[1] == '\0')
        CLI_BAD_INPUT("'%s' does not have the form %s; see `falx run --help`", text, form);
    list->at[list->count++] =
        (assignment){cli_format("%.*s", (int)(equals - text), text), equals + 1};
}

static const char *trimmed(const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return cli_format("%.*s", (int)(end - start), start);
}

/* A comma inside brackets, as in min(a,b), parts nothing. */
static const char *end_of_value(const char *at)
{
    for (int depth = 0; *at && (*at != ',' || depth > 0); at++)
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    return at;
}

static bool is_identifier(const char *text)
{
    const char *at = text;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return at > text && *at == '\0' && !isdigit((unsigned char)*text);
}

static void add_sweep(run_options *into, const char *text)
{
    const char *at = strchrnul(text, '=');
    sweep added = {trimmed(text, at), (const char **)cli_allocate(strlen(text), sizeof(char *))};
    if (!*at || !is_identifier(added.name))
        CLI_BAD_INPUT("--sweep '%s': give a macro's name and its values, as in TILE=8,16,32", text);
    while (*at) {
        const char *start = at + 1;
        at = end_of_value(start);
        if (!*(added.values[added.count++] = trimmed(start, at)))
            CLI_BAD_INPUT("--sweep '%s': value %zu is empty", text, added.count);
        if (added.count > 1 && isdigit((unsigned char)start[-2]) && *start == '0' &&
            at - start == 3 && strspn(start, "0123456789") >= 3)
            CLI_BAD_INPUT("--sweep '%s': a comma parts two values, so write a number as in 1024",
                          text);
    }
    for (size_t i = 0; i < into->sweep_count; i++)
        if (strcmp(into->sweeps[i].name, added.name) == 0)
            CLI_BAD_INPUT("--sweep names %s twice; give all its values at once", added.name);
    into->sweeps[into->sweep_count++] = added;
    if ((into->variant_count *= added.count) > MAX_VARIANTS)
        CLI_BAD_INPUT("--sweep asks for more than %d builds; give fewer values", MAX_VARIANTS);
}

static void apply(run_options *into, int option, const char *value)
{
    switch (option) {
    case 'k': into->kernel = value; break;
    case 'd': into->device = value; break;
    case 'g': into->global_dims = parse_sizes("--global", value, into->global); break;
    case 'l': into->local_dims = parse_sizes("--local", value, into->local); break;
    case 'b': into->local_bytes = parse_count("--local-bytes", value, 0, INT32_MAX); break;
    case 'f': into->fill = true; break;
    case 't': into->tune = true; break;
    case 'w': add_sweep(into, value); break;
    case 'K': into->check = true; break;
    case 'c': into->cold = true; break;
    case 'y': into->bytes = parse_count("--bytes", value, 1, INT64_MAX); break;
    case 'o':
        into->build_options =
            into->build_options ? cli_format("%s %s", into->build_options, value) : value;
        break;
    case 'n': into->repeat = parse_count("--repeat", value, 1, MAX_REPEAT); break;
    case 's': add_assignment(&into->saves, value, "NAME=FILE.npy"); break;
    case 'e': add_assignment(&into->expects, value, "NAME=FILE.npy"); break;
    case 'r': into->rtol = parse_tolerance("--rtol", value); break;
    case 'a': into->atol = parse_tolerance("--atol", value); break;
    case 'j': into->json = true; break;
    default:
        if (into->file)
            add_assignment(&into->values, value, "NAME=VALUE");
        else
            into->file = value;
    }
    into->has_tolerance |= option == 'r' || option == 'a';
}

run_options run_parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"kernel", required_argument, NULL, 'k'},
        {"device", required_argument, NULL, 'd'},
        {"global", required_argument, NULL, 'g'},
        {"local", required_argument, NULL, 'l'},
        {"local-bytes", required_argument, NULL, 'b'},
        {"fill", no_argument, NULL, 'f'},
        {"tune", no_argument, NULL, 't'},
        {"sweep", required_argument, NULL, 'w'},
        {"check", no_argument, NULL, 'K'},
        {"cold", no_argument, NULL, 'c'},
        {"bytes", required_argument, NULL, 'y'},
        {"options", required_argument, NULL, 'o'},
        {"repeat", required_argument, NULL, 'n'},
        {"save", required_argument, NULL, 's'},
        {"expect", required_argument, NULL, 'e'},
        {"rtol", required_argument, NULL, 'r'},
        {"atol", required_argument, NULL, 'a'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    run_options options = {
        .sweeps = cli_allocate((size_t)argc, sizeof(sweep)),
        .variant_count = 1,
        .rtol = 1e-5,
        .atol = 1e-8,
        .values.at = cli_allocate((size_t)argc, sizeof(assignment)),
        .saves.at = cli_allocate((size_t)argc, sizeof(assignment)),
        .expects.at = cli_allocate((size_t)argc, sizeof(assignment)),
    };
    for (int option; (option = cli_next_option(argc, argv, known, help)) != CLI_END;)
        apply(&options, option, optarg);
    if (!options.file)
        CLI_BAD_INPUT("the kernel's file is missing; see `falx run --help`");
    if (options.fill && options.global_dims > 0)
        CLI_BAD_INPUT("--fill chooses the global size, so leave out --global");
    if (options.fill && options.tune)
        CLI_BAD_INPUT("--tune keeps the global size, which --fill would change; give --global");
    if (options.check && options.repeat == 0)
        options.repeat = 1;
    return options;
}
