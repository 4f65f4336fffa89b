#include "survey/survey.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/options.h"

static size_t list_devices(falx_device **devices)
{
    size_t count = 0, platforms;
    cli_require(falx_platform_count(&platforms));
    for (size_t p = 0; p < platforms; p++) {
        falx_platform *platform;
        cli_require(falx_platform_at(p, &platform));
        for (size_t i = 0; i < falx_platform_get_info(platform)->device_count; i++, count++)
            if (devices)
                cli_require(falx_platform_device_at_index(platform, i, &devices[count]));
    }
    return count;
}

cli_survey cli_parse_survey(int argc, char **argv, const char *help)
{
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    cli_survey survey = {0};
    const char *selector = NULL;
    for (int option; (option = cli_next_option(argc, argv, options, help)) != CLI_END;) {
        if (option == CLI_OPERAND)
            CLI_BAD_INPUT("unexpected '%s'; see `falx %s --help`", optarg, argv[0]);
        selector = option == 'd' ? optarg : selector;
        survey.as_json |= option == 'j';
    }
    survey.count = selector ? 0 : list_devices(NULL);
    survey.devices = (falx_device **)cli_allocate(survey.count + 1, sizeof(falx_device *));
    if (survey.count > 0) {
        list_devices(survey.devices);
    } else {
        /* With no device at all, this says why. */
        cli_require(falx_device_select(selector, survey.devices));
        survey.count = 1;
    }
    return survey;
}
