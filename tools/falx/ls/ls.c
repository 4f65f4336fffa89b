/* falx ls. The table is printed from the JSON, so the two cannot disagree. */
#include "ls/ls.h"

#include "common/errors.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/options.h"
#include "common/text.h"

#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: falx ls [--json]\n"
    "\n"
    "Lists the devices without opening any. Also says why a back end has none, and which devices\n"
    "ONEAPI_DEVICE_SELECTOR hides.\n"
    "\n"
    "Example:\n"
    "  ONEAPI_DEVICE_SELECTOR=cuda:0 falx ls\n";

static json_t *describe_info(const falx_device_info *info)
{
    static const char *const types[] = {[FALX_DEVICE_CPU] = "cpu",
                                        [FALX_DEVICE_GPU] = "gpu",
                                        [FALX_DEVICE_ACCELERATOR] = "accelerator"};
    const size_t *sizes = info->max_work_item_sizes;
    json_t *sub_groups = json_array();
    for (size_t i = 0; i < info->sub_group_size_count; i++)
        json_array_append_new(sub_groups, json_integer((json_int_t)info->sub_group_sizes[i]));
    // clang-format off
    return json_pack("{ss sI so ss sI ss so so so sI s[III] sI sI sf ss ss so sI so so}",
                     "selector", info->selector,
                     "native_index", (json_int_t)info->native_index,
                     "name", cli_json_text(info->name),
                     "type", types[info->type],
                     "num_compute_units", (json_int_t)info->num_compute_units,
                     "compute_unit_name", info->compute_unit_name,
                     "vendor", cli_json_text(info->vendor),
                     "architecture", cli_json_text(info->architecture),
                     "driver_version", cli_json_text(info->driver_version),
                     "max_work_group_size", (json_int_t)info->max_work_group_size,
                     "max_work_item_sizes",
                         (json_int_t)sizes[0], (json_int_t)sizes[1], (json_int_t)sizes[2],
                     "global_mem_size", (json_int_t)info->global_mem_size,
                     "local_mem_size", (json_int_t)info->local_mem_size,
                     "timer_resolution_ns", info->timer_resolution_ns,
                     "uuid", info->uuid,
                     "pci_address", info->pci_address,
                     "sub_group_sizes", sub_groups,
                     "default_sub_group_size", (json_int_t)info->default_sub_group_size,
                     "extensions", cli_json_text(info->extensions),
                     "profile", cli_json_text(info->profile));
    // clang-format on
}

/* Those that the driver tells. */
static json_t *describe_facts(const falx_device *device)
{
    json_t *facts = json_object();
    uint64_t value;
    for (falx_fact fact = 0; falx_fact_name(fact); fact++)
        if (falx_device_query(device, fact, &value) == FALX_OK)
            json_object_set_new(facts, falx_fact_name(fact), json_integer((json_int_t)value));
    return facts;
}

static json_t *describe_device(const falx_device *device, bool with_facts)
{
    size_t index;
    cli_require(falx_device_index_within_platform(device, &index));
    json_t *described = describe_info(falx_device_get_info(device)), *aspects = json_array();
    for (falx_aspect aspect = 0; falx_aspect_name(aspect); aspect++)
        if (falx_device_has(device, aspect))
            json_array_append_new(aspects, json_string(falx_aspect_name(aspect)));
    json_object_set_new(described, "index", json_integer((json_int_t)index));
    json_object_set_new(described, "aspects", aspects);
    if (with_facts)
        json_object_set_new(described, "facts", describe_facts(device));
    return described;
}

static json_t *describe_platform(const falx_platform *platform, bool with_facts)
{
    const falx_platform_info *info = falx_platform_get_info(platform);
    json_t *devices = json_array();
    for (size_t i = 0; i < info->device_count; i++) {
        falx_device *device;
        cli_require(falx_platform_device_at_index(platform, i, &device));
        json_array_append_new(devices, describe_device(device, with_facts));
    }
    return json_pack("{ss so so so so}", "backend", falx_backend_name(info->backend), "name",
                     cli_json_text(info->name), "vendor", cli_json_text(info->vendor), "version",
                     cli_json_text(info->version), "devices", devices);
}

static json_t *describe_all(bool with_facts)
{
    json_t *platforms = json_array(), *unavailable = json_array(), *hidden = json_array();
    size_t count;
    cli_require(falx_platform_count(&count));
    for (size_t i = 0; i < count; i++) {
        falx_platform *platform;
        cli_require(falx_platform_at(i, &platform));
        json_array_append_new(platforms, describe_platform(platform, with_facts));
    }
    for (falx_backend backend = 0; falx_backend_name(backend); backend++) {
        if (falx_backend_probe(backend) != FALX_OK)
            json_array_append_new(unavailable,
                                  json_pack("{ss so}", "backend", falx_backend_name(backend),
                                            "reason", cli_json_text(falx_last_error())));
        const falx_device_info *info;
        for (size_t i = 0; (info = falx_backend_hidden_device_info(backend, i)); i++)
            json_array_append_new(hidden, describe_info(info));
    }
    return json_pack("{so so so}", "platforms", platforms, "unavailable", unavailable, "hidden",
                     hidden);
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static size_t number_of(const json_t *object, const char *key)
{
    return (size_t)json_integer_value(json_object_get(object, key));
}

static void print_devices(const json_t *devices)
{
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        const char *architecture = text_of(device, "architecture");
        falx_device_info units = {.num_compute_units = number_of(device, "num_compute_units"),
                                  .compute_unit_name = text_of(device, "compute_unit_name")};
        printf("%-13s %-4s %-18s %6.1f GiB  %s%s\n", text_of(device, "selector"),
               text_of(device, "type"), cli_compute_units(&units),
               (double)number_of(device, "global_mem_size") / (1 << 30), text_of(device, "name"),
               *architecture ? cli_format(" (%s)", architecture) : "");
    }
}

static void print_table(const json_t *all)
{
    const json_t *platforms = json_object_get(all, "platforms");
    const json_t *hidden = json_object_get(all, "hidden");
    const json_t *unavailable = json_object_get(all, "unavailable");
    if (json_array_size(platforms) > 0)
        printf("%-13s %-4s %-18s %10s  %s\n", "DEVICE", "TYPE", "COMPUTE UNITS", "MEMORY", "NAME");
    else
        puts("No device is visible.");
    for (size_t i = 0; i < json_array_size(platforms); i++)
        print_devices(json_object_get(json_array_get(platforms, i), "devices"));

    if (json_array_size(hidden) > 0)
        puts("\nHidden by ONEAPI_DEVICE_SELECTOR:");
    print_devices(hidden);

    if (json_array_size(unavailable) > 0)
        puts("\nUnavailable:");
    for (size_t i = 0; i < json_array_size(unavailable); i++)
        printf("%-13s %s\n", text_of(json_array_get(unavailable, i), "backend"),
               text_of(json_array_get(unavailable, i), "reason"));
}

int cli_ls(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
    bool as_json = false;
    for (int option; (option = cli_next_option(argc, argv, options, help)) != CLI_END;) {
        if (option == CLI_OPERAND)
            CLI_BAD_INPUT("unexpected '%s'; see `falx ls --help`", optarg);
        as_json = true;
    }
    json_t *all = describe_all(as_json);
    if (as_json) {
        cli_print_json(all);
    } else {
        print_table(all);
        json_decref(all);
    }
    return 0;
}
