/* MPI_Alloc_mem gives registered memory. A tree leads from each address back to its handle. */
#include "bindings/mpi/comm/comm.h"

#include <search.h>
#include <unistd.h>

struct allocation {
    void *address;
    fab_mem *mem;
};

static void *allocations;

static int by_address(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t)((const struct allocation *)a)->address,
              right = (uintptr_t)((const struct allocation *)b)->address;
    return (left > right) - (left < right);
}

static size_t alignment_in(const struct mpi_info *hints)
{
    const char *text = mpi_info_find(hints, "mpi_minimum_memory_alignment");
    size_t alignment = text ? strtoul(text, NULL, 10) : 1;
    return alignment > 0 && alignment <= INT_MAX && !(alignment & (alignment - 1)) ? alignment : 1;
}

static int allocate(size_t bytes, size_t alignment, void **base)
{
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return mpi_fail_memory("an allocation's record");
    /* Even 0 bytes get an address of their own. */
    size_t spare = bytes == 0 || alignment > (size_t)getpagesize() ? alignment : 0;
    if (fab_mem_alloc(mpi_world.fab, bytes + spare, &allocation->mem) != FAB_OK) {
        free(allocation);
        return mpi_fail(MPI_ERR_NO_MEM, "%s", fab_last_error());
    }
    char *start = fab_mem_address(allocation->mem);
    *base = allocation->address = start + (-(uintptr_t)start & (alignment - 1));
    mpi_lock();
    bool entered = tsearch(allocation, &allocations, by_address) != NULL;
    mpi_unlock();
    if (entered)
        return MPI_SUCCESS;
    fab_mem_free(allocation->mem);
    free(allocation);
    return mpi_fail_memory("an allocation's record");
}

FUNCTION(Alloc_mem, MPI_Aint size, MPI_Info info, void *baseptr)
{
    struct mpi_info *hints;
    ENSURE(mpi_check_running());
    ENSURE(NOT_NEGATIVE(MPI_ERR_ARG, size));
    ENSURE(mpi_info_get_hints(info, &hints));
    ENSURE(GIVEN(baseptr));
    return RAISE(allocate(size, alignment_in(hints), baseptr));
}

FUNCTION(Free_mem, void *base)
{
    struct allocation key = {base, NULL};
    ENSURE(mpi_check_running());
    if (!base)
        return MPI_SUCCESS;
    mpi_lock();
    struct allocation **node = tfind(&key, &allocations, by_address), *found = node ? *node : NULL;
    if (found)
        tdelete(&key, &allocations, by_address);
    mpi_unlock();
    if (!found)
        return RAISE(mpi_fail(MPI_ERR_BASE, "%p is not from MPI_Alloc_mem, or was freed", base));
    fab_status status = fab_mem_free(found->mem);
    free(found);
    return RAISE(mpi_from_fab(status));
}
