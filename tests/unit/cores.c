/* Affinity masks and cgroup quotas limit the count of cores. The cgroups here are made-up files,
 * in the kernel's formats. */
#include "base/system/cores.h"
#include "checks.h"

#include <ftw.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char root[64];

static int make_root(void **state)
{
    (void)state;
    snprintf(root, sizeof root, "/tmp/falx-cgroup-XXXXXX");
    return mkdtemp(root) == NULL;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *walk)
{
    (void)file, (void)type, (void)walk;
    return remove(path);
}

static int remove_root(void **state)
{
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    if (!file)
        fail_at(__FILE__, __LINE__, "cannot write %s", path);
    fputs(text, file);
    fclose(file);
}

TEST(version_2_rounds_up_the_tightest_quota)
{
    assert_int_equal(fx_cgroup_quota(root), SIZE_MAX);
    put("/proc/self/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
    put("/proc/self/cgroup", "0::/jobs/7\n");
    put("/sys/fs/cgroup/jobs/7/cpu.max", "max 100000\n");
    assert_int_equal(fx_cgroup_quota(root), SIZE_MAX);
    put("/sys/fs/cgroup/jobs/7/cpu.max", "800000 100000\n");
    assert_int_equal(fx_cgroup_quota(root), 8);
    put("/sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
    assert_int_equal(fx_cgroup_quota(root), 2);
    put("/sys/fs/cgroup/cpu.max", "1000 100000\n");
    assert_int_equal(fx_cgroup_quota(root), 1);
}

TEST(version_1_is_read_inside_a_container)
{
    put("/proc/self/mountinfo",
        "40 30 0:31 /docker/ab /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
        "41 30 0:32 /docker/ab /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n");
    put("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/ab/task\n0::/\n");
    put("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(fx_cgroup_quota(root), SIZE_MAX);
    put("/sys/fs/cgroup/cpu,cpuacct/task/cpu.cfs_period_us", "50000\n");
    put("/sys/fs/cgroup/cpu,cpuacct/task/cpu.cfs_quota_us", "75000\n");
    assert_int_equal(fx_cgroup_quota(root), 2);
}

static void count(void *total, size_t begin, size_t end)
{
    *(size_t *)total += end - begin;
}

TEST(an_affinity_mask_of_one_core_gives_one_unit)
{
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET((size_t)sched_getcpu(), &mask);
    assert_int_equal(sched_setaffinity(0, sizeof mask, &mask), 0);
    falx_device *device;
    falx_queue *queue;
    size_t total = 0;
    OK(falx_device_select("native_cpu", &device));
    assert_int_equal(falx_device_get_info(device)->num_compute_units, 1);
    OK(falx_queue_create(NULL, device, 0, &queue));
    OK(falx_enqueue_parallel_for(queue, 100000, count, &total, NULL));
    OK(falx_queue_wait(queue));
    assert_int_equal(total, 100000);
    falx_queue_release(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(version_2_rounds_up_the_tightest_quota, make_root,
                                        remove_root),
        cmocka_unit_test_setup_teardown(version_1_is_read_inside_a_container, make_root,
                                        remove_root),
        cmocka_unit_test(an_affinity_mask_of_one_core_gives_one_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
