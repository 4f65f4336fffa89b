#include "base/system/rank.h"

#include "base/support/error.h"
#include "base/support/log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A launcher comes before those that may have started it, whose variables it passes on. */
static const struct {
    const char *local, *global;
} launchers[] = {
    {"LOCAL_RANK", "RANK"}, /* torchrun */
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_RANK"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_RANK"},
    {"MPI_LOCALRANKID", "PMI_RANK"}, /* MPICH and Intel MPI */
    {"PALS_LOCAL_RANKID", "PALS_RANKID"},
    {"PMI_LOCAL_RANK", "PMIX_RANK"},
    {"FLUX_TASK_LOCAL_ID", "FLUX_TASK_RANK"},
    {"SLURM_LOCALID", "SLURM_PROCID"},
};

static falx_status read_rank(bool is_local, size_t *rank)
{
    static const char spaces[] = " \t\r\n";
    *rank = 0;
    for (size_t i = 0; i < FX_COUNT(launchers); i++) {
        const char *name = is_local ? launchers[i].local : launchers[i].global;
        const char *value = getenv(name);
        const char *digits = value ? value + strspn(value, spaces) : "";
        if (strlen(digits) == 0)
            continue;
        const char *rest = digits + strspn(digits, "0123456789");
        errno = 0;
        *rank = strtoul(digits, NULL, 10);
        if (rest == digits || strspn(rest, spaces) < strlen(rest) || errno != 0)
            return FX_INVALID("%s is '%s', which is not a rank; set it to a whole number from 0, "
                              "or unset it",
                              name, value);
        fx_log("%s rank %zu, from %s", is_local ? "local" : "global", *rank, name);
        break;
    }
    return FALX_OK;
}

falx_status fx_local_rank(size_t *rank)
{
    return read_rank(true, rank);
}

falx_status fx_global_rank(size_t *rank)
{
    return read_rank(false, rank);
}
