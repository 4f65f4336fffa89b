/* The part of hwloc 2 that falx uses. tests/declarations/hwloc.c compares it with hwloc's header.
 */
#ifndef FX_HWLOC_API_H
#define FX_HWLOC_API_H

#ifndef HWLOC_API_VERSION
typedef struct hwloc_topology *hwloc_topology_t;
typedef const struct hwloc_bitmap_s *hwloc_const_bitmap_t;
typedef struct hwloc_obj *hwloc_obj_t;
typedef int hwloc_obj_type_t;
#endif

enum {
    FX_HWLOC_OBJ_CORE = 2,
    FX_HWLOC_OBJ_NUMANODE = 13,
    FX_HWLOC_CPUSET_OFFSET = 184 /* in struct hwloc_obj */
};

#define FX_HWLOC_FUNCTIONS(X)                                                                      \
    X(int, hwloc_topology_init, (hwloc_topology_t *))                                              \
    X(int, hwloc_topology_load, (hwloc_topology_t))                                                \
    X(void, hwloc_topology_destroy, (hwloc_topology_t))                                            \
    X(int, hwloc_get_type_depth, (hwloc_topology_t, hwloc_obj_type_t))                             \
    X(hwloc_obj_t, hwloc_get_obj_by_depth, (hwloc_topology_t, int, unsigned))                      \
    X(int, hwloc_bitmap_next, (hwloc_const_bitmap_t, int))

#endif
