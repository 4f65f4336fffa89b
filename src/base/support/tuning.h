/* Every limit and tuning constant of the library. */
#ifndef FX_TUNING_H
#define FX_TUNING_H

#include <stddef.h>
#include <stdint.h>

#define FX_MICROSECOND UINT64_C(1000)
#define FX_MILLISECOND UINT64_C(1000000)
#define FX_SECOND UINT64_C(1000000000)
#define FX_KIB ((size_t)1 << 10)
#define FX_MIB ((size_t)1 << 20)

#define FX_CACHE_LINE 64
/* Of allocations, argument blocks and local memory: the size of double16. */
#define FX_MAX_ALIGNMENT 128

/* ---- Limits ---- */

#define FX_MAX_ARG_BYTES 4096
#define FX_MAX_PARAMS 1024
#define FX_MAX_SOURCE_BYTES (64 * FX_MIB)
#define FX_MAX_IMAGE_BYTES (1024 * FX_MIB)
#define FX_CACHE_BYTES (512 * FX_MIB)
/* How many freed allocations the checked mode remembers, and how much address space they may take.
 */
#define FX_QUARANTINE_COUNT 4096
#define FX_QUARANTINE_BYTES (16384 * FX_MIB)

/* ---- Waiting ---- */

/* About the cost of being put to sleep and woken. */
#define FX_SPIN_NS (20 * FX_MICROSECOND)
/* A poller spins this long, then sleeps for a fraction of the time that it has waited. */
#define FX_POLL_SPIN_NS (200 * FX_MICROSECOND)
#define FX_POLL_SLEEP_FRACTION 32
#define FX_POLL_MAX_SLEEP_NS FX_MILLISECOND
/* A low-power wait only sleeps, for the same fraction, between these. */
#define FX_DOZE_LEAST_NS (100 * FX_MICROSECOND)
#define FX_DOZE_MOST_NS (20 * FX_MILLISECOND)
/* How often a wait for another process's signal asks whether that process still lives. */
#define FX_PEER_CHECK_NS (50 * FX_MILLISECOND)
#define FX_LOCK_SPINS 50
/* How long exit lets library threads finish a driver call. */
#define FX_EXIT_GRACE_NS (500 * FX_MILLISECOND)

/* ---- Threads ---- */

/* The least that a library thread gets, whatever `ulimit -s` says. */
#define FX_THREAD_STACK_BYTES (8 * FX_MIB)
/* What a user's thread must have left to run kernels, and to run the user's own C code. */
#define FX_KERNEL_STACK_BYTES FX_MIB
#define FX_HOST_CODE_STACK_BYTES (7 * FX_MIB)
#define FX_WORKERS_KEPT 2
#define FX_WORKER_IDLE_NS (2 * FX_SECOND)
/* While jobs wait for their turn, those that have it are looked at with pauses between these. */
#define FX_WORKER_FIRST_LOOK_NS (250 * FX_MICROSECOND)
#define FX_WORKER_LAST_LOOK_NS (8 * FX_MILLISECOND)
/* A job that has computed for this long may be spinning until another has run. */
#define FX_WORKER_TURN_NS (50 * FX_MILLISECOND)
/* After no thread could be made. */
#define FX_WORKER_RETRY_NS (10 * FX_MILLISECOND)
/* How often a thread that waits for a host task asks whether the task has no thread. */
#define FX_WORKER_RESCUE_NS (50 * FX_MILLISECOND)

/* ---- Queues and ranges ---- */

#define FX_OUT_OF_ORDER_STREAMS 4
#define FX_WATCH_BUCKETS 1024
#define FX_LEAVE_RETRY_NS (10 * FX_MILLISECOND)
#define FX_PREFERRED_GROUP_SIZE 256
#define FX_PREFERRED_ROW_SIZE 32
#define FX_GROUPS_PER_UNIT 4
/* A copy between devices that cannot reach each other goes through this much host memory. */
#define FX_STAGING_BYTES (32 * FX_MIB)
/* How many pages of plain host memory are remembered as such, to save asking Linux again. */
#define FX_KNOWN_HOST_PAGES 4096
/* Where a driver lacks wide patterns, this much is set piecemeal and then doubled by copies. */
#define FX_FILL_SEED_BYTES FX_MIB

/* ---- Pools ---- */

#define FX_POOL_LEAST_BYTES ((size_t)256)
/* So a block is at most an eighth larger than what it was made for. */
#define FX_POOL_SIZES_PER_DOUBLING 8
/* A request may also get a block of so many larger sizes. */
#define FX_POOL_LARGER_SIZES 4
/* How many of a size's newest blocks are looked at, and for how many of its oldest the driver is
 * asked. */
#define FX_POOL_LOOKS 64
#define FX_POOL_POLLS 4
/* Up to this, a pool grows without giving anything back, which could wait for the device. */
#define FX_POOL_LEAST_THRESHOLD (64 * FX_MIB)

/* ---- The clock (see docs/design.md) ---- */

#define FX_ANCHOR_PERIOD_NS (100 * FX_MILLISECOND)
/* Float milliseconds resolve 15 ns at this distance. */
#define FX_ANCHOR_REACH_NS (250 * FX_MILLISECOND)
/* Two reaches and a second: stamps on either side of a longer gap are over a second apart. */
#define FX_ANCHOR_CHAIN_NS (1500 * FX_MILLISECOND)
#define FX_ANCHOR_COUNT 8
#define FX_WAYPOINT_COUNT 64
#define FX_ANCHOR_TRIES 6
/* A loaded host can miss a marker's end by a whole time slice, several times in a row. */
#define FX_ANCHOR_ROUGH_NS FX_MILLISECOND
#define FX_ANCHOR_TRIES_WHILE_ROUGH 32
#define FX_ANCHOR_PATIENCE_NS (5 * FX_MILLISECOND)
/* For narrowing the first anchor, and for one without which a stamp would be out of reach. */
#define FX_ANCHOR_NEEDED_PATIENCE_NS (50 * FX_MILLISECOND)
/* A wider bracket says too little about the host's clock to steer by. */
#define FX_ANCHOR_TIGHT_NS (30 * FX_MICROSECOND)
#define FX_ANCHORS_TO_LEARN_DRIFT 4
#define FX_DRIFT_MEMORY_NS (10 * FX_SECOND)
/* Under the 0.01% by which an interval may differ from the driver's. */
#define FX_MAX_SLEW 90e-6

/* ---- Tracing ---- */

#define FX_TRACE_PERIOD_NS (20 * FX_MILLISECOND)
/* A command that follows another within this time shares a stamp with it. */
#define FX_TRACE_CLOSE_NS FX_MICROSECOND
/* With this many new entries, the submitter writes them itself. */
#define FX_TRACE_BATCH 8192
/* About 36 MiB. With so many unfinished, a submitter waits while the device makes progress. */
#define FX_TRACE_MAX_ENTRIES 65536
#define FX_TRACE_STALL_NS (100 * FX_MILLISECOND)
#define FX_TRACE_LOOK_AHEAD 64
/* A submitter reads the stamps of the command that came this many before. */
#define FX_TRACE_READ_LAG 16
#define FX_TRACE_WRITE_BYTES (256 * FX_KIB)
/* How long falx_trace_stop waits for unfinished commands. */
#define FX_TRACE_STOP_NS (2 * FX_SECOND)

/* ---- cuda: kernels that stamp themselves (see docs/design.md) ---- */

#define FX_CUDA_COARSEST_STEP_NS 128
#define FX_CUDA_CELL_COLUMNS ((size_t)64)
#define FX_CUDA_STREAMS_REMEMBERED 16
/* Far more than the host needs for three calls, and little to lose where launches block. */
#define FX_CUDA_HOLD_NS (200 * FX_MICROSECOND)
#define FX_CUDA_HOLD_FLAGS 64
/* How far an event's distance from a kernel strays from the usual, as seen on an H200. */
#define FX_CUDA_EVENT_ERROR_NS 300
#define FX_CUDA_TIE_PASSAGES 7
#define FX_CUDA_TIE_PATIENCE_NS (10 * FX_MILLISECOND)
/* An idle H200 leaves 3 µs. */
#define FX_CUDA_TIE_SLACK_NS (10 * FX_MICROSECOND)
/* Float milliseconds resolve 240 ns at this distance. */
#define FX_CUDA_TIE_IDLE_NS (4 * FX_SECOND)
/* The driver's rounding may lean one way, by some nanoseconds each second. */
#define FX_CUDA_TIE_LIFE_NS (30 * FX_SECOND)
/* A tie that may be further off is made anew, but only so often. */
#define FX_CUDA_DOUBT_NS UINT64_C(250)
#define FX_CUDA_TIE_PAUSE_NS FX_SECOND
/* After a try that fails, the pause is so many times as long as it took. */
#define FX_CUDA_TIE_RETRY_FACTOR 20

/* ---- cuda: graphs (see docs/design.md) ---- */

/* A stream's cache has so many sets of entries. */
#define FX_CUDA_CACHE_SETS 32
#define FX_CUDA_CACHE_WAYS 4
/* Making a graph takes as long as it saves in so many launches. */
#define FX_CUDA_LAUNCHES_BEFORE_GRAPH 16
/* A graph may be displaced once its stream has had so many other launches. */
#define FX_CUDA_GRAPH_IDLE_LAUNCHES 4096
/* Beyond what its graphs have saved and a first few, a stream makes one in so many launches. */
#define FX_CUDA_LAUNCHES_PER_GRAPH 512
#define FX_CUDA_FIRST_GRAPHS 32
/* After so many misses, the cache sees only one launch in a few. */
#define FX_CUDA_CACHE_MISSES 64
#define FX_CUDA_LAUNCHES_PER_LOOK 7
/* Kernels are chained while each takes at most this part of the threads that the GPU holds. */
#define FX_CUDA_CHAINED_PERCENT 60

/* ---- level_zero ---- */

#define FX_ZE_EVENTS_PER_POOL 64
/* Queues are spread over at most this many of a device's compute engines. */
#define FX_ZE_MAX_ENGINES 16
/* With this many signals pending in a stream that moves, a fast submitter is slowed down. */
#define FX_ZE_PENDING_SIGNALS 2048
#define FX_ZE_THROTTLE_NS FX_MILLISECOND
/* How often the driver is asked whether the device hangs, while an event stays pending. */
#define FX_ZE_HANG_CHECK_NS (100 * FX_MILLISECOND)
/* Intel's driver counts parts of a fill in 32 bits. */
#define FX_ZE_FILL_PIECE_BYTES (1024 * FX_MIB)
/* A list takes this many patterns of several bytes, and keeps up to 9 KiB for each. */
#define FX_ZE_PATTERNS_PER_LIST 512
/* Intel's driver may give a copy of up to this size to the calling thread. */
#define FX_ZE_SMALL_COPY_BYTES (50 * FX_KIB)

/* ---- Reductions ---- */

/* How often a GPU is filled, and how many groups each core of a CPU gets. Fewer groups have less to
 * combine, and more even out kernels whose items differ. */
#define FX_FOLDED_WAVES 2
#define FX_FOLDED_GROUP_SIZE 512
#define FX_FOLDED_GROUPS_PER_CORE 8
/* A group with more results than this has that many times the items. */
#define FX_FOLDED_LIGHT_RESULT_BYTES 64

/* ---- Buffers ---- */

/* A new reader looks for earlier ones that it can replace, unless there are more than these. */
#define FX_BUFFER_SEARCHED_USES 16
#define FX_LEAST_SCRATCH_BYTES (32 * FX_KIB)

/* ---- native_cpu ---- */

#define FX_CPU_MAX_GROUP_SIZE 1024
/* One sub-group. */
#define FX_CPU_NARROW_GROUP_SIZE 32
#define FX_CPU_LOCAL_BYTES FX_MIB
/* Programs that are given to dlopen at one time. Each keeps a file descriptor. */
#define FX_CPU_LISTED_LIBRARIES 64
#define FX_CPU_CHUNKS_PER_THREAD 8
/* How often an idle worker looks for work. If it took each command as it came, every one would move
 * between two cores; this way they gather, or a thread that waits runs them itself. */
#define FX_CPU_LOOK_NS (2 * FX_MICROSECOND)
#define FX_CPU_COPY_PIECE_BYTES (256 * FX_KIB)
/* Between two threads' scratch memory. Prefetchers run up to a page ahead, and would take away the
 * other thread's lines. */
#define FX_CPU_SCRATCH_GAP (8 * FX_KIB)
#define FX_CPU_BLOCK_BYTES (32 * FX_KIB)
/* A stream keeps this many blocks of commands; beyond them a fast submitter is slowed down. */
#define FX_CPU_KEPT_BLOCKS 16
#define FX_CPU_THROTTLE_NS FX_MILLISECOND
#define FX_CPU_HUGE_PAGE_BYTES (2 * FX_MIB)

#endif
