/* AMD's driver gives a card's PCI address without its domain, so that is looked up in Linux's list.
 */
#include "backend/opencl/opencl_backend.h"

#include "backend/common/describe.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_amds(DIR *folder, const char *address)
{
    char path[NAME_MAX + sizeof "/vendor"], vendor[16] = "";
    snprintf(path, sizeof path, "%s/vendor", address);
    int within = dirfd(folder), file = within < 0 ? -1 : openat(within, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_read = read(file, vendor, sizeof vendor - 1) > 0;
    close(file);
    return is_read && strtoul(vendor, NULL, 16) == FX_VENDOR_AMD;
}

const char *fx_cl_find_amd_card(fx_arena *arena, unsigned bus, unsigned device, unsigned function)
{
    char wanted[32];
    snprintf(wanted, sizeof wanted, ":%02x:%02x.%x", bus, device, function);
    DIR *folder = opendir("/sys/bus/pci/devices");
    if (!folder)
        return "";
    size_t domain = 0, matches = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *rest;
        size_t number = strtoul(entry->d_name, &rest, 16);
        if (strcmp(rest, wanted) == 0 && is_amds(folder, entry->d_name)) {
            domain = number;
            matches++;
        }
    }
    closedir(folder);
    return matches == 1 ? fx_describe_pci_address(arena, domain, bus, device, function) : "";
}
