/* The host memory into which kernels stamp. It stays for as long as its context. */
#include "backend/cuda/timing.h"

#include <stdlib.h>
#include <string.h>

enum {
    START_WORDS = 2 /* the timer and the ticket */
};

static void add_free(fx_cuda_cell_pool *pool, fx_cuda_cells *first, fx_cuda_cells *last)
{
    fx_spin_lock(&pool->lock);
    last->next = pool->free;
    pool->free = first;
    fx_spin_unlock(&pool->lock);
}

static void add_retired(fx_cuda_cell_pool *pool, fx_cuda_cells *cells)
{
    cells->next = NULL;
    fx_spin_lock(&pool->lock);
    *(pool->oldest_retired ? &pool->newest_retired->next : &pool->oldest_retired) = cells;
    pool->newest_retired = cells;
    fx_spin_unlock(&pool->lock);
}

static fx_cuda_cells *pop(fx_cuda_cell_pool *pool, fx_cuda_cells **list)
{
    fx_spin_lock(&pool->lock);
    fx_cuda_cells *cells = *list;
    if (cells)
        *list = cells->next;
    fx_spin_unlock(&pool->lock);
    return cells;
}

/* Gives one column of a new block, and frees the others. */
static falx_status allocate_block(fx_cuda_cell_pool *pool, fx_cuda_cells **cells)
{
    fx_cuda_cells *columns = calloc(FX_CUDA_CELL_COLUMNS, sizeof *columns);
    if (!columns)
        return FX_NO_MEMORY("a kernel's stamps");
    size_t bytes = (START_WORDS + pool->rows) * FX_CUDA_ROW_BYTES;
    void *memory;
    falx_status status = fx_cuda_allocate_pinned(bytes, &memory);
    if (status != FALX_OK) {
        free(columns);
        return status;
    }
    uint64_t *words = memset(memory, 0, bytes);
    for (size_t i = 0; i < FX_CUDA_CELL_COLUMNS; i++)
        columns[i] = (fx_cuda_cells){.start = words + START_WORDS * i,
                                     .ends = words + START_WORDS * FX_CUDA_CELL_COLUMNS + i,
                                     .next = &columns[i + 1]};
    add_free(pool, &columns[1], &columns[FX_CUDA_CELL_COLUMNS - 1]);
    *cells = columns;
    return FALX_OK;
}

static bool is_written_no_more(const fx_cuda_cells *cells)
{
    uint64_t start;
    return fx_cuda_cells_read_start(cells, &start) &&
           (!cells->stamps_end || fx_cuda.cuEventQuery(cells->done) == FX_CUDA_SUCCESS);
}

falx_status fx_cuda_cells_take(fx_cuda_cell_pool *pool, fx_cuda_cells **cells)
{
    if ((*cells = pop(pool, &pool->free)))
        return FALX_OK;
    fx_cuda_cells *retired = pop(pool, &pool->oldest_retired);
    if (retired && is_written_no_more(retired)) {
        retired->ticket = 0;
        *cells = retired;
        return FALX_OK;
    }
    /* At the back, so that one long kernel does not keep the others from being used again. */
    if (retired)
        add_retired(pool, retired);
    return allocate_block(pool, cells);
}

void fx_cuda_cells_retire(fx_cuda_cell_pool *pool, fx_cuda_cells *cells, CUevent *done)
{
    CUevent spare = cells->done;
    cells->done = *done;
    *done = spare;
    add_retired(pool, cells);
}

void fx_cuda_cells_give_back(fx_cuda_cell_pool *pool, fx_cuda_cells *cells)
{
    cells->ticket = 0;
    add_free(pool, cells, cells);
}

fx_ptx_stamp_args fx_cuda_cells_args(const fx_cuda_cells *cells, uint64_t ticket, bool stamps_end)
{
    return (fx_ptx_stamp_args){fx_cuda_address(cells->start), fx_cuda_address(cells->ends), ticket,
                               stamps_end};
}

bool fx_cuda_cells_read_start(const fx_cuda_cells *cells, uint64_t *ns)
{
    if (__atomic_load_n(&cells->start[1], __ATOMIC_ACQUIRE) != cells->ticket)
        return false;
    *ns = cells->start[0];
    return true;
}

/* What earlier launches have left in other rows is less, unless the timer is set back, as it may be
 * after a suspend. So what is read is cleared. */
uint64_t fx_cuda_cells_read_end(const fx_cuda_cell_pool *pool, const fx_cuda_cells *cells)
{
    uint64_t end = cells->start[0];
    for (size_t row = 0; row < pool->rows; row++) {
        uint64_t *cell = &cells->ends[row * FX_CUDA_CELL_COLUMNS];
        end = fx_max(end, *cell);
        if (*cell != 0)
            *cell = 0;
    }
    return end;
}
