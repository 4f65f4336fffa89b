#include "base/system/cores.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* "max", "-1" and a missing file leave values that are not positive. */
static void read_numbers(const char *folder, const char *name, long long *numbers, size_t count)
{
    char line[64] = "";
    FILE *file = open_in(folder, name);
    if (!file)
        return;
    char *at = fgets(line, sizeof line, file);
    for (size_t i = 0; at && i < count; i++)
        numbers[i] = strtoll(at, &at, 10);
    fclose(file);
}

static size_t quota_in(const char *folder, bool version_2)
{
    long long quota_and_period[2] = {0, 0};
    if (version_2) {
        read_numbers(folder, "cpu.max", quota_and_period, 2);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &quota_and_period[0], 1);
        read_numbers(folder, "cpu.cfs_period_us", &quota_and_period[1], 1);
    }
    if (quota_and_period[0] <= 0 || quota_and_period[1] <= 0)
        return SIZE_MAX;
    return fx_divide_up((size_t)quota_and_period[0], (size_t)quota_and_period[1]);
}

static bool lists_cpu(char *list)
{
    for (const char *item; (item = strsep(&list, ", \n"));)
        if (strcmp(item, "cpu") == 0)
            return true;
    return false;
}

/* From lines like "0::/a/b" and "4:cpu,cpuacct:/a/b". */
static bool find_own_group(const char *root, bool version_2, char group[PATH_MAX])
{
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return false;
    bool found = false;
    char line[PATH_MAX];
    while (!found && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        found = rest && (version_2 ? *controllers == '\0' : lists_cpu(controllers));
        if (found)
            snprintf(group, PATH_MAX, "%s", strsep(&rest, "\n"));
    }
    fclose(file);
    return found;
}

/* `line` is of mountinfo: "id parent device shown-root mount-point ... - type source options". */
static size_t quota_of_mount(const char *root, char *line)
{
    char *type = strstr(line, " - cgroup");
    if (!type)
        return SIZE_MAX;
    bool version_2 = type[strlen(" - cgroup")] == '2';
    char group[PATH_MAX];
    if (!(version_2 || lists_cpu(type)) || !find_own_group(root, version_2, group))
        return SIZE_MAX;
    const char *fields[5];
    for (size_t i = 0; i < FX_COUNT(fields); i++)
        if (!(fields[i] = strsep(&line, " ")))
            return SIZE_MAX;

    /* A container's mount shows only the part of the tree below its own group. */
    size_t hidden = strcmp(fields[3], "/") == 0 ? 0 : strlen(fields[3]);
    const char *below = strncmp(group, fields[3], hidden) == 0 ? group + hidden : "";
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, fields[4], below) >= (int)sizeof folder)
        return SIZE_MAX;
    char *below_mount = folder + strlen(root) + strlen(fields[4]);
    size_t quota = quota_in(folder, version_2);
    for (char *slash; (slash = strrchr(below_mount, '/'));) {
        *slash = '\0';
        quota = fx_min(quota, quota_in(folder, version_2));
    }
    return quota;
}

size_t fx_cgroup_quota(const char *root)
{
    size_t quota = SIZE_MAX;
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    if (!mounts)
        return quota;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, mounts))
        quota = fx_min(quota, quota_of_mount(root, line));
    fclose(mounts);
    return quota;
}
