/* falx check. Each row is printed as it is known, so a crash in a driver leaves the rest. */
#include "check/check.h"

#include "check/parts.h"
#include "common/errors.h"
#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"

#include <gnu/libc-version.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char help[] = "Usage: falx check [--device SELECTOR] [--json]\n"
                           "\n"
                           "Tests the device index, compute units, and reusable events with "
                           "profiling, on one device or on\n"
                           "each. It takes a few seconds and needs no compiler. The exit status is "
                           "1 if a check fails; the\n"
                           "table is then what a bug report needs.\n"
                           "\n"
                           "Example:\n"
                           "  falx check --device gpu\n";

enum {
    HANG_SECONDS = 120
};

static const struct {
    const char *name;
    verdict (*run)(subject *of);
    bool is_needed_later;
} checks[] = {
    {"index", check_index},         {"compute_units", check_compute_units},
    {"memory", check_memory, true}, {"kernel", check_kernel, true},
    {"event_reuse", check_reuse},   {"host_task", check_host_task},
    {"profiling", check_profiling}, {"clock", check_clock},
};

static const char *const result_names[] = {
    [CHECK_PASS] = "pass", [CHECK_FAIL] = "fail", [CHECK_SKIP] = "skip"};

static const char *volatile hang_message;

static void report_hang(int signal_number)
{
    (void)signal_number;
    (void)!write(STDERR_FILENO, hang_message, strlen(hang_message));
    _exit(CLI_EXIT_FAILED);
}

static verdict run_check(subject *of, size_t which)
{
    const char *selector = of->info->selector, *name = checks[which].name;
    hang_message = cli_format("\nfalx: the check '%s' hangs on %s\n", name, selector);
    signal(SIGALRM, report_hang);
    alarm(HANG_SECONDS);
    cli_progress("%s: %s", selector, name);
    verdict found = checks[which].run(of);
    /* A check that failed may have left work behind. */
    for (size_t i = 0; i < CLI_COUNT(of->queues); i++)
        if (of->queues[i] && falx_queue_wait(of->queues[i]) != FALX_OK &&
            found.result != CHECK_FAIL)
            found = FAIL("%s", falx_last_error());
    cli_progress_end();
    alarm(0);
    return found;
}

static void print_row(const char *name, verdict found)
{
    static const char *const colours[] = {
        [CHECK_PASS] = "32", [CHECK_FAIL] = "1;31", [CHECK_SKIP] = "33"};
    const char *result = found.result == CHECK_FAIL ? "FAIL" : result_names[found.result];
    if (cli_may_colour(STDOUT_FILENO))
        result = cli_format("\033[%sm%s\033[0m", colours[found.result], result);
    printf("  %-14s %s  %s\n", name, result, cli_printable(found.detail));
    cli_flush();
}

static void release(const subject *of)
{
    if (of->values)
        falx_free(falx_queue_context(of->queues[0]), of->values);
    falx_program_release(of->program);
    falx_event_release(of->plain);
    for (size_t i = 0; i < 2; i++) {
        falx_event_release(of->tags[i]);
        falx_queue_release(of->queues[i]);
    }
}

static json_t *check_device(const cli_survey *survey, falx_device *device, size_t *failures)
{
    const falx_device_info *info = falx_device_get_info(device);
    subject of = {survey, device, info};
    const char *missing = NULL;
    json_t *rows = json_array();
    if (!survey->as_json)
        printf("\n%s: %s%s%s, driver %s\n", info->selector, info->name,
               *info->architecture ? ", " : "", info->architecture, info->driver_version);
    for (size_t i = 0; i < CLI_COUNT(checks); i++) {
        verdict found = missing ? (verdict){CHECK_SKIP, cli_format("it needs '%s'", missing)}
                                : run_check(&of, i);
        *failures += found.result == CHECK_FAIL;
        if (found.result == CHECK_FAIL && checks[i].is_needed_later)
            missing = checks[i].name;
        if (!survey->as_json)
            print_row(checks[i].name, found);
        json_array_append_new(rows, json_pack("{ss ss so}", "name", checks[i].name, "result",
                                              result_names[found.result], "detail",
                                              cli_json_text(found.detail)));
    }
    release(&of);
    return json_pack("{ss so so so}", "selector", info->selector, "name", cli_json_text(info->name),
                     "driver_version", cli_json_text(info->driver_version), "checks", rows);
}

int cli_check(int argc, char **argv)
{
    cli_survey survey = cli_parse_survey(argc, argv, help);
    struct utsname host = {""};
    uname(&host);
    if (!survey.as_json)
        printf("falx %s on %s %s, %s, glibc %s\n", falx_version(), host.sysname, host.release,
               host.machine, gnu_get_libc_version());
    json_t *devices = json_array();
    size_t failures = 0;
    for (size_t i = 0; i < survey.count; i++)
        json_array_append_new(devices, check_device(&survey, survey.devices[i], &failures));
    if (survey.as_json) {
        cli_print_json(json_pack("{ss sb so}", "version", falx_version(), "passed", failures == 0,
                                 "devices", devices));
    } else {
        json_decref(devices);
        puts(failures ? cli_format("\n%zu check%s failed.", failures, cli_plural(failures))
                      : "\nNo check failed.");
    }
    return failures > 0 ? CLI_EXIT_FAILED : 0;
}
